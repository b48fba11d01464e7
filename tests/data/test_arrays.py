"""NumPy, MATLAB and LIBSVM files, and those that hold windows or a recording."""

import io
import json

import numpy as np
import pytest
from scipy.io import savemat
from scipy.sparse import csc_matrix

from dnm2hw.data import Reading, Splitting, limits, read_rows, read_split, read_table
from dnm2hw.data.survey import survey
from dnm2hw.errors import UserError

rng = np.random.default_rng(0)
X, Y = rng.normal(size=(20, 3)), np.arange(20) % 2


def written(write, *arrays, **named):
    file = io.BytesIO()
    write(file, *arrays, **named)
    return file.getvalue()


def assert_holds(table, features, labels):
    np.testing.assert_array_equal(table.features, features)
    assert [table.classes[label] for label in table.labels] == [*map(str, labels)]


@pytest.mark.parametrize(
    "variables",
    [
        {"X": X, "y": Y},
        {"gnd": Y[:, None] * 1.0, "fea": X, "Fs": 100, "note": "text"},
        {"X": X.T, "y": Y},
        {"X": csc_matrix(X), "y": Y},
        {"X": X, "y": Y.astype(str).astype(object)},
        {"data": np.column_stack([X, Y])},
        {"P": X.T, "T": Y},
        {"P": X.T, "T": np.eye(2)[Y].T},
    ],
)
def test_matlab(save, variables):
    path = save(written(savemat, variables, do_compression=True))
    assert_holds(table := read_table(path), X, Y)
    np.testing.assert_array_equal(read_rows(path, table.schema).frame, X)


@pytest.mark.parametrize(
    "content",
    [
        written(np.savez, x_train=X[:17], y_train=Y[:17], x_test=X[17:], y_test=Y[17:]),
        written(np.savez, train_X=X[:17], train_y=Y[:17], test_X=X[17:], test_y=Y[17:], val_X=X[:2], val_y=Y[:2]),
        written(savemat, {"P": X[:17].T, "T": Y[:17], "Ptest": X[17:].T, "Ttest": Y[17:]}),
    ],
    ids=["keras", "validation", "toolbox"],
)
def test_a_file_with_its_own_test_rows(save, content):
    train, test = read_split(path := save(content), Reading(), Splitting())
    assert_holds(train, X[:17], Y[:17])
    assert_holds(test, X[17:], Y[17:])
    assert read_split(path, Reading(), Splitting(test_size=0))[1] is None
    assert (len(read_rows(path, train.schema)), survey(path, Reading())["test_rows"]) == (3, 3)


@pytest.mark.parametrize("labels", [Y, Y[:, None], np.eye(4)[Y]])
@pytest.mark.parametrize("order", [1, -1])
def test_two_npy_files_are_a_matrix_and_its_labels(save, labels, order):
    files = [save(written(np.save, X.astype(">f8")), "a.npy"), save(written(np.save, labels), "b.npy")]
    assert_holds(table := read_table(files[::order]), X, Y)
    np.testing.assert_array_equal(read_rows(files[0], table.schema).frame, X)


def test_npy_files_of_one_width_are_recordings(save):
    assert read_table([save(written(np.save, X), name) for name in ("up.npy", "down.npy")]).classes == ("down", "up")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_libsvm_keeps_each_index_in_its_column(save, encoding):
    table = read_table(save(("# note\r\n-1 1:0.5 3:-1\r\n+1 2:4e1 # why\r\n" * 2).encode(encoding)))
    assert_holds(table, [[0.5, 0, -1], [0, 40, 0]] * 2, [-1, 1] * 2)
    assert read_rows(save("1 0:9 2:7\n1\n"), table.schema).frame.to_numpy().tolist() == [[0, 7, 0], [0, 0, 0]]


@pytest.mark.parametrize(
    "content",
    [b"1 1:1 30:1\n0 2:1\n" * 9, written(savemat, {"X": csc_matrix((90, 90))}), written(np.save, np.zeros((90, 90)))],
    ids=["libsvm", "matlab", "npy"],
)
def test_limits_apply_to_what_a_sparse_file_expands_to(save, monkeypatch, content):
    monkeypatch.setitem(limits.LIMITS, "cells", 400)
    with pytest.raises(UserError, match="more than 400 cells"):
        read_table(save(content))


@pytest.mark.parametrize(("kind", "format"), [("i2", "s16"), ("u1", "u8"), ("i4", None), ("f4", None)])
def test_windows_keep_their_type_and_their_groups(save, kind, format):
    samples = np.arange(20 * 2 * 5).reshape(20, 2, 5).astype(kind)
    path = save(written(np.savez, X=samples, y=Y, group=np.arange(20) // 4))
    train, test = read_split(path, Reading(), Splitting())
    assert (train.windows.channels, train.windows.formats.get("ch2")) == (("ch1", "ch2"), format)
    assert set(train.groups).isdisjoint(test.groups) and list(train.features) == ["ch1", "ch2"]
    np.testing.assert_array_equal(test.take(np.array([1])).windows.samples, samples[test.features.index[[1]]])
    _, test = read_split(path, Reading(), Splitting(test=[path, path]))
    assert np.stack(test.features["ch2"]).shape == (40, 5) and test.labels.tolist() == [*Y, *Y]


def test_windows_without_labels_take_those_of_their_files(save):
    files = [save(written(np.save, np.zeros((rows, 2, 5))), f"{name}.npy") for name, rows in (("a", 3), ("b", 4))]
    assert read_table(files).labels.tolist() == [0] * 3 + [1] * 4
    with pytest.raises(UserError, match="c.npy differs: it has windows of 6 samples"):
        read_table([*files, save(written(np.save, np.zeros((3, 2, 6))), "c.npy")])
    with pytest.raises(UserError, match="holds windows"):
        read_rows(files[0], read_table(save("x,y\n5,a\n7,b\n")).schema)


def test_ucr(save):
    head = "# About\r\n@problemName P\r\n@classLabel true up down\r\n@data\r\n"
    table = read_table(save((head + "1,2,3:4,?,6:up\r\n1,2,3:4,5,6:up\r\n7,8,9:1,2,3:down\r\n").encode("utf-8-sig")))
    np.testing.assert_array_equal(table.windows.samples, [[[1, 2, 3], [4, 5, 6]], [[7, 8, 9], [1, 2, 3]]])
    assert (table.classes, table.labels.tolist()) == (("down", "up"), [1, 0])
    with pytest.raises(UserError, match="line 6 .* one shape"):
        read_table(save(head + "1,2,3:up\n1,2:down\n"))


@pytest.mark.parametrize("indent", [None, 2])
def test_edge_impulse(save, indent):
    payload = {"interval_ms": 10, "sensors": [{"name": name} for name in ("ax", "ay", "az")], "values": X.tolist()}
    text = json.dumps({"protected": {"ver": "v1"}, "payload": payload}, indent=indent)
    files = [save(text, name) for name in ("idle.1.json", "wave.2a.json")]
    assert survey(files[0], Reading())["features"] == ["ax", "ay", "az"]
    assert_holds(read_table(files), np.vstack([X, X]), ["idle"] * 20 + ["wave"] * 20)


@pytest.mark.parametrize(
    "arrays",
    [
        {"labels": np.eye(2)[Y], "data": X},
        {"target": Y, "data": X, "target_names": ["p", "q"]},
        {"X": X, "y": Y, "fs": 100, "classes": ["p", "q"]},
        {"irisTargets": np.eye(2)[Y], "irisInputs": X},
    ],
)
def test_the_labels_are_found_by_name_and_settings_are_no_columns(save, arrays):
    assert_holds(read_table(save(written(np.savez, **arrays))), X, Y)


def test_complex_numbers_are_no_categories(save):
    with pytest.raises(UserError, match="complex"):
        read_table(save(written(savemat, {"X": X + 1j, "y": Y})))


def test_long_texts_count_towards_the_limit(save, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "cells", 400)
    with pytest.raises(UserError, match="more than 400 cells"):
        read_table(save(written(np.savez_compressed, X=np.zeros((20, 2), "U1000"), y=Y)))


def test_without_a_seed_only_a_files_own_test_rows_are_held_out(save):
    with_test = save(written(savemat, {"P": X[:17].T, "T": Y[:17], "Ptest": X[17:].T, "Ttest": Y[17:]}), "own")
    assert_holds(read_split(with_test, Reading(), Splitting(), seed=None)[1], X[17:], Y[17:])
    assert read_split(save(written(np.savez, X=X, y=Y)), Reading(), Splitting(), seed=None)[1] is None
