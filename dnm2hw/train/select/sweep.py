"""Sweeping the sizes: which routes are tried at which, and one fold's way from the smallest to the largest."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle, islice

import numpy as np

from dnm2hw.sample.rows import Sample
from dnm2hw.train.rules.circuit import to_soma
from dnm2hw.train.rules.problem import Problem
from dnm2hw.train.rules.search import Candidate, anneal
from dnm2hw.train.schedule import Schedule
from dnm2hw.train.select.fold_data import FoldData
from dnm2hw.train.select.plan import ROWS_EXPLAINED, Route, WorkPlan
from dnm2hw.train.select.trial import SizeTrial

_VOTE_LUTS_PER_CLASS = 12  # with fewer, the adders leave too little for dendrites
_FIRST_PRICE = 0.003  # of a LUT, as a share of the loss at stake where that is small
_SHRINKS = 4  # searches for a smaller exact circuit


def routes(plan: WorkPlan, *, teacher: bool) -> list[Route]:
    """The slowest first."""
    if plan.soma == "auto":
        return [Route(True, True), Route(True, False), Route(False, True)] * teacher + [Route(False, False)]
    return [Route(plan.soma == "vote", taught) for taught in [True] * teacher + [False]]


def sizes_of(route: Route, plan: WorkPlan, classes: int) -> list[float]:
    """Unless a vote is asked for, it is tried only where it stands a chance. Without a teacher, that is when large."""
    if not route.vote or plan.soma != "auto":
        return plan.sizes
    least = _VOTE_LUTS_PER_CLASS * classes
    return [size for size in plan.sizes if size >= least and (route.taught or plan.regularised(size, route))]


def sweep_fold(
    route: Route,
    plan: WorkPlan,
    fold: FoldData,
    problem: Problem,
    held: Sample,
    rng: np.random.Generator,
    stop: np.ndarray,
) -> list[SizeTrial]:
    """One fold's trials of a route. Each size starts from the circuit of the last, unless that had LUTs to spare."""
    blanks = fold.blanks(vote=route.vote)
    best = blanks[0] if plan.at_stake == 1 else replace(blanks[0], price=_FIRST_PRICE * plan.at_stake)
    trials: list[SizeTrial] = []
    for size in sizes_of(route, plan, held.classes):
        last = trials[-1].size if trials else 0
        spare = last > 16 * (1 + route.vote * held.classes) and best.luts < 0.6 * last
        if spare and not np.any((problem.luts > 0.4 * last) & (problem.luts <= size)):  # a large set may fit only now
            trials.append(replace(trials[-1], size=size))
            continue
        schedule = plan.trial(size, route)
        starts = [best, *islice(cycle(blanks), plan.restarts(size, len(problem.labels)))]
        best = min((anneal(problem, start, schedule, rng, stop) for start in starts), key=schedule.energy)
        no_training_error = not route.taught and best.loss == 0
        first_exact = no_training_error and not any(trial.no_training_error for trial in trials)
        if first_exact and 8 < best.luts <= plan.rows / ROWS_EXPLAINED:
            best = shrink_exact(best, blanks, plan, partial(anneal, problem, rng=rng, stop=stop))
        soma = to_soma(best.circuit, fold.views)
        trials.append(SizeTrial(route, size, (soma,), best.luts, best.price, held.answers(soma), no_training_error))
    return trials


def shrink_exact(
    best: Candidate, blanks: list[Candidate], plan: WorkPlan, search: Callable[[Candidate, Schedule], Candidate]
) -> Candidate:
    """Of the circuits that get every row right, the smallest is the likeliest to be the rule behind them."""
    for blank in islice(cycle(blanks), _SHRINKS):
        smaller = search(blank, plan.shrinking(best.luts))
        best = smaller if smaller.loss == 0 else best
    return best
