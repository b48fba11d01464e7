"""The kernels keep their own books on loss and size. These tests hold them to the model's evaluation."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dnm2hw.data import table_from
from dnm2hw.fabrics import FABRICS
from dnm2hw.model import Priority
from dnm2hw.model.evaluate import Evaluation
from dnm2hw.sample.columns import describe, inputs_for, name_of
from dnm2hw.sample.rows import Sample
from dnm2hw.settings import Settings
from dnm2hw.train.distill.space import Space
from dnm2hw.train.rules.circuit import from_soma, to_soma
from dnm2hw.train.rules.search import anneal
from dnm2hw.train.schedule import Schedule
from dnm2hw.train.select.fold_data import FoldData
from dnm2hw.train.softmax import softmax_for

GO = np.zeros(1, np.uint8)
STRENGTHS = st.sampled_from([0.0, 0.4, 1.0])  # of regularisation


def fold_of(seed, classes, rows=300):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "real": np.where(rng.random(rows) < 0.05, np.nan, rng.normal(size=rows)),
            "whole": rng.integers(-20, 200, rows),
            "kind": rng.choice([*"abcdef", None], rows),
        }
    )
    labels = ((frame.real > 0.3) + frame.whole // 70 + frame.kind.isin(["a", "d"]) + (rng.random(rows) < 0.1)) % classes
    table = table_from(frame, labels, rng.uniform(0.5, 2, rows))
    sample = Sample.of(table, describe(table.features, Settings()))
    return FoldData(sample, Space(sample), FABRICS["ice40"], cheap_thresholds=seed % 2 == 0)


def search(fold, vote, luts, seed=0, steps=1000, stop=GO, regularised=0.0):
    problem = fold.real_problem(np.ones(fold.sample.classes))
    schedule = Schedule(float(luts), steps, 0.8, 0.05, 1e-4, regularised)
    return anneal(problem, fold.blanks(vote=vote)[0], schedule, np.random.default_rng(seed), stop)


@settings(max_examples=30)
@given(
    st.integers(0, 10**6),
    st.integers(2, 4),
    st.booleans(),
    st.sampled_from([0.5, 3, 20, 60]),
    STRENGTHS,
)
def test_the_loss_reported_is_that_of_the_soma(seed, classes, vote, luts, regularised):
    fold = fold_of(seed, classes)
    sample, best = fold.sample, search(fold, vote, luts, seed, regularised=regularised)
    soma = to_soma(best.circuit, fold.views)
    assert best.luts <= luts
    if vote:
        values = {name_of(column): sample.values(index) for index, column in enumerate(sample.columns)}
        scores = soma.scores(Evaluation(inputs_for(soma, sample.columns, keep_unused=False), values, len(sample)))
        softmax = softmax_for(luts, sample.classes, regularised=regularised)
        handicap = softmax.margin * (np.arange(sample.classes)[:, None] == sample.labels)
        odds = np.exp(softmax.sharpness * (scores - scores.max(axis=0)) - handicap)
        right = odds[sample.labels, np.arange(len(sample))] / odds.sum(axis=0)
        merits = (1 - regularised) * right**0.5 + regularised * right**0.25
        assert best.loss == pytest.approx(np.average(1 - merits, weights=sample.weights), abs=2e-3)
    else:
        assert best.loss == pytest.approx(sample.error(soma), abs=1e-5)


@settings(max_examples=10)
@given(st.integers(0, 10**6), st.booleans())
def test_a_soma_survives_the_trip_through_the_arrays(seed, vote):
    fold = fold_of(seed, 3)
    soma = to_soma(search(fold, vote, 40, seed).circuit, fold.views)
    assert to_soma(from_soma(soma, fold.views, 3, vote=vote), fold.views) == soma


@pytest.mark.parametrize("vote", [False, True])
def test_more_luts_buy_a_lower_loss(vote):
    fold = fold_of(1, 2)
    small, large = (search(fold, vote, luts, steps=4000).loss for luts in (4, 50))
    assert large < 0.7 * small


def test_a_stopped_search_returns_at_once():
    fold = fold_of(0, 2)
    best = search(fold, False, 20, steps=10**12, stop=np.ones(1, np.uint8))
    soma = to_soma(best.circuit, fold.views)
    assert isinstance(soma, Priority)
    assert not soma.dendrites
