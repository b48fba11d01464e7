import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from conventions import CANNOT_APPLY, run_check
from sklearn.utils.estimator_checks import parametrize_with_checks

import dnm2hw
from dnm2hw import DendriticRegressor
from dnm2hw.cli import main
from dnm2hw.synthesis.count import measure_logic


def quick(**parameters):
    return DendriticRegressor(effort=0.05, n_jobs=1, **parameters)


@pytest.fixture(scope="module")
def ovens():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"current": rng.uniform(0, 8, 600), "door": rng.choice(["open", "shut"], 600)})
    return frame.assign(heat=20 * frame["current"] - 50 * (frame["door"] == "open") + rng.normal(0, 2, 600))


@parametrize_with_checks([quick(dendrites=2, evaluations=100)], expected_failed_checks=lambda _: CANNOT_APPLY)
def test_scikit_learn_conventions(estimator, check):
    run_check(estimator, check)


def test_the_printed_errors_are_those_of_the_saved_model(ovens, tmp_path):
    ovens[:400].to_csv(tmp_path / "train.csv", index=False)
    ovens[400:].to_csv(tmp_path / "test.csv", index=False)
    arguments = [tmp_path / "train.csv", "--test", tmp_path / "test.csv", "-o", tmp_path / "model.json"]
    result = CliRunner().invoke(main, ["train", *map(str, arguments), "--task=regress", "--effort=0.05", "--json"])
    printed = json.loads(result.stdout)
    regressor = DendriticRegressor.from_model(tmp_path / "model.json")
    errors = regressor.predict(ovens[400:]) - ovens["heat"][400:]
    assert printed["test_rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-4)
    assert printed["test_r2"] == pytest.approx(regressor.score(ovens[400:], ovens["heat"][400:]), rel=1e-4)
    assert printed["test_r2"] > 0.95
    with pytest.raises(dnm2hw.UserError, match="use DendriticRegressor"):
        dnm2hw.DendriticClassifier.from_model(tmp_path / "model.json")


def test_a_budget_holds_in_both_forms_and_the_gates_are_proved(ovens, tmp_path):
    regressor = quick(max_luts=20, form="luts").fit(ovens[["current", "door"]], ovens["heat"])
    network = regressor.model_
    for model, form in (network, "luts"), (network.origin.rules, "rules"):
        assert model.form == form and measure_logic(model).luts <= 20
        assert DendriticRegressor.from_model(model).score(ovens, ovens["heat"]) > 0.85
    dnm2hw.emit(regressor, tmp_path)
    assert dnm2hw.verify(tmp_path).proof == "proved"


@pytest.mark.parametrize(("unit", "offset"), [(1e-12, 0), (1e200, 0), (0.01, 1e9), (-3, -1e4)])
def test_the_targets_units_do_not_matter(ovens, unit, offset):
    ovens = ovens[:150]
    regressor = quick().fit(ovens[["current", "door"]], ovens["heat"] * unit + offset)
    errors = (regressor.predict(ovens) - offset) / unit - ovens["heat"]
    assert errors.std() < 0.25 * ovens["heat"].std() and abs(errors.mean()) < 2


def test_the_neuron_alone_gives_a_sum(ovens):
    regressor = quick(refine=False, evaluations=2000).fit(ovens[["current", "door"]], ovens["heat"])
    assert regressor.score(ovens, ovens["heat"]) > 0.4


def test_heavy_rows_decide(ovens):
    heavy = np.arange(len(ovens)) % 2 == 0
    regressor = quick().fit(ovens[["current", "door"]], ovens["heat"] + 500 * ~heavy, np.where(heavy, 1, 1e-4))
    assert regressor.score(ovens, ovens["heat"]) > 0.9


@pytest.mark.parametrize("option", [{"soma": "priority"}, {"metric": "f1"}, {"max_fpr": 0.1}, {"classes": ["1", "2"]}])
def test_options_for_classes_are_refused(ovens, option):
    with pytest.raises(dnm2hw.UserError, match="regress"):
        dnm2hw.train_model(ovens, task="regress", **option)
