"""The refine stage from end to end."""

from collections.abc import Callable

import numpy as np

from dnm2hw.model import Soma
from dnm2hw.progress import log
from dnm2hw.sample.rows import Sample
from dnm2hw.settings import Settings
from dnm2hw.train.distill.distilled_rows import teach
from dnm2hw.train.objective import measure, score
from dnm2hw.train.outcome import Outcome, Point
from dnm2hw.train.rules.circuit import from_soma
from dnm2hw.train.rules.finish import Finish
from dnm2hw.train.rules.search import Found
from dnm2hw.train.select.folds import Folds, cut
from dnm2hw.train.select.needs import luts_needed
from dnm2hw.train.select.plan import MOST_ROWS, Plan
from dnm2hw.train.select.survey import choose, exact_rule, survey
from dnm2hw.train.workers import crew_of


def refine(real: Sample, sample: Sample, settings: Settings, outcome: Outcome, count: Callable[[Soma], int]) -> None:
    """Improve on the pruned circuit in `outcome`, and keep that up to date. `sample` is `real` after any resampling."""
    sample, pruned = sample.at_most(MOST_ROWS), outcome.best.soma
    if not sample.columns or len(np.unique(sample.labels)) < 2:
        return
    plan = Plan(len(sample), settings, luts_needed(sample))
    with crew_of(settings.jobs, settings.seed) as crew:
        folds = cut(real.at_most(MOST_ROWS), sample, plan, crew)
        views = folds.whole.views
        if not views:
            return
        lessons = teach(folds, plan, crew) if folds.validate else None
        weights = outcome.class_weights = lessons.class_weights if lessons else outcome.class_weights

        trials = survey(folds, lessons, weights, plan, crew)
        chosen = exact_rule(trials, folds.held, plan) or choose(trials, folds, lessons, weights, plan)
        for trial in trials:
            validation = _validation(trial.answers, folds, weights, settings) if folds.validate else None
            point = Point(trial.soma, trial.luts, validation=validation)
            if trial is chosen:
                outcome.best = point
            elif trial.luts or not trial.size:  # else only the first fold's circuit is constant
                outcome.others.append(point)
        if not chosen.size:
            return

        if settings.max_luts is None and chosen.size == plan.sizes[-1] and chosen.luts > 0.6 * chosen.size:
            outcome.rising_at = chosen.size
            log.info("The largest size tried was the best, so --max-luts with more may buy accuracy")
        vote, schedule = chosen.route.vote, plan.final(chosen.size, chosen.route, flawless=chosen.flawless)
        log.info("Refining a %s soma of up to %.0f LUTs on all rows", "vote" if vote else "priority", schedule.luts)
        problem = lessons.whole() if lessons and chosen.route.taught else folds.whole.plain(weights)
        finish = Finish(problem, views, schedule, crew)
        somas = [chosen.soma] if vote else [chosen.soma, pruned]
        starts = [Found(from_soma(soma, views, sample.classes, vote=vote), price=chosen.price) for soma in somas]
        for found in finish.race([*starts, *folds.whole.blanks(vote=vote)] if schedule.luts <= 64 else starts):
            outcome.improve(finish.soma(found), found.luts)
        if settings.max_luts is not None and (landed := finish.land(found, settings.max_luts, count)):
            outcome.improve(*landed, counted=True)


def _validation(answers: np.ndarray, folds: Folds, weights: np.ndarray, settings: Settings) -> float:
    """The measure that is trained for. Under F1 the classes' weights are only a means to it."""
    name = measure(settings, folds.held)
    if name == "weighted-accuracy":
        return score("accuracy", folds.judged.weighted(weights), answers)
    return score(name, folds.held, answers)
