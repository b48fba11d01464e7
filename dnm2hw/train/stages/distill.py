"""Training a teacher for each fold and one on all rows, and letting each label invented rows."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from dnm2hw.progress import log
from dnm2hw.sample.rows import Sample
from dnm2hw.train.distill.distilled_rows import DistilledRows, Taught, taught_problem
from dnm2hw.train.distill.given import GivenTeacher, advised
from dnm2hw.train.distill.models import TeacherModel, kinds_for, shares
from dnm2hw.train.distill.teacher import Teacher, fit_model
from dnm2hw.train.objective import class_weights
from dnm2hw.train.run import TrainingRun
from dnm2hw.train.select.fold_data import FoldData


def distill(run: TrainingRun) -> None:
    """Sets `run.distilled`, whose rows go on being made in the pool, and revises `run.class_weights`."""
    folds = run.folds
    if not folds or not folds.validate:
        return
    log.info("Asking the teacher" if run.predictor else "Training a teacher")
    pool, sample, space = run.pool, folds.whole.sample, folds.whole.space
    seed = run.settings.seed % 2**32
    # Where validation is flattered, it cannot be trusted to blend them, and a forest overfits the least.
    kinds = ["forest"] if run.table.preselected else kinds_for(len(sample), len(sample.columns), sample.classes)

    def validate(fold: FoldData, held: Sample, kind: str) -> tuple[TeacherModel, np.ndarray]:
        model = fit_model(kind, fold.sample, space, seed)
        return model, model.probabilities(space.features(space.points(held.values, len(held))), held.classes)

    pairs = zip(folds.fits, folds.helds, strict=True)
    results = [[pool.start(validate, fold, held, kind) for kind in kinds] for fold, held in pairs]
    models_by_fold = [[result()[0] for result in same_fold] for same_fold in results]
    guesses = [np.concatenate([result()[1] for result in same_kind]) for same_kind in zip(*results, strict=True)]
    blend = shares(guesses, folds.judged)
    probabilities = np.tensordot(blend, guesses, 1)
    if run.predictor:
        probabilities = advised(run.predictor, sample, folds.held.values, len(folds.held), probabilities.copy)
    make_teacher = partial(GivenTeacher, predictor=run.predictor) if run.predictor else Teacher
    run.class_weights = class_weights(sample, run.settings, (folds.held, probabilities))

    def teach(fold: FoldData, fitted: Sequence[TeacherModel], rng: np.random.Generator) -> Taught:
        used = np.flatnonzero(blend).tolist()
        models = [fitted[index] if fitted else fit_model(kinds[index], fold.sample, space, seed) for index in used]
        teacher = make_teacher(fold.sample, space, models, blend[used], run.class_weights, run.pixels)
        count = run.plan.invented(final=fold is folds.whole)
        return Taught(teacher, taught_problem(teacher, fold.views, fold.bins, count, rng))

    tasks = zip([*folds.fits, folds.whole], [*models_by_fold, []], pool.rngs(len(folds.fits) + 1), strict=True)
    *by_fold, whole = (pool.start(teach, *task) for task in tasks)
    run.distilled = DistilledRows(probabilities, by_fold, whole)
