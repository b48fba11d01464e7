import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier
from xgboost import XGBClassifier

import dnm2hw
from dnm2hw import Format, UserError


def around(thresholds):
    """Each threshold, and the float32s, the float64s and the points halfway between float32s that lie nearest."""
    single = np.float32(thresholds)
    singles = [np.float64(np.nextafter(single, np.float32(way))) for way in (-np.inf, np.inf)]
    points = np.concatenate([thresholds, single, *singles, *((other + single) / 2 for other in singles)])
    return np.concatenate([points, np.nextafter(points, np.inf), np.nextafter(points, -np.inf)])


def probes(X, features, thresholds):
    """Rows of `X`, each with one column moved to a threshold, far away, or as it was."""
    blocks = [X]
    for feature in range(X.shape[1]):
        values = np.append(around(thresholds[(features == feature) & np.isfinite(thresholds)]), [-1e30, 1e30])
        block = X[np.random.default_rng(0).integers(len(X), size=20 * len(values))]
        block[:, feature] = np.tile(values, 20)
        blocks.append(block)
    return np.vstack(blocks)


def through_ports(model, X):
    """The answers to the codes that the ports carry."""
    values, rows = model.read(X)
    carried = {port.column: port.decode(port.encode(values[port.column])) for port in model.inputs}
    return model.head.names(model.decide(carried, rows))


def table(seed, gaps=0.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(200, 4)) * [1, 1e-3, 1e6, 5] + [0, 1, 0, 20]
    X[:, 3] = X[:, 3].round()
    return np.where(rng.random(X.shape) < gaps, np.nan, X), rng.integers(3, size=200)


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, ExtraTreeClassifier])
@pytest.mark.parametrize("gaps", [0, 0.15])
def test_a_tree_is_exact_next_to_every_threshold(kind, gaps, tmp_path):
    X, y = table(0, gaps)
    tree = kind(random_state=0).fit(X, y)
    dnm2hw.save(dnm2hw.import_model(tree, X), tmp_path / "model.json")
    model = dnm2hw.load(tmp_path / "model.json")
    rows = probes(X, tree.tree_.feature, tree.tree_.threshold)
    expected = tree.predict(rows).astype(str)
    assert (model.predict(rows) == expected).all() and (through_ports(model, rows) == expected).all()
    assert {port.gap_code for port in model.inputs} == {gaps > 0}
    assert ("is missing" in str(model)) == (gaps > 0)


def test_a_tree_of_xgboost_is_exact_although_it_compares_the_other_way():
    X, y = table(1, 0.1)
    tree = XGBClassifier(n_estimators=1, max_depth=8, min_child_weight=0, n_jobs=1).fit(X, y > 0)
    splits = tree.get_booster().trees_to_dataframe().dropna(subset="Split")
    rows = probes(X, splits.Feature.str[1:].astype(int).to_numpy(), splits.Split.to_numpy(float))
    assert (through_ports(dnm2hw.import_model(tree, X), rows) == tree.predict(rows).astype(str)).all()


def test_a_regression_tree_keeps_its_leaves():
    X, y = table(2)
    whole, real = (DecisionTreeRegressor().fit(X, targets) for targets in (1000 + 5 * y, X[:, 0] ** 3))
    exact = dnm2hw.import_trees(whole, X)
    assert exact.leaf_bits == 4 and (exact.model.predict(X) == whole.predict(X)).all()
    model = dnm2hw.import_model(real, X[:20])
    assert np.abs(model.predict(X) - real.predict(X)).max() <= np.ptp(X[:, 0] ** 3) * 2.0**-29


def test_columns_of_integers_get_whole_ports_and_declared_ones_keep_theirs():
    frame = pd.DataFrame({"adc": np.arange(0, 200, 5), "volts": np.linspace(-2, 2, 40) ** 3})
    tree = DecisionTreeClassifier(random_state=0).fit(
        frame, np.where((frame.adc % 35 > 9) ^ (frame.volts > 1), "a", "b")
    )
    model = dnm2hw.import_model(tree, frame, formats={"volts": "s16.8"})
    formats = {"adc": Format(8, False, 1.0), "volts": Format(16, True, 2**-8)}
    assert all(port.format == formats[port.column] for port in model.inputs)
    grid = pd.DataFrame({"adc": np.arange(-500, 1500) % 300, "volts": np.arange(-1000, 1000) / 256})
    assert (model.predict(grid[["volts", "adc"]]) == tree.predict(grid)).all()


def test_a_gap_that_always_goes_one_way_needs_no_code():
    X = np.array([[1.5], [2.5], [3.5], [np.nan]])
    tree = DecisionTreeClassifier().fit(X, [0, 0, 1, 1])
    model = dnm2hw.import_model(tree, X)
    assert not model.inputs[0].gap_code and model.predict(X).tolist() == ["0", "0", "1", "1"]


def test_a_declared_port_must_have_room_for_the_code_for_missing():
    X = np.array([[0], [2], [4], [np.nan]])
    tree = DecisionTreeClassifier().fit(X, [0, 0, 0, 1])
    with pytest.raises(UserError, match="'col1' has gaps"):
        dnm2hw.import_model(tree, X, formats={"*": "u8"})
    model = dnm2hw.import_model(tree, X, formats={"*": "s9"})
    assert model.inputs[0].encode(np.array([np.nan, -1000])).tolist() == [-256, -255]


def test_values_that_no_port_can_tell_apart_are_refused():
    X = np.array([[1e-3], [2e-3], [1e20], [2e20]])
    with pytest.raises(UserError, match="values of 'col1' apart"):
        dnm2hw.import_model(DecisionTreeClassifier().fit(X, [0, 1, 0, 1]), X)


def test_a_tree_without_a_split_is_a_constant():
    X = np.ones((3, 2))
    assert dnm2hw.import_model(DecisionTreeClassifier().fit(X, list("abb")), X).predict(X).tolist() == list("bbb")
    assert dnm2hw.import_model(DecisionTreeRegressor().fit(X, [0.1] * 3), X).predict(X) == pytest.approx([0.1] * 3)
