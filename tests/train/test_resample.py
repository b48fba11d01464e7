from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dnm2hw.data.table import Table
from dnm2hw.errors import UserError
from dnm2hw.settings import Settings
from dnm2hw.train.pipeline import train
from dnm2hw.train.resample import resample


def lopsided(columns=("real", "count", "colour"), rare=8):
    rng = np.random.default_rng(0)
    labels = (np.arange(60) < rare).astype(np.intp)
    features = {
        "real": np.where(np.arange(60) == 30, np.nan, rng.random(60) + 5 * labels),
        "count": 1000.0 * rng.integers(0, 9, 60),
        "colour": pd.Categorical(np.where(labels, "red", rng.choice(np.array(["blue", None]), 60))),
    }
    return Table(pd.DataFrame(features)[list(columns)], "class", ("common", "rare"), labels, 1.0 + labels)


@pytest.mark.parametrize("columns", [("real", "count", "colour"), ("real", "count"), ("colour",)])
@pytest.mark.parametrize("rare", [2, 8])
def test_smote_keeps_the_real_rows_and_adds_rare_ones_like_them(columns, rare):
    table = lopsided(columns, rare)
    more = resample(table, Settings(resample="smote"))
    assert list(np.bincount(more.labels)) == [60 - rare] * 2
    pd.testing.assert_frame_equal(more.features[:60], table.features)
    assert (more.weights == 1 + more.labels).all()
    alike = {"real": lambda x: x.between(5, 6), "count": lambda x: x % 1 == 0, "colour": lambda x: x == "red"}
    assert all(alike[name](more.features[name][60:]).all() for name in columns)


def test_undersampling_keeps_every_rare_row():
    table = lopsided()
    fewer = resample(table, Settings(resample="undersample"))
    assert list(np.bincount(fewer.labels)) == [8, 8]
    pd.testing.assert_frame_equal(fewer.features[:8], table.features[:8])


def test_a_port_spans_the_rows_that_undersampling_drops():
    counts = np.array([0.0] * 5 + [9.0] * 994 + [4000.0])
    table = Table(pd.DataFrame({"count": counts}), "class", ("common", "rare"), (counts == 0).astype(np.intp), None)
    [port] = train(table, Settings(resample="undersample", effort=0.1)).model.inputs
    assert port.format.most >= 4000


@pytest.mark.parametrize("how", ["smote", "undersample"])
def test_the_seed_decides(how):
    settings = Settings(resample=how)
    first, again, other = (resample(lopsided(), replace(settings, seed=seed)).features for seed in (0, 0, 2**40))
    assert first.equals(again) and not first.equals(other)


def test_smote_names_a_class_of_one_row():
    with pytest.raises(UserError, match="'rare' has only one training row"):
        train(lopsided(rare=1), Settings(resample="smote"))


@pytest.mark.parametrize("how", ["smote", "undersample"])
def test_rows_of_one_class_stay_as_they_are(how):
    table = lopsided(rare=0)
    assert resample(table, Settings(resample=how)) is table


def test_smote_takes_a_range_wider_than_any_float():
    table = replace(lopsided(), features=pd.DataFrame({"x": np.linspace(-1, 1, 60) * 1.7e308}))
    assert resample(table, Settings(resample="smote")).features.x[60:].lt(-1e308).all()
