"""Choosing a size, from trials whose mistakes are set by hand."""

from types import SimpleNamespace

import numpy as np
import pytest

from dnm2hw.data import table_from
from dnm2hw.sample.columns import describe
from dnm2hw.sample.rows import Sample
from dnm2hw.settings import Settings
from dnm2hw.train.select.choice import Judge
from dnm2hw.train.select.plan import Route, WorkPlan

ROWS = 1000
LABELS = np.arange(ROWS) % 2


def chosen_size(small, mistakes):
    """Against a trial of 64 LUTs with 50 other mistakes, so that ten more are about one standard error."""

    def trial(luts, wrong):
        answers = LABELS ^ np.isin(np.arange(ROWS), wrong)
        return SimpleNamespace(route=Route(False, False), size=luts, luts=luts, answers=answers)

    table, settings = table_from(np.arange(ROWS)[:, None], LABELS), Settings(max_luts=64)
    folds = SimpleNamespace(judged=Sample.of(table, describe(table.features, settings)), clusters=np.arange(ROWS))
    trials = [trial(small, range(mistakes)), trial(64, range(ROWS - 50, ROWS))]
    return Judge(trials, folds, None, np.ones(2), WorkPlan(ROWS, settings)).choose(trials).size


@pytest.mark.parametrize(
    ("small", "mistakes", "chosen"), [(32, 55, 32), (32, 62, 64), (8, 62, 8), (2, 70, 64), (0, 62, 64)]
)
def test_a_much_larger_circuit_needs_more_evidence_unless_the_other_is_constant(small, mistakes, chosen):
    assert chosen_size(small, mistakes) == chosen
