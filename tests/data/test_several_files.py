"""Several files, a folder or an archive make one table."""

import shutil

import pytest

from dnm2hw.data import Reading, Splitting, read_rows, read_split, read_table
from dnm2hw.errors import UserError

TEXT = "ax,ay\n5,7\n6,9\n"


def labels(table):
    return [table.classes[label] for label in table.labels]


@pytest.mark.parametrize(
    "names",
    [
        ["swirl.csv", "tap.csv"],
        ["swirl12.csv", "tap_left.csv"],
        ["swirl-1.txt.bak", "tap (2).csv"],
        ["swirl/1.csv", "tap/1.csv"],
        ["a/swirl/x.csv", "b/tap/y.csv"],
    ],
)
def test_the_folder_or_else_the_name_is_the_label(save, tmp_path, names):
    files = [save(TEXT, f"data/{name}") for name in names]
    for junk in ".DS_Store", "README.md", ".git/config", "Thumbs.db":
        save("no table", f"data/{junk}")
    archive = shutil.make_archive(str(tmp_path / "packed"), "zip", tmp_path / "data")
    for given in files, tmp_path / "data", archive:
        table = read_table(given)
        assert labels(table) == ["swirl", "swirl", "tap", "tap"]
        assert (list(table.features), table.recordings.tolist()) == (["ax", "ay"], [0, 0, 1, 1])
    _, test = read_split(files, Reading(), Splitting(test=files[1]))
    assert labels(test) == ["tap", "tap"]


def test_a_label_column_goes_first(save):
    files = [save(TEXT, name) for name in ("p.csv", "q.csv")]
    assert labels(read_table(files, Reading(label="ay"))) == ["7", "9"] * 2
    assert labels(read_table([save(TEXT.replace("ax", "Target"), name) for name in "pq"])) == ["5", "6"] * 2


def test_columns_go_by_name_and_each_file_has_its_own_form(save):
    files = [save("ax,ay\n1.500,2\n", "p"), save("AY;ax\n4,25;1,500\n", "q"), save('{"ay": 6, "ax": 5}\n', "r")]
    table = read_table(files)
    assert table.features.to_numpy().tolist() == read_rows(files, table.schema).frame.to_numpy().tolist()
    assert table.features.to_numpy().tolist() == [[1.5, 2], [1.5, 4.25], [5, 6]]


@pytest.mark.parametrize(
    ("text", "name", "complaint"),
    [
        ("ax,az\n1,2\n", "odd.csv", "odd.csv differs"),
        ("ax,ay,az\n1,2,3\n", "odd.csv", "odd.csv differs"),
        ("ax,ay\nHEX,HEX\n1,2\n", "odd.csv", "odd.csv differs"),
        ("", "odd.csv", "odd.csv: the table is empty"),
        (TEXT + "1,2,3\n4,5\n", "odd.csv", "odd.csv: line 4"),
        (TEXT + "1,oops\n", "odd.csv", r"row 3 \(line 4\) of .*odd.csv has 'oops'"),
        (TEXT, "7.csv", "7.csv: its name gives no class"),
    ],
)
def test_the_file_at_fault_is_named(save, text, name, complaint):
    with pytest.raises(UserError, match=complaint):
        read_table([save(TEXT, "good.csv"), save(text, name)])


def test_a_clock_or_a_counter_that_starts_over_in_each_file_is_left_out(save):
    text = "n,time_ms,x\n" + "".join(f"{row},{5 + 10 * row},{row * 7 % 5}\n" for row in range(20))
    assert list(read_table([save(text, name) for name in "pqr"]).features) == ["x"]


def test_rows_keep_their_recording_through_a_split(save):
    files = [save("x,label\n" + f"{at},a\n{at},\n{at},b\n" * 5, f"{at}.csv") for at in range(3)]
    for table in read_split(files, Reading(), Splitting()):
        assert table.recordings.tolist() == table.features["x"].tolist()


@pytest.mark.parametrize("names", [["training/tap.1.csv", "testing/tap.2.csv"], ["train.csv", "test.csv"]])
def test_the_parts_of_a_data_set_are_no_classes(save, names):
    with pytest.raises(UserError, match="no classes.* --test"):
        read_table([save(TEXT, name) for name in names])


def test_a_detector_learns_only_from_a_folder_that_is_called_normal(tmp_path):
    for state, rows in ("normal", "x\n7\n4\n"), ("faulty", "x\n90\n"):
        (tmp_path / state).mkdir()
        (tmp_path / state / "log.csv").write_text(rows)
    assert read_table(tmp_path, Reading(task="anomaly")).features["x"].tolist() == [7, 4]
