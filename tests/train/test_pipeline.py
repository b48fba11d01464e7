import itertools
import logging
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_wine, make_moons
from sklearn.metrics import balanced_accuracy_score, f1_score

from dnm2hw import UserError
from dnm2hw.api.training import train
from dnm2hw.data import split, table_from
from dnm2hw.model import AtLeast, Priority, Rule, Vote, dumps, load, save
from dnm2hw.report.terminal.curve import curve_text
from dnm2hw.sample.columns import describe
from dnm2hw.sample.rows import Sample
from dnm2hw.settings import Settings
from dnm2hw.synthesis.count import count_luts
from dnm2hw.train import pipeline
from dnm2hw.train.objective import score
from dnm2hw.train.outcome import Outcome, Point
from dnm2hw.train.select import plan

WINE = table_from(*load_wine(return_X_y=True, as_frame=True))
MOONS = table_from(*make_moons(400, noise=0.2, random_state=0))


def fit(table, **options):
    return train(table, Settings(**{"effort": 0.1, **options})).model


def accuracy(model, table):
    return np.mean(model.classify(table.features) == table.labels)


def test_refinement_learns_a_rule_that_rde_alone_does_not():
    bits = np.array(list(itertools.product((0, 1), repeat=10)))
    rows, test = split(table_from(bits, (bits[:, :6].sum(axis=1) == 3).astype(int)), 0.3)
    refined, pruned = fit(rows, effort=1), fit(rows, refine=False)
    assert accuracy(refined, test) > 0.99 > 0.9 > accuracy(pruned, test)
    assert (refined.training.stage, pruned.training.stage) == ("refine", "prune")
    assert len(refined.inputs) == 6


@pytest.mark.parametrize(("soma", "kind"), [("priority", Priority), ("vote", Vote)])
def test_either_soma_learns_three_classes(soma, kind):
    rows, test = split(WINE, 0.3)
    model = fit(rows, soma=soma, effort=0.5)
    assert isinstance(model.soma, kind)
    assert accuracy(model, test) > 0.85


def test_a_seed_gives_one_model_on_any_number_of_threads():
    one, three, other = (dumps(fit(MOONS, jobs=jobs, seed=seed)) for jobs, seed in [(1, 5), (3, 5), (3, 6)])
    assert one == three != other


def test_a_plain_rule_gets_one_exact_threshold():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"adc": rng.permutation(3000), "noise": rng.random(3000)})
    model = fit(table_from(frame, frame.adc >= 1037), effort=0.3)
    assert [(synapse.column, synapse.threshold) for synapse in model.soma.synapses] == [("adc", 1037)]


@pytest.mark.parametrize(("budget", "refine"), [(1, True), (12, True), (8, False)])
def test_a_budget_is_kept(budget, refine):
    model = fit(MOONS, max_luts=budget, refine=refine)
    assert count_luts(model) <= budget
    assert accuracy(model, MOONS) > 0.75


@pytest.mark.parametrize("factor", [0.3, 3, 1000])
def test_a_budget_is_kept_however_wrong_the_estimate(factor):
    def count(model):
        return int(factor * sum(map(len, model.soma.dendrites)))

    toolchain = SimpleNamespace(measure=lambda model: SimpleNamespace(luts=count(model), depth=1))
    model = pipeline.train(MOONS, Settings(max_luts=12, form="rules", effort=0.1), toolchain).model
    assert count(model) <= 12
    assert (accuracy(model, MOONS) > 0.8) == (factor < 1000)


@pytest.mark.parametrize("stage", ["final_search", "final_luts"])
def test_ctrl_c_in_a_late_stage_leaves_a_model_within_the_budget(monkeypatch, stage):
    def interrupt(run):
        raise KeyboardInterrupt

    monkeypatch.setattr(f"dnm2hw.train.stages.{stage}.{stage}", interrupt)
    with pytest.raises(pipeline.Interrupted) as caught:
        fit(MOONS, max_luts=12)
    assert count_luts(caught.value.model) <= 12
    assert caught.value.model.curve


def test_a_later_stage_finds_each_fold_s_circuits_and_teacher(monkeypatch):
    runs = []
    stages = pipeline.stages_for(Settings())

    def look(run):
        runs.append((run, [taught().teacher for taught in [*run.distilled.by_fold, run.distilled.whole]]))

    monkeypatch.setattr(pipeline, "stages_for", lambda settings: [*stages, look])
    fit(MOONS)
    [(run, teachers)] = runs
    answers = [held.answers(soma) for held, soma in zip(run.folds.helds, run.chosen.somas, strict=True)]
    assert (np.concatenate(answers) == run.chosen.answers).all()
    for teacher in teachers:
        [invented] = teacher.invent(500, np.random.default_rng(0))
        rows = pd.DataFrame(dict(zip(MOONS.features, invented.values, strict=True)))
        assert np.mean(run.model_of(run.outcome.best.soma).classify(rows) == invented.labels) > 0.8


def test_a_budget_that_only_a_constant_meets_says_so(caplog):
    bits = np.random.default_rng(0).integers(2, size=(200, 2))
    with caplog.at_level(logging.WARNING):
        model = fit(table_from(bits, bits[:, 0] ^ bits[:, 1]), max_luts=0)
    assert not model.soma.dendrites
    assert "fits in 0 LUTs" in caplog.text


def test_the_curve_rises_and_holds_the_model():
    model = fit(MOONS, effort=0.3)
    assert [point.luts for point in model.curve] == sorted(point.luts for point in model.curve)
    assert model.curve[0].validation == 0.5
    assert model.curve[-1].validation > 0.9
    assert sum(point.model.soma == model.soma for point in model.curve) == 1


@pytest.mark.parametrize("luts", [3, 9])
def test_the_curve_lists_no_circuit_twice(luts):
    low, high = (Priority((Rule(1, ((AtLeast("x", threshold),),)),), 0) for threshold in (1, 2))
    best = Point(high, 5, validation=0.9)
    others = [Point(low, 1, validation=0.6), Point(low, 2, validation=0.7), Point(high, luts, validation=0.95)]
    assert Outcome(best, others).curve() == [others[0], best]


@pytest.mark.parametrize(
    ("options", "name", "constant"),
    [
        ({"class_weight": {"1": 99}}, "weighted accuracy", 0.99),
        ({"class_weight": "balanced"}, "balanced accuracy", 0.5),
    ],
)
def test_the_curve_shows_the_measure_that_was_trained_for(options, name, constant):
    model = fit(MOONS, **options)
    assert name in curve_text(model)
    assert model.curve[0].validation == constant


def test_a_curve_that_still_rises_at_the_ceiling_says_so(monkeypatch):
    monkeypatch.setattr(plan, "DEFAULT_CEILING", 16)
    x = np.random.default_rng(0).integers(1024, size=(1500, 1))
    assert "largest size tried, up to 16 LUTs" in curve_text(fit(table_from(x, x[:, 0] // 32 % 2)))
    assert "largest size tried" not in curve_text(fit(table_from(x, x[:, 0] // 512)))


@pytest.mark.parametrize(("categories", "classes"), [(600, 2), (200, 7)])
def test_a_column_of_many_categories_can_decide(categories, classes):
    rng = np.random.default_rng(0)
    codes = np.arange(6 * categories) % categories
    frame = pd.DataFrame({"sku": [f"s{code}" for code in codes], "noise": rng.integers(99, size=len(codes))})
    rows, test = split(table_from(frame, rng.integers(classes, size=categories)[codes]), 0.3)
    assert accuracy(fit(rows, effort=0.2), test) > 0.95


def test_few_rows_of_many_classes_get_a_rule_each():
    rng = np.random.default_rng(0)
    labels = np.arange(700) % 70
    rows, test = split(
        table_from(rng.integers(1000, size=(70, 6))[labels] + rng.integers(9, size=(700, 6)), labels), 0.3
    )
    assert accuracy(fit(rows, effort=0.3), test) > 0.85


@pytest.mark.parametrize(
    "options", [{"metric": "balanced-accuracy"}, {"class_weight": "balanced"}, {"class_weight": {"1": 20}}]
)
def test_weights_raise_a_rare_class_s_recall(options):
    rng = np.random.default_rng(0)
    labels = (rng.random(1200) < 0.05).astype(int)
    table = table_from(rng.normal(size=(1200, 2)) + labels[:, None], labels)
    plain, weighted = (fit(table, **chosen).classify(table.features)[labels == 1].mean() for chosen in ({}, options))
    assert weighted > plain + 0.3


@given(st.integers(0, 1000), st.integers(2, 4))
def test_the_metrics_are_scikit_learn_s(seed, classes):
    rng = np.random.default_rng(seed)
    labels, answers = np.minimum(np.arange(40) // 3, classes - 1), rng.integers(classes, size=40)
    table = table_from(rng.random((40, 1)), labels)
    rows = Sample.of(table, describe(table.features, Settings()))
    f1 = f1_score(labels, answers, pos_label=0) if classes == 2 else f1_score(labels, answers, average="macro")
    assert score("f1", rows, answers) == pytest.approx(f1)
    assert score("balanced-accuracy", rows, answers) == pytest.approx(balanced_accuracy_score(labels, answers))


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.integers(3, 60), st.sampled_from([1e-300, 1e-3, 1, 1e12, 1e300]))
def test_any_small_table_gives_a_model_that_loads(tmp_path, seed, rows, scale):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "x": rng.choice([*rng.normal(size=9) * scale, np.nan, np.inf, 0], rows),
            "kind": rng.choice(["a", "b", "c", "d", None], rows),
            "same": 1.0,
        }
    )
    table = table_from(frame, [0, 1, 2, *rng.integers(2, size=rows - 3)])
    model = fit(table, effort=0.02, soma=["auto", "vote"][seed % 2])
    save(model, tmp_path / "model.json")
    assert load(tmp_path / "model.json") == model
    assert len(model.classify(table.features)) == rows


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"max_luts": -1}, "negative"),
        ({"effort": 0}, "effort"),
        ({"class_weight": {"7": 2}}, "'7'"),
        ({"class_weight": {"1": -2}}, "positive"),
        ({"soma": "both"}, "priority"),
    ],
)
def test_impossible_settings_name_their_cause(options, cause):
    with pytest.raises(UserError, match=cause):
        fit(MOONS, **options)


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([10000000.001, 10000000.002], "ab"),
        ([0.001, 0.002, 16777216, 16777217], "abab"),
        ([0.1, 0.2, 1e30], "abb"),
        ([-1.7e308, 1e308, 1.7e308], "abb"),
    ],
)
def test_no_precision_is_lost(values, labels, tmp_path):
    table = table_from(np.array(values * 20)[:, None], list(labels * 20))
    save(fit(table, effort=1), tmp_path / "model.json")
    assert accuracy(load(tmp_path / "model.json"), table) == 1


@pytest.mark.parametrize(("values", "threshold"), [(256, 129), (256, 101), (30, 17)])
def test_one_row_can_mark_the_boundary_of_an_exact_rule(values, threshold):
    x = np.random.default_rng(0).permutation(values)
    table = table_from(pd.DataFrame({"x": x}), x >= threshold)
    assert accuracy(fit(table, effort=1), table) == 1
