import dataclasses
import json

import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.metrics import r2_score, root_mean_squared_error

import dnm2hw
from dnm2hw.model import CurvePoint
from dnm2hw.report.heads import head_view
from dnm2hw.report.terminal.training import training_json, training_text

ESTIMATES = np.array([0.5, 2, 4.5, 4.5, 2, 4.5])
TRUTH = np.array([0.0, 2.5, 4.0, 6.0, 2.0, 7.0])


@pytest.fixture
def rows(table):
    return lambda truth: dataclasses.replace(table, classes=(), labels=np.array(truth, float))


def test_the_figures_are_those_of_the_gates_beside_the_training_mean(gauge, rows):
    figures = training_json(gauge, rows([1, 2, 4, 5, 3, 3]), rows(TRUTH))
    assert figures["test_rmse"] == pytest.approx(root_mean_squared_error(TRUTH, ESTIMATES))
    assert figures["test_r2"] == pytest.approx(r2_score(TRUTH, ESTIMATES))
    assert figures["baseline_rmse"] == pytest.approx(root_mean_squared_error(TRUTH, [3] * 6))
    for key in ("test_rmse", "test_r2", "test_mae", "baseline_rmse"):
        low, high = figures["intervals"][key]
        assert low < figures[key] < high
    assert training_json(gauge, rows(TRUTH), None)["test_rmse"] is None


@pytest.mark.parametrize("truth", [[0.1] * 6, ESTIMATES, TRUTH * 1e200, TRUTH * 1e-200])
def test_odd_targets_give_finite_figures_or_none(gauge, rows, truth):
    json.dumps(training_json(gauge, rows(truth), rows(truth)), allow_nan=False)
    assert not {"nan", "inf"} & set(training_text(gauge, rows(truth), rows(truth)).split())


def test_the_picture_counts_every_row_in_its_cell(gauge, rows):
    grid = head_view(gauge).assess(rows(TRUTH), "test rows").residuals.grid
    cells = [(x * grid.step, y * grid.step) for x, y, count in grid.cells for _ in range(count)]
    assert cells == sorted(zip(TRUTH, ESTIMATES, strict=True))


def test_a_row_is_explained_in_the_targets_units(gauge):
    lines = [" ".join(line.split()) for line in dnm2hw.explain(gauge, {"age": 40, "job": "clerk"}).splitlines()]
    assert lines[0] == "The circuit answers 4.5 for loan."
    assert {"d1 +2.5 if age >= 32", "- +2 always"} <= set(lines)


def test_the_curve_is_in_r2_which_may_be_negative(gauge):
    text = dnm2hw.curve(replace(gauge, curve=(CurvePoint(3, True, -0.25, gauge),)))
    assert "R²" in text and "-0.2500" in text
