"""Tables that invite a wrong reading give the right one, or a message that names the option."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dnm2hw.data import Layout, Reading, Splitting, read_split, read_table, table_from
from dnm2hw.errors import UserError

ROWS = 60
rng = np.random.default_rng(0)
NOISE = rng.normal(size=ROWS).round(4)
CLASSES = np.array(["big", "mid", "small"])[np.arange(ROWS) % 3]
PLAIN = pd.DataFrame({"x": NOISE, "y": CLASSES})


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table"


@pytest.fixture
def read(path):
    def read(content, **options):
        path.write_text(content if isinstance(content, str) else content.to_csv(index=False), "utf-8")
        return read_table(path, Reading(**options))

    return read


def labels_of(table):
    return [table.classes[label] for label in table.labels]


@pytest.mark.parametrize("options", [{}, {"test_size": 0}, {"test": True}])
def test_training_rows_carry_their_groups_and_their_order(path, options):
    PLAIN.assign(run=np.arange(ROWS) // 6, y=["", *CLASSES[1:]]).to_csv(path, index=False)
    splitting = Splitting(group="run", by_order=True, **(options | {"test": path} if "test" in options else options))
    train, _ = read_split(path, Reading(label="y"), splitting)
    assert train.ordered and train.groups.tolist() == (train.features.index // 6).tolist()
    assert train.take(np.array([0, 20])).groups.tolist() == [0, 3]


@pytest.mark.parametrize(
    "name", ["Time (s)", "time_ms", "TimeUS", "t", "T [µs]", "t_us", "millis", "uptime", "Elapsed", "seconds", "ticks"]
)
def test_time_that_runs_on_through_the_file_is_left_out(read, name):
    steady = 5 + np.arange(ROWS) * 0.25
    for clock in steady, steady[::-1], np.floor(steady), steady[[1, 0, *range(2, ROWS)]]:
        assert list(read(PLAIN.assign(**{name: clock}), label="y").features) == ["x"]
    for measurement in rng.permutation(steady), np.arange(ROWS) % 12 + 2:
        assert name in read(PLAIN.assign(**{name: measurement}), label="y").features


@pytest.mark.parametrize("name", ["T", "T (K)", "h", "speed (m/s)", "sentiment"])
def test_a_sorted_measurement_stays(read, name):
    assert name in read(PLAIN.assign(**{name: np.sort(NOISE)}), label="y").features


@pytest.mark.parametrize("kind", [int, bool, float])
def test_a_one_hot_label_is_read_whole_or_refused(read, path, kind):
    frame = pd.get_dummies(PLAIN.assign(flag=rng.integers(0, 2, ROWS)), prefix="", prefix_sep="", dtype=kind)
    for label in None, "mid":
        with pytest.raises(UserError, match="--label 'big' --label 'mid' --label 'small'"):
            read(frame, label=label)
    with pytest.raises(UserError, match=r"row 3 \(line 4\).* --label"):
        read(frame, label=["big", "mid"])
    assert len(read(frame, label="mid", ignore=["big", "small"]).classes) == 2
    train, test = read_split(path, Reading(label=["small", "big", "mid"]), Splitting(test=path))
    assert list(train.features) == ["x", "flag"]
    assert labels_of(train) == labels_of(test) == CLASSES.tolist()


def test_a_one_hot_y(path):
    codes = np.arange(ROWS) % 3
    with path.open("wb") as file:
        np.savez(file, X=NOISE[:, None], y=np.eye(3)[codes])
    for table in read_table(path), table_from(NOISE[:, None], np.eye(3)[codes]):
        assert (list(table.features), table.labels.tolist()) == (["col1"], codes.tolist())
    with pytest.raises(UserError, match="row 1 does not"):
        table_from(NOISE[:, None], np.ones((ROWS, 3)))


@pytest.mark.parametrize("top", ["167,0\n19,1\n", "167,a\n", "Log\n4,5\nx,k,j,y\n"])
def test_numbers_are_no_title(read, top):
    text = top + "1,2,3,a\n4,5,6,b\n" * 9
    with pytest.raises(UserError, match=f"line {1 + top.startswith('Log')} holds numbers.* --skip-lines"):
        read(text)
    assert len(read(text, layout=Layout(skip_lines=top.count("\n") - top.startswith("Log")))) == 18


def test_a_first_row_with_gaps_is_a_row(read):
    assert len(read(",,p,a\n" + "1,2,q,a\n4,5,p,b\n" * 9)) == 19


@pytest.mark.parametrize("whole_numbers_first", [0, 300])
def test_a_point_beside_semicolons_may_set_off_thousands(read, whole_numbers_first):
    text = "adc;y\n" + "999;a\n" * whole_numbers_first + "1.611;a\n2.649;b\n" * 5
    with pytest.raises(UserError, match="'1.611'.* --decimal"):
        read(text)
    assert read(text, layout=Layout(decimal=",")).features["adc"].max() == 2649
    assert read(text + "0.5;a\n").features["adc"].min() == 0.5


@pytest.mark.parametrize("gap", ["NA", "#N/A", "NULL"])
def test_a_label_that_may_be_missing_needs_an_option(read, gap):
    frame = PLAIN.replace("mid", gap)
    with pytest.raises(UserError, match=f"--missing '{gap}'.* --classes"):
        read(frame)
    assert read(frame, layout=Layout(missing=[gap])).classes == ("big", "small")
    assert len(read(frame, classes=["big", gap, "small"])) == ROWS


def test_kinds_come_from_the_training_rows(path):
    PLAIN.assign(x=[*np.arange(42) % 3, *["more"] * 18]).to_csv(path, index=False)
    with pytest.raises(UserError, match="numbers in the training rows, but row 43 .* --categorical"):
        read_split(path, Reading(), Splitting(by_order=True))
    train, _ = read_split(path, Reading(categorical=["x"]), Splitting(by_order=True))
    assert list(train.features["x"].cat.categories) == ["0", "1", "2"]


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        PLAIN.head(12).to_excel(book, sheet_name="data", index=False)
        PLAIN.to_excel(book, sheet_name="old", index=False)
        book.sheets["old"].sheet_state = "hidden"
    assert len(read_table(path)) == 12
    assert len(read_table(path, Reading(layout=Layout(sheet="old")))) == ROWS


def test_parquet_follows_what_pandas_wrote(path):
    frame = PLAIN.assign(unit=np.arange(ROWS) % 7, mode=pd.Categorical(np.arange(ROWS) % 2 * 10))
    frame[["unit", "mode", "x", "y"]].set_index("unit").to_parquet(path)
    table = read_table(path)
    assert (table.label, list(table.features)) == ("y", ["mode", "x"])
    assert list(table.features["mode"].cat.categories) == ["0", "10"]
    assert "unit" in read_table(path, Reading(keep=["unit"])).features
    assert read_split(path, Reading(), Splitting(group="unit"))[0].groups is not None


def test_string_views(path):
    views = pa.array(CLASSES.tolist(), pa.string_view())
    pq.write_table(pa.table({"k": views, "n": pa.array(map(str, NOISE), pa.string_view()), "y": views}), path)
    table = read_table(path)
    assert labels_of(table) == table.features["k"].tolist() == CLASSES.tolist()
    assert table.features["n"].tolist() == NOISE.tolist()


def test_noise_is_not_said_to_predict_the_label(read, caplog):
    read(PLAIN.assign(x=[f"w{row}" for row in range(ROWS)]), keep=["x"])
    table_from(rng.normal(size=(8, 500)), [0, 1] * 4)
    assert "perfectly" not in caplog.text
