"""The start of refinement: planning the work, and setting rows aside for validation."""

import numpy as np

from dnm2hw.train.run import TrainingRun
from dnm2hw.train.select.folds import cut
from dnm2hw.train.select.needs import luts_needed
from dnm2hw.train.select.plan import MOST_ROWS, WorkPlan

_AT_STAKE = 0.01  # in regression, where the squared error can be a tiny share of the variance, yet be worth halving


def cut_folds(run: TrainingRun) -> None:
    """Sets `run.plan` and `run.folds`, unless the label or every column is constant."""
    sample = run.sample.at_most(MOST_ROWS)
    if not sample.columns or len(np.unique(sample.labels)) < 2:
        return
    run.plan = WorkPlan(
        len(sample), run.settings, luts_needed(sample, run.fabric), 1.0 if sample.classes else _AT_STAKE
    )
    folds = cut(run.real.at_most(MOST_ROWS), sample, run.plan, run.fabric, run.pool)
    if folds.whole.views:
        run.folds = folds
