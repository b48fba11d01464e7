from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dnm2hw import UserError, table_from
from dnm2hw.data import Reading, read_table
from dnm2hw.train.alarms.holdout import hold_out


def table_of(rows):
    rng = np.random.default_rng(0)
    return table_from(rng.normal(size=(rows, 2)), (np.arange(rows) % 5 == 0).astype(int))


def parts(table, rate=0.01):
    return hold_out(table, 1, rate, np.random.default_rng(0), insist=True)


def test_every_row_is_on_one_side():
    rows = parts(table_of(2000))
    assert sorted([*rows.learned.features.index, *rows.held.features.index]) == list(range(2000))
    assert np.bincount(rows.held.labels)[0] >= 299 and rows.held.labels.any() and rows.clusters is None


def test_groups_stay_whole_and_time_keeps_its_order():
    rows = parts(replace(table_of(2000), groups=np.arange(2000) % 23))
    assert not set(rows.learned.groups) & set(rows.held.groups)
    rows = parts(replace(table_of(2000), ordered=True))
    assert rows.learned.features.index.max() < rows.held.features.index.min()


def test_held_windows_share_no_sample_with_any_other():
    frame = pd.DataFrame({"level": np.random.default_rng(0).normal(size=8000), "class": np.arange(8000) // 6000})
    rows = parts(read_table(frame, Reading(window=16)), 0.05)
    held, learned = rows.held.windows.starts, rows.learned.windows.starts
    assert np.diff(learned).min() < 16 <= np.diff(held).min()
    assert np.abs(held[:, None] - learned).min() >= 16


def test_too_few_negatives_are_counted():
    with pytest.raises(UserError, match=r"needs 3,294 training rows of class '0'.* 2,995 .* 1,600.*--max-fpr 0.005"):
        parts(table_of(2000), 0.001)
    with pytest.raises(UserError, match="only 0 can be spared"):
        parts(replace(table_of(2000), groups=np.zeros(2000, int)))
