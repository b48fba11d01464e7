"""Setting up the search for LUTs on the rows of one fold, or on all rows."""

from collections.abc import Sequence

import numpy as np

from dnm2hw.model import LutNetwork, Soma
from dnm2hw.train.distill.teacher import Teacher
from dnm2hw.train.luts.learner import LutLearner
from dnm2hw.train.luts.offer import Offer
from dnm2hw.train.run import TrainingRun
from dnm2hw.train.select.fold_data import FoldData
from dnm2hw.train.select.lut_data import real_lut_problem, taught_lut_problem


def lut_learner(
    run: TrainingRun,
    fold: FoldData,
    teacher: Teacher | None,
    invented: int,
    rules: Soma,
    starts: Sequence[LutNetwork],
    rng: np.random.Generator,
) -> LutLearner:
    """For searches from any of `starts`. The `teacher` adds so many `invented` rows; without one, `rules` stand in."""
    offer = Offer(fold.sample.columns, run.lut_formats, fold.views, run.fabric, starts)
    if teacher:
        problem = taught_lut_problem(offer, teacher, invented, rng)
    else:
        problem = real_lut_problem(offer, fold.sample.weighted(run.class_weights), rules, rng)
    return LutLearner(problem, offer, run.fabric.prices.network_ballot, run.pool.stop)
