import numpy as np
import pytest

from dnm2hw.data import read_split
from dnm2hw.data.options import Reading, Splitting
from dnm2hw.errors import UserError

REGRESS = Reading(task="regress")
TARGETS = [f"{row * 1.5 - 9}" for row in range(40)]


def written(path, targets, separator=","):
    lines = [f"x{separator}y", *(f"{row * 7 % 5}{separator}{target}" for row, target in enumerate(targets))]
    path.write_text("\n".join(lines))
    return path


@pytest.mark.parametrize(
    ("spell", "separator"), [(str, ","), (lambda text: text.replace(".", ","), ";"), ("{} V".format, ",")]
)
def test_numbers_are_read_as_people_write_them(tmp_path, spell, separator):
    file = written(tmp_path / "rows.csv", [*map(spell, TARGETS)], separator)
    train, test = read_split(file, REGRESS, Splitting(test=file))
    assert train.classes == test.classes == ()
    assert train.labels.tolist() == test.labels.tolist() == [*map(float, TARGETS)]


def test_a_split_keeps_every_row_with_its_target(tmp_path):
    train, test = read_split(written(tmp_path / "rows.csv", TARGETS), REGRESS, Splitting())
    assert (len(train), len(test)) == (28, 12)
    for side in (train, test):
        assert np.array_equal(side.labels, side.features.index * 1.5 - 9)


@pytest.mark.parametrize(("cell", "cause"), [("", "missing"), ("NaN", "missing"), ("-inf", "infinite"), ("hot", "hot")])
@pytest.mark.parametrize("spoilt", ["train", "test"])
def test_a_bad_target_is_named_with_its_line(tmp_path, cell, cause, spoilt):
    files = {side: written(tmp_path / f"{side}.csv", TARGETS) for side in ("train", "test")}
    written(files[spoilt], [*TARGETS[:20], cell, *TARGETS[21:]])
    with pytest.raises(UserError, match=cause) as error:
        read_split(files["train"], REGRESS, Splitting(test=files["test"]))
    assert "line 22" in str(error.value)


def test_empty_rows_after_a_signal_are_no_missing_targets(tmp_path):
    clean, padded = (written(tmp_path / name, TARGETS * 4) for name in ("clean.csv", "padded.csv"))
    padded.write_text(padded.read_text() + "\n,\n,\n")
    reading = Reading(task="regress", window=4)
    expected, found = (read_split(file, reading, Splitting(test=file)) for file in (clean, padded))
    assert [side.labels.tolist() for side in found] == [side.labels.tolist() for side in expected]


def test_a_constant_target_is_refused(tmp_path):
    with pytest.raises(UserError, match="2.5 in every row"):
        read_split(written(tmp_path / "rows.csv", ["2.5"] * 40), REGRESS, Splitting())


def test_a_continuous_label_names_the_option(tmp_path):
    with pytest.raises(UserError, match="--task regress"):
        read_split(written(tmp_path / "rows.csv", TARGETS), Reading(), Splitting())


def test_a_window_takes_the_target_of_its_last_sample(tmp_path):
    file = written(tmp_path / "rows.csv", TARGETS)
    train, test = read_split(file, Reading(task="regress", window=8), Splitting(test=file))
    assert test.labels.tolist() == [*map(float, TARGETS[7::8])]
    assert train.labels.tolist() == [*map(float, TARGETS[7:])]


def test_the_names_of_tables_are_no_targets(tmp_path):
    for year in 2023, 2024:
        (tmp_path / str(year)).mkdir()
        (tmp_path / str(year) / "log.csv").write_text("x,heat\n5,1.5\n3,2.5\n")
    assert read_split(tmp_path, Reading(task="regress"), Splitting(test_size=0))[0].labels.tolist() == [1.5, 2.5] * 2
