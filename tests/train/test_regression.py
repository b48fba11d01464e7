"""Both searches under squared error, on problems whose every row can be checked."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from dnm2hw import DendriticRegressor
from dnm2hw.data import table_from
from dnm2hw.data.options import Reading
from dnm2hw.fabrics import FABRICS
from dnm2hw.model import LutNetwork, Regression
from dnm2hw.sample.columns import describe
from dnm2hw.sample.rows import Sample
from dnm2hw.settings import Settings
from dnm2hw.train.distill.space import Space
from dnm2hw.train.distill.teacher import LabelledRows
from dnm2hw.train.luts.learner import Aim, Learned, LutLearner
from dnm2hw.train.luts.offer import Offer, formats_for
from dnm2hw.train.luts.rows import make_lut_problem
from dnm2hw.train.rules.circuit import to_soma
from dnm2hw.train.rules.search import anneal
from dnm2hw.train.schedule import Schedule
from dnm2hw.train.select.fold_data import FoldData
from dnm2hw.train.softmax import softmax_for

FABRIC, RUNNING = FABRICS["ice40"], np.zeros(1, np.uint8)


def fold_of(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"real": rng.normal(size=700), "whole": rng.integers(-20, 90, 700)})
    frame["kind"] = rng.choice(list("abcde"), 700)
    targets = frame.real * 2 + frame.whole / 30 + 3 * (frame.kind == "c") + rng.normal(size=700) / 3
    table = table_from(frame, targets, rng.uniform(0.2, 1, 700), Reading(task="regress"))
    sample = Sample.of(table, describe(table.features, Settings()))
    return FoldData(sample, Space(sample), FABRIC, cheap_thresholds=0)


def by_rules(fold, schedule, rng):
    best = anneal(fold.real_problem(np.ones(1)), fold.blanks(vote=True)[0], schedule, rng, RUNNING)
    return to_soma(best.circuit, fold.views), best


def by_luts(fold, schedule, rng):
    columns = fold.sample.columns
    offer = Offer(columns, formats_for(columns, []), fold.views, FABRIC, [])
    rows = LabelledRows([*map(fold.sample.values, range(len(columns)))], fold.sample.labels, fold.sample.weights)
    learner = LutLearner(make_lut_problem(offer, [rows], 0), offer, FABRIC.prices.network_ballot, RUNNING)
    best = Learned(LutNetwork(lut_inputs=4, formats={}, reads=(), luts=(), outputs=(), classes=0, biases=(0,)))
    for _ in range(2):  # the second starts from a network
        best = learner.improve(best, Aim(schedule.luts, 0, 2, 3, softmax_for(9, 0, regularised=0)), schedule, rng)
    return best.body, best


@pytest.mark.parametrize("search", [by_rules, by_luts])
@settings(max_examples=8)
@given(st.integers(0, 99), st.integers(12, 60))
def test_the_loss_that_a_search_reports_is_the_variance_that_its_sum_leaves(search, seed, luts):
    fold = fold_of(seed)
    body, best = search(fold, Schedule(float(luts), 600, 0.5, 0.0, 1e-5), np.random.default_rng(seed))
    sample = fold.sample
    assert best.loss == pytest.approx(1 - sample.agreement(sample.labels, sample.answers(body)), abs=1e-4)
    assert best.loss < 0.5 and best.luts <= luts


@pytest.mark.parametrize("shape", [(200, 2), (200, 1, 8)])
def test_retraining_keeps_the_output_port(shape):
    """Otherwise the system around the core would silently read other numbers."""
    rng = np.random.default_rng(0)
    targets = rng.uniform(20, 100, 200)
    X = (targets + rng.normal(size=shape[::-1])).T
    regressor = DendriticRegressor(effort=0.03, n_jobs=1)
    kept = replace(regressor.fit(X, targets).model_, task=Regression(4.0, 20, True))
    model = regressor.set_params(ports_like=kept).fit(X, targets).model_
    assert all(point.model.task == kept.task for point in model.curve) and regressor.score(X, targets) > 0.7
    assert model.head.outputs(model.soma) == [("value", 20, True)]
