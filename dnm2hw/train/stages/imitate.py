"""Letting the user's own teacher label invented rows. This stage takes the place of `distill`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dnm2hw.model import CategoryInput
from dnm2hw.progress import log
from dnm2hw.sample.columns import name_of
from dnm2hw.sample.predictor import Predictor
from dnm2hw.sample.rows import NumberSample
from dnm2hw.train.distill.distilled_rows import DistilledRows, Taught, taught_problem
from dnm2hw.train.distill.teacher import Teacher
from dnm2hw.train.objective import class_weights
from dnm2hw.train.run import TrainingRun
from dnm2hw.train.select.fold_data import FoldData


@dataclass(frozen=True, kw_only=True)
class GivenTeacher(Teacher):
    """It invents rows like those of its `sample`, but has no models of its own: it asks the `predictor`."""

    predictor: Predictor

    def probabilities(self, values: Callable[[int], np.ndarray], rows: int) -> np.ndarray:
        """By row and class, given the `values` of the column at each place."""
        real = self.sample.table.features
        cells = {}
        for place, column in enumerate(self.sample.columns):
            name, cells[name_of(column)] = name_of(column), values(place)
            if isinstance(column, CategoryInput):
                codes = np.array([*real[name].cat.categories.get_indexer(column.categories), -1])
                cells[name] = pd.Categorical.from_codes(codes[cells[name].astype(np.intp)], dtype=real[name].dtype)
        # A column that the circuit has no port for takes the cells of any real rows.
        others = {name: real[name].values[np.arange(rows) % len(real)] for name in real if name not in cells}
        opinions = self.predictor.opinion(pd.DataFrame(cells | others, columns=real.columns))
        return self.sample.scale.steps(opinions) if isinstance(self.sample, NumberSample) else opinions


def imitate(run: TrainingRun) -> None:
    """Sets `run.distilled`, whose rows go on being made in the pool, and revises `run.class_weights`."""
    folds, predictor = run.folds, run.predictor
    if not folds or not folds.validate or not predictor:
        return
    log.info("Asking the teacher, %s", predictor.name)

    def teacher_of(fold: FoldData) -> Teacher:
        return GivenTeacher(fold.sample, fold.space, (), np.ones(0), run.class_weights, run.pixels, predictor=predictor)

    probabilities = teacher_of(folds.whole).probabilities(folds.held.values, len(folds.held))
    run.class_weights = class_weights(folds.whole.sample, run.settings, (folds.held, probabilities))

    def teach(fold: FoldData, rng: np.random.Generator) -> Taught:
        teacher, count = teacher_of(fold), run.plan.invented(final=fold is folds.whole)
        return Taught(teacher, taught_problem(teacher, fold.views, fold.bins, count, rng))

    tasks = zip([*folds.fits, folds.whole], run.pool.rngs(len(folds.fits) + 1), strict=True)
    *by_fold, whole = (run.pool.start(teach, *task) for task in tasks)
    run.distilled = DistilledRows(probabilities, by_fold, whole)
