from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dnm2hw.api.training import train
from dnm2hw.data import split, table_from
from dnm2hw.fabrics import FABRICS
from dnm2hw.sample.columns import describe
from dnm2hw.sample.rows import Sample
from dnm2hw.settings import Settings
from dnm2hw.train.resample import resample
from dnm2hw.train.select.folds import clusters_of, cut, parts_of
from dnm2hw.train.select.plan import WorkPlan
from dnm2hw.train.workers import worker_pool


def sample_of(table):
    return Sample.of(table, describe(table.features, Settings()))


def noise(labels, **fields):
    return replace(table_from(np.random.default_rng(0).random((len(labels), 2)), labels), **fields)


def parts(table):
    sample = sample_of(table)
    return parts_of(sample, clusters_of(sample), 4, np.random.default_rng(0))


@given(st.integers(0, 1000), st.integers(4, 30), st.booleans())
def test_a_group_is_held_out_whole(seed, count, ordered):
    groups = 7 * np.random.default_rng(seed).permutation(np.arange(300) % count)
    labels = pd.Series(groups).groupby(groups).cumcount() % 2
    part = pd.Series(parts(noise(labels, groups=groups, ordered=ordered)))
    assert (part.groupby(groups).nunique() == 1).all()
    assert part.nunique() == 4


def test_rows_in_time_order_are_held_out_in_blocks():
    assert list(parts(noise(np.arange(320) % 2, ordered=True))) == list(np.repeat([3, 2, 1, 0], 80))


def test_a_class_of_one_group_is_held_out_in_runs():
    labels = np.repeat([0, 1, 2], [40, 40, 1])
    assert list(parts(noise(labels, groups=labels))) == [*np.repeat([0, 1, 2, 3] * 2, 10), -1]


@pytest.mark.parametrize("how", ["smote", "undersample"])
def test_folds_are_cut_before_they_are_resampled(how):
    table, settings = noise(np.arange(200) < 12), Settings(resample=how)
    real, resampled = sample_of(table), sample_of(resample(table, settings))
    with worker_pool(1, 0) as pool:
        folds = cut(real, resampled, WorkPlan(len(resampled), settings), FABRICS["ice40"], pool)
    assert sorted(folds.held.values(0)) == sorted(real.values(0))
    for fold, held in zip(folds.fits, folds.helds, strict=True):
        assert len(set(fold.sample.masses)) == 1
        assert not np.isin(held.values(0), fold.sample.values(0)).any()


def test_smote_finds_nothing_in_noise():
    model = train(noise(np.arange(300) < 30), Settings(resample="smote", effort=0.1)).model
    assert max(point.validation for point in model.curve) < 0.72


def test_smote_takes_a_class_of_which_a_fold_has_one_row():
    assert train(noise(np.arange(60) < 2), Settings(resample="smote", effort=0.05)).model.curve


@pytest.mark.parametrize("by", ["group", "order"])
def test_the_circuit_does_not_learn_to_recognise_the_subject(by):
    rng = np.random.default_rng(0)
    subjects = np.repeat(np.arange(80), 15)
    sick = rng.random(80) < 0.5
    traits = rng.integers(-200, 200, (80, 4))[subjects] + rng.integers(-3, 4, (1200, 4))
    marker = rng.normal(260 * sick[subjects], 100).round()
    table = table_from(np.column_stack([marker, traits]), sick[subjects])
    rows, test = split(replace(table, groups=subjects) if by == "group" else replace(table, ordered=True), 0.3)
    model = train(rows, Settings(effort=0.2)).model
    assert np.mean(model.classify(test.features) == test.labels) > 0.8
