"""Kinds of columns, labels, splits and limits."""

import numpy as np
import pandas as pd
import pytest

from dnm2hw.data import Reading, Splitting, limits, read_split, read_table, source, split, table_from
from dnm2hw.errors import UserError

ROWS = 40
rng = np.random.default_rng(0)
NOISE = rng.normal(size=ROWS).round(3)


@pytest.fixture
def write(tmp_path):
    def write(columns, name="table.csv"):
        """Short columns repeat. A feature `x` and a label `y` are there unless they are given as None."""
        columns = {"x": NOISE, **columns, "y": columns.get("y", ["a", "b"])}
        cells = {key: (list(values) * ROWS)[:ROWS] for key, values in columns.items() if values is not None}
        pd.DataFrame(cells, dtype=object).to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return write


def test_gaps(write):
    table = read_table(write({"n": ["1", "", "?", "NA", "null"], "region": ["NA", "EU", "", "?"]}))
    assert table.features["n"].isna().tolist()[:5] == [False, True, True, True, True]
    assert list(table.features["region"].cat.categories) == ["EU", "NA"]
    assert table.features["region"].isna().sum() == ROWS / 2


@pytest.mark.parametrize("block_cells", [source.BLOCK_CELLS, 1])
def test_a_stray_word_is_an_error_that_names_its_row(tmp_path, monkeypatch, block_cells):
    monkeypatch.setattr(source, "BLOCK_CELLS", block_cells)
    (tmp_path / "t").write_text("x,y\n\n" + "007,a\n1,b\n" * 200 + "oops,a\n")
    with pytest.raises(UserError, match=r"'x' holds numbers, but row 401 \(line 403\) has 'oops'"):
        read_table(tmp_path / "t")
    (tmp_path / "t").write_text("x,y\n" + "007,a\n7,b\n" * 200 + "more,a\n" * 200)
    assert list(read_table(tmp_path / "t").features["x"].cat.categories) == ["007", "7", "more"]


def test_numbers_with_several_units_are_not_taken_for_text(write):
    with pytest.raises(UserError, match="row 1 .* '5 g'"):
        read_table(write({"mass": ["5 g", *(f"{kg} kg" for kg in range(ROWS))]}))


def test_large_integers_are_exact_or_refused(write):
    assert set(read_table(write({"x": [2**53, 2**53 - 1, 2**60]})).features["x"]) == {2**53, 2**53 - 1, 2**60}
    with pytest.raises(UserError, match="row 2 .*9007199254740993.* would lose digits"):
        read_table(write({"x": [2**53, 2**53 + 1]}))
    with pytest.raises(UserError, match="would lose digits"):
        table_from(np.array([[2**53], [2**53 + 1]]), ["a", "b"])
    assert read_table(write({"id": [2**53 + 1, 5]})).left_out.keys() == {"id"}


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("n", range(ROWS)),
        ("n", range(1, ROWS + 1)),
        ("id", rng.integers(0, 10**6, ROWS)),
        ("PassengerId", rng.integers(0, 10**6, ROWS)),
        ("Sample Number", [3, 1, 2]),
        ("Unnamed: 0", rng.permutation(ROWS)),
        ("timestamp", NOISE),
        ("time", 1.7e9 + NOISE),
        ("when", ["2024-01-31", "2024-02-01T10:00:00Z"]),
        ("when", ["31.01.2024", "1/31/2024", "31 Jan 2024"]),
        ("who", [f"person {number}" for number in range(ROWS)]),
        ("Comments", ["", "Not enough blood."]),
        ("nothing", [""]),
    ],
)
def test_what_is_no_measurement_is_left_out(write, caplog, name, cells):
    with caplog.at_level("INFO"):
        table = read_table(write({name: cells}))
    assert list(table.features) == ["x"]
    assert f"{name!r}: {table.left_out[name]}" in caplog.text
    assert name in read_table(write({name: cells}), Reading(keep=[name])).features
    assert list(read_table(write({"x": None, name: cells})).features) == [name]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("year", range(1980, 1980 + ROWS)),
        ("rising", np.cumsum(rng.integers(1, 3, ROWS))),
        ("time", rng.permutation(ROWS)),
        ("Id", abs(NOISE)),
        ("id", [-300, 20, 511]),
        *((name, rng.permutation(ROWS)) for name in ("humid", "mass index", "number of rooms", "updates")),
        ("up_to_date", [0, 1]),
        ("month", ["may", "jun"]),
        ("age", ["10-19", "20-29"]),
        ("constant", [1]),
    ],
)
def test_measurements_stay(write, name, cells):
    assert name in read_table(write({name: cells})).features


def test_the_default_label(write):
    assert read_table(write({})).label == "y"
    assert read_table(write({"TARGET": [0, 1]})).label == "TARGET"
    assert read_table(write({"k": [0, 1]}), Reading(label="2")).label == "k"
    assert read_table(write({"k": [0, 1]}), Reading(ignore=["Y"])).label == "k"
    with pytest.raises(UserError, match="'label', 'class' could be"):
        read_table(write({"label": [0, 1], "class": [0, 1]}))
    with pytest.raises(UserError, match="no column 'z'; the columns are 'x', 'y'"):
        read_table(write({}), Reading(label="z"))


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["10", "2", "-1"], ("-1", "2", "10")),
        (["7", "007"], ("007", "7")),
        (["NA", "EU"], ("EU", "NA")),
        (["1", "0", "NA"], ("0", "1")),
        (["10", "2", "x"], ("10", "2", "x")),
    ],
)
def test_classes_are_ordered_and_spelled_as_written(write, labels, classes):
    assert read_table(write({"y": labels})).classes == classes


def test_a_given_order_of_classes(write):
    table = read_table(write({}), Reading(classes=["b", "c", "a"]))
    assert (table.classes, table.labels[:2].tolist()) == (("b", "c", "a"), [2, 0])
    with pytest.raises(UserError, match="holds 'a'"):
        read_table(write({}), Reading(classes=["b", "c"]))


@pytest.mark.parametrize(
    ("labels", "complaint"), [(["a"], "'y' has only one class"), (NOISE, "continuous"), (range(ROWS), "continuous")]
)
def test_labels_that_cannot_be_learned(write, labels, complaint):
    with pytest.raises(UserError, match=complaint):
        read_table(write({"y": labels}))


def test_rows_without_a_label_are_dropped_and_counted(write, caplog):
    table = read_table(write({"y": ["a", "b", "", "?"]}))
    assert (table.rows_read, len(table)) == (40, 20)
    assert table.features["x"].tolist()[:3] == NOISE[[0, 1, 4]].tolist()
    assert "Dropped 20 row" in caplog.text


def test_a_column_that_tells_all_is_pointed_out(write, caplog):
    read_table(write({"amount": [1, 7, 2, 9], "word": ["p", "q"], "harmless": [1, 1, 2, 2]}))
    assert caplog.text.count("perfectly") == 1 and "Each of 'amount', 'word' alone" in caplog.text


def test_a_random_split_is_stratified_and_keeps_rare_classes_for_training():
    table = table_from(np.arange(100.0)[:, None] / 7, ["a"] * 77 + ["b"] * 20 + ["two", "two", "one"])
    for seed in range(5):
        train, test = split(table, 0.3, seed)
        assert sorted([*train.features.index, *test.features.index]) == list(range(100))
        assert np.bincount(test.labels).tolist() == [23, 6, 0, 1]
        assert np.array_equal(table.labels[test.features.index], test.labels)
    assert not split(table, 0.3, 0)[1].features.index.equals(test.features.index)
    assert split(table, 0) == (table, None)


def test_a_split_by_group_keeps_groups_whole(write):
    train, test = read_split(write({"run": np.arange(ROWS) // 4}), Reading(), Splitting(group="run"))
    assert set(train.features.index // 4).isdisjoint(test.features.index // 4)
    assert (len(test), list(train.features)) == (12, ["x"])


def test_test_rows_leave_no_trace_in_the_training_table(write):
    def train_with(colours, names, labels):
        path = write(
            {
                "colour": ["red"] * 30 + colours,
                "who": [*map("p{}".format, range(30)), *names],
                "y": ["a", "c"] * 15 + labels,
            }
        )
        return read_split(path, Reading(), Splitting(test_size=0.25, by_order=True))

    first, _ = train_with(["red"] * 10, [*map("q{}".format, range(10))], ["a"] * 10)
    second, test = train_with(["blue"] * 10, ["same"] * 10, ["b", "c"] * 5)
    pd.testing.assert_frame_equal(first.features, second.features)
    assert (first.classes, first.labels.tolist()) == (second.classes, second.labels.tolist())
    assert (test.classes, test.labels[:2].tolist()) == (("a", "c", "b"), [2, 1])


def test_a_test_file_follows_the_training_table(write):
    path = write({"kind": ["7", "x", "z"]})
    _, test = read_split(
        path, Reading(), Splitting(test=write({"KIND": ["7", "X", "9"], "y": ["B", "new", ""]}, "t.csv"))
    )
    assert test.features["kind"].tolist()[:2] == ["7", "x"]
    assert (test.classes, test.labels[:2].tolist(), len(test)) == (("a", "b", "new"), [1, 2], 27)
    with pytest.raises(UserError, match="needs 'kind'"):
        read_split(path, Reading(), Splitting(test=write({}, "t.csv")))


@pytest.mark.parametrize("what", [what for what in limits.LIMITS if what != "channels"])  # those are of windows
def test_limits(write, monkeypatch, what):
    monkeypatch.setitem(limits.LIMITS, what, 2)
    with pytest.raises(UserError, match=f"more than 2 {what}"):
        read_table(write({"k": ["p", "q", "r"], "y": ["a", "b", "c"]}))
