"""Cutting recordings into windows, and splitting those so that no near copy is tested on."""

import numpy as np
import pandas as pd
import pytest

from dnm2hw.data import Reading, Splitting, read_rows, read_split, read_table, table_from
from dnm2hw.data.split_windows import grouped
from dnm2hw.errors import UserError

EIGHT = Reading(window=8)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def recording(labels, first=0):
    """Channel x names each sample, so a window shows where it came from."""
    x = 1000 + first + np.arange(len(labels))
    return pd.DataFrame({"x": x, "y": x % 7, "label": labels})


def files(takes, length=80):
    paths = []
    for number, label in enumerate("ab" * takes):
        paths.append(f"{label}_{number}.csv")
        recording([label] * length, 1000 * number).drop(columns="label").to_csv(paths[-1], index=False)
    return paths


def samples(table):
    return np.stack(table.features["x"])


def distance(some, others):
    return np.abs(np.subtract.outer(np.unique(some), np.unique(others))).min()


def test_a_window_whose_label_changes_is_left_out_and_counted(caplog):
    table = read_table(recording(["a"] * 20 + ["b"] * 20), EIGHT)
    assert "1 of 5 windows whose label changes" in caplog.text
    assert ((samples(table) >= 1020) == table.labels[:, None]).all()
    assert (np.diff(samples(table)) == 1).all()


def test_whole_recordings_of_each_class_are_tested_on():
    train, test = read_split(files(4), EIGHT, Splitting())
    assert (np.diff(samples(train)) == 1).all()
    assert set(samples(train).ravel() // 1000).isdisjoint(samples(test).ravel() // 1000)
    assert set(test.labels) == {0, 1} and len(np.unique(samples(test))) == samples(test).size
    assert (pd.Series(samples(train)[:, 0] // 1000).groupby(grouped(train).groups).nunique() == 1).all()


@pytest.mark.parametrize("by_order", [False, True])
def test_one_recording_is_split_into_stretches_with_gaps(by_order):
    train, test = read_split(recording(np.repeat(list("abab"), 200)), EIGHT, Splitting(by_order=by_order))
    assert distance(samples(train), samples(test)) > 8 and set(test.labels) == {0, 1}
    assert (samples(train).max() < samples(test).min()) == by_order
    folds = grouped(train)
    assert len(set(folds.groups)) >= 4
    for group in set(folds.groups):
        in_group = folds.groups == group
        assert distance(samples(folds)[in_group], samples(folds)[~in_group]) > 0


def test_a_window_keeps_to_its_group():
    frame = recording(np.tile(np.repeat(list("ab"), 22), 6)).assign(person=np.repeat(range(6), 44))
    train, test = read_split(frame, EIGHT, Splitting(group="person"))
    assert (((samples(train) - 1000) // 44) == train.groups[:, None]).all()
    assert set(train.groups).isdisjoint(test.groups)


def test_the_overlap_of_a_files_windows_is_found():
    signal = np.arange(1000, 3000)
    X = np.lib.stride_tricks.sliding_window_view(signal, 32)[::8, None]
    np.savez("windows.npz", X=X, y=np.arange(len(X)) // 125)
    train, test = read_split("windows.npz", Reading(), Splitting())
    assert distance(train.windows.samples, test.windows.samples) > 32


def test_no_window_holds_a_gap(caplog):
    frame = recording(["a"] * 64 + ["b"] * 64).assign(time_ms=10 * np.arange(128) + 500 * (np.arange(128) >= 100))
    frame.loc[20, "y"] = np.nan
    windows = samples(read_table(frame, EIGHT))
    assert "with a gap in the samples" in caplog.text and "'time_ms' jumps in 1 place" in caplog.text
    assert 1020 not in windows and not ((windows[:, 0] < 1100) & (windows[:, -1] >= 1100)).any()


@pytest.mark.parametrize(
    "time",
    [
        np.arange(128) % 100 / 50,
        pd.to_datetime(20 * np.arange(128) + 900 * (np.arange(128) >= 100), unit="ms").astype(str),
    ],
    ids=["starts over", "dates"],
)
def test_a_clock_is_no_channel_and_no_window_spans_its_jump(time):
    table = read_table(recording(["a"] * 64 + ["b"] * 64).assign(time=time), Reading(label="label", window=8))
    assert table.windows.channels == ("x", "y")
    assert not ((samples(table)[:, 0] < 1100) & (samples(table)[:, -1] >= 1100)).any()


def test_doubtful_channels_are_pointed_out(caplog):
    read_table(recording(["a"] * 64 + ["b"] * 64).assign(person=np.arange(128) // 50), Reading(label="label", window=8))
    table_from(np.zeros((4, 32, 6)), [0, 1, 0, 1])
    assert "'person' hardly ever changes" in caplog.text and "'y' hardly" not in caplog.text
    assert "If its channels come last" in caplog.text


def test_new_rows_give_consecutive_windows_of_each_file(monkeypatch):
    monkeypatch.setattr("dnm2hw.data.source.BLOCK_CELLS", 1)
    paths = files(1, length=605)
    rows = read_rows(paths, read_table(paths, EIGHT).schema)
    assert np.stack(rows.frame["x"])[:, 0].tolist() == [*range(1000, 1600, 8), *range(2000, 2600, 8)]


def test_a_short_recording_is_named(caplog):
    paths = files(2)
    recording(["a"] * 5).drop(columns="label").to_csv("a_9.csv", index=False)
    read_table([*paths, "a_9.csv"], EIGHT)
    assert "1 recording shorter than the window" in caplog.text and "a_9.csv" in caplog.text
    with pytest.raises(UserError, match="shorter than the window of 100 samples, the longest having 80"):
        read_table(paths, Reading(window=100))


def test_what_cannot_be_windows_is_refused():
    with pytest.raises(UserError, match="class 'b' has no window"):
        read_table(recording(["a"] * 40 + ["b"] * 4), EIGHT)
    with pytest.raises(UserError, match="a channel holds numbers, and 'mode' does not"):
        read_table(recording(["a"] * 20 + ["b"] * 20).assign(mode=["on", "off"] * 20), EIGHT)
    with pytest.raises(UserError, match="more than 64 channels"):
        table_from(np.zeros((4, 100, 6)), [0, 1, 0, 1])
    with pytest.raises(UserError, match="windows of 6 samples, so --window cannot be 8"):
        table_from(np.zeros((4, 1, 6)), [0, 1, 0, 1], reading=EIGHT)


def test_the_windows_of_test_recordings_have_their_groups():
    recording(["a", "b"] * 8 + ["a"] * 44).assign(who=[*"p" * 32, *"q" * 16, *"r" * 12]).to_csv("new.csv", index=False)
    rows = recording([*"a" * 40, *"b" * 40]).assign(who=np.repeat([*"stuv"], 20))
    _, test = read_split(rows, EIGHT, Splitting(test="new.csv", group="who"))
    assert test.groups.tolist() == [0, 0, 1, 1, 2]  # the label changes in the first two windows


@pytest.mark.parametrize("test", [None, "takes"])
def test_a_folder_of_normal_takes_may_be_named_as_the_normal_class(tmp_path, test):
    for state in "sound", "worn":
        (folder := tmp_path / "takes" / state).mkdir(parents=True)
        for number in range(2):
            recording([0] * 80).drop(columns="label").to_csv(folder / f"take{number}.csv", index=False)
    rows, tested = read_split("takes/sound", Reading(window=8, task="anomaly", normal="sound"), Splitting(test=test))
    assert not rows.labels.any() and np.bincount(tested.labels).tolist() == ([20, 20] if test else [10])
