"""Trying each route at each size in every fold, and choosing among them on the held-out rows."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, takewhile

import numpy as np

from dnm2hw.progress import log
from dnm2hw.train.objective import measure, score
from dnm2hw.train.outcome import Point
from dnm2hw.train.run import TrainingRun
from dnm2hw.train.select.choice import Judge, exact_rule
from dnm2hw.train.select.folds import Folds
from dnm2hw.train.select.plan import Route
from dnm2hw.train.select.sweep import routes, sizes_of, sweep_fold
from dnm2hw.train.select.trial import SizeTrial


def sweep_sizes(run: TrainingRun) -> None:
    """Sets `run.trials`, `run.judge` and `run.chosen`, and enters them in `run.outcome`."""
    folds = run.folds
    if not folds:
        return
    plan, outcome = run.plan, run.outcome
    log.info("Trying circuits of up to %.0f LUTs", plan.sizes[-1])
    run.trials = _trials(run, folds)
    expected = run.distilled.probabilities if run.distilled else None
    run.judge = Judge(run.trials, folds, expected, run.class_weights, plan)
    allowed = _within_depth(run, run.trials)
    chosen = exact_rule(allowed, folds.held, plan) or run.judge.choose(allowed)
    run.chosen = chosen

    for trial in allowed:
        point = Point(trial.soma, trial.luts, validation=validation_score(run, folds, trial.answers))
        if trial is chosen:
            outcome.best = point
        elif trial.luts or not trial.size:  # else only the first fold's circuit is constant
            outcome.others.append(point)
    if run.settings.max_luts is None and chosen.size == plan.sizes[-1] and chosen.luts > 0.6 * chosen.size:
        outcome.rising_at = chosen.size
        log.info("The largest size tried was the best, so --max-luts with more may buy accuracy")


def validation_score(run: TrainingRun, folds: Folds, answers: np.ndarray) -> float | None:
    """Of `answers` for the held-out rows, by the measure that is trained for. None if no row is held out."""
    if not folds.validate:
        return None
    name = measure(run.settings, folds.held)
    if name == "weighted-accuracy":
        return score("accuracy", folds.judged.weighted(run.class_weights), answers)
    return score(name, folds.held, answers)  # under F1 the classes' weights are only a means to it


def _within_depth(run: TrainingRun, trials: list[SizeTrial]) -> list[SizeTrial]:
    """Under a limit on the depth, each route's trials up to the first that synthesis finds too deep."""
    limit = run.settings.max_depth
    if limit is None:
        return trials

    def shallow(route: Route) -> list[SizeTrial]:
        same_route = (trial for trial in trials if trial.route == route)
        return list(takewhile(lambda trial: run.measure(trial.soma.simplified()).depth <= limit, same_route))

    return list(chain(*run.pool.map(shallow, dict.fromkeys(trial.route for trial in trials))))


def _trials(run: TrainingRun, folds: Folds) -> list[SizeTrial]:
    """The constant circuit, and then every route at every size."""
    pool, distilled = run.pool, run.distilled

    def sweep(route: Route, index: int, rng: np.random.Generator) -> list[SizeTrial]:
        fold = folds.fits[index]
        if distilled and route.taught:
            problem = distilled.by_fold[index]().problem
        else:
            problem = fold.real_problem(run.class_weights)
        return sweep_fold(route, run.plan, fold, problem, folds.helds[index], rng, pool.stop)

    sweeps = [
        [pool.start(sweep, route, index, rng) for index, rng in enumerate(pool.rngs(len(folds.fits)))]
        for route in routes(run.plan, teacher=distilled is not None)
        if sizes_of(route, run.plan, folds.held.classes)
    ]
    constant = folds.whole.sample.weighted(run.class_weights).constant
    trials = [SizeTrial(Route(False, False), 0, (constant,) * len(folds.fits), 0, None, folds.held.answers(constant))]
    for same_route in sweeps:
        by_fold = [result() for result in same_route]
        trials += map(_joined, zip(*by_fold, strict=True))
    return trials


def _joined(by_fold: Sequence[SizeTrial]) -> SizeTrial:
    return replace(
        by_fold[0],
        somas=tuple(trial.soma for trial in by_fold),
        answers=np.concatenate([trial.answers for trial in by_fold]),
        no_training_error=all(trial.no_training_error for trial in by_fold),
    )
