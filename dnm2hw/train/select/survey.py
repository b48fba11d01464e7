"""Trying each way to train at each size, and choosing among them on held-out rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice

import numpy as np

from dnm2hw.model import Soma
from dnm2hw.progress import log
from dnm2hw.sample.rows import Sample
from dnm2hw.train.distill.distilled_rows import Lessons
from dnm2hw.train.rules.circuit import to_soma
from dnm2hw.train.rules.problem import Problem
from dnm2hw.train.rules.search import Found, Schedule, anneal
from dnm2hw.train.select.fold_data import Course
from dnm2hw.train.select.folds import Folds
from dnm2hw.train.select.plan import Plan, Route
from dnm2hw.train.workers import Crew

_VOTE_LUTS_PER_CLASS = 12  # with fewer, the adders leave too little for dendrites
_ROWS_EXPLAINED = 10  # by each LUT of an exact rule, or it may have learned them by heart
_SQUEEZES = 4
_SLACK = 0.01  # the share by which an error may exceed the least
_OUTDONE = 3  # standard errors by which an untaught circuit must beat the teacher, for that to be ignored
_NOISE = 0.7  # standard errors, within which two errors count as equal


@dataclass(frozen=True)
class Trial:
    """A route at one size. The circuit is the first fold's, and the answers are for the held-out rows of all."""

    route: Route
    size: float
    soma: Soma
    luts: float  # estimated
    price: float | None
    answers: np.ndarray
    flawless: bool = False  # on the real rows that it learned from, in every fold


def survey(folds: Folds, lessons: Lessons | None, class_weights: np.ndarray, plan: Plan, crew: Crew) -> list[Trial]:
    log.info("Trying circuits of up to %.0f LUTs", plan.sizes[-1])
    plain = [partial(course.plain, class_weights) for course in folds.courses]
    climbs = []
    for route in _routes(plan, teacher=lessons is not None):
        if not _sizes(route, plan, folds.held.classes):
            continue
        problems = lessons.problems if lessons and route.taught else plain
        tasks = zip(folds.courses, problems, folds.helds, crew.rngs(len(plain)), strict=True)
        climbs.append([crew.start(_climb, route, plan, crew.stop, *task) for task in tasks])

    constant = folds.whole.sample.weighted(class_weights).constant
    trials = [Trial(Route(False, False), 0, constant, 0, None, folds.held.answers(constant))]
    for same_route in climbs:
        for same_size in zip(*(climb() for climb in same_route), strict=True):
            answers = np.concatenate([trial.answers for trial in same_size])
            trials.append(replace(same_size[0], answers=answers, flawless=all(trial.flawless for trial in same_size)))
    return trials


def exact_rule(trials: Sequence[Trial], held: Sample, plan: Plan) -> Trial | None:
    """A small circuit that explains every row. It may miss the few held-out ones that mark its boundary."""
    exact = (
        trial
        for trial in trials
        if trial.flawless
        and trial.size <= plan.ceiling
        and trial.luts * _ROWS_EXPLAINED <= plan.rows
        and np.count_nonzero(trial.answers != held.labels) <= max(2, plan.rows / (_ROWS_EXPLAINED * (trial.luts + 1)))
    )
    return min(exact, key=lambda trial: trial.size, default=None)


def choose(trials: Sequence[Trial], folds: Folds, lessons: Lessons | None, weights: np.ndarray, plan: Plan) -> Trial:
    """The smallest trial that is about as accurate as the best or, under a budget, cannot be told from it.

    Half of a row's error comes from its label, and half from what the teacher expects, which is less noisy. But a
    teacher that an untaught circuit clearly beats has missed something, so neither it nor its pupils count.
    "About" is a share of the error, so that a rare class counts for as much as it adds to that. Where rows come in
    groups or in time order, the luck of a few of those must not buy a larger circuit.
    """
    held = folds.judged
    clustered = len(np.unique(folds.clusters)) < len(held)

    def wrong(answers: np.ndarray) -> np.ndarray:
        return held.weights * weights[held.labels] * (answers != held.labels)

    def standard_error(excess: np.ndarray) -> float:
        return float(np.linalg.norm(np.bincount(folds.clusters, excess)))

    trials = [trial for trial in trials if trial.size <= plan.ceiling]
    stakes = lessons.probabilities * weights if lessons else None
    if stakes is not None:
        untaught = [trial for trial in trials if not trial.route.taught]
        lead = wrong(stakes.argmax(axis=1)) - min((wrong(trial.answers) for trial in untaught), key=np.sum)
        if lead.sum() > _OUTDONE * np.linalg.norm(lead):
            trials, stakes = untaught, None

    def errors(answers: np.ndarray) -> np.ndarray:
        if stakes is None:
            return wrong(answers)
        return (wrong(answers) + held.weights * (stakes.max(axis=1) - stakes[np.arange(len(held)), answers])) / 2

    fitting = [(trial, errors(trial.answers)) for trial in trials]
    leader, least = min(fitting, key=lambda pair: pair[1].sum())
    budgeted = plan.settings.max_luts is not None
    slack = 0 if budgeted else _SLACK * wrong(leader.answers).sum()

    def will_do(excess: np.ndarray) -> bool:
        return excess.sum() <= max(slack, _NOISE * standard_error(excess) if budgeted or clustered else 0)

    good = [(trial, own) for trial, own in fitting if will_do(own - least)]
    return min(good, key=lambda pair: (pair[0].size, pair[1].sum()))[0]


def _routes(plan: Plan, *, teacher: bool) -> list[Route]:
    """The slowest first."""
    if plan.settings.soma == "auto":
        return [Route(True, True), Route(True, False), Route(False, True)] * teacher + [Route(False, False)]
    return [Route(plan.settings.soma == "vote", taught) for taught in [True] * teacher + [False]]


def _sizes(route: Route, plan: Plan, classes: int) -> list[float]:
    """Unless a vote is asked for, it is tried only where it stands a chance. Without a teacher, that is when large."""
    if not route.vote or plan.settings.soma != "auto":
        return plan.sizes
    least = _VOTE_LUTS_PER_CLASS * classes
    return [size for size in plan.sizes if size >= least and (route.taught or plan.wary(size, route))]


def _climb(
    route: Route,
    plan: Plan,
    stop: np.ndarray,
    course: Course,
    problem: Callable[[], Problem],
    held: Sample,
    rng: np.random.Generator,
) -> list[Trial]:
    """One fold's trials of a route. Each size starts from the circuit of the last, unless that had LUTs to spare."""
    rows = problem()
    blanks = course.blanks(vote=route.vote)
    found = blanks[0]
    trials: list[Trial] = []
    for size in _sizes(route, plan, held.classes):
        last = trials[-1].size if trials else 0
        spare = last > 16 * (1 + route.vote * held.classes) and found.luts < 0.6 * last
        if spare and not np.any((rows.luts > 0.4 * last) & (rows.luts <= size)):  # a large set may fit only now
            trials.append(replace(trials[-1], size=size))
            continue
        schedule = plan.trial(size, route)
        starts = [found, *islice(cycle(blanks), plan.restarts(size, len(rows.labels)))]
        found = min((anneal(rows, start, schedule, rng, stop) for start in starts), key=schedule.energy)
        flawless = not route.taught and found.loss == 0
        if flawless and not any(trial.flawless for trial in trials) and 8 < found.luts <= plan.rows / _ROWS_EXPLAINED:
            found = _squeeze(found, blanks, plan, partial(anneal, rows, rng=rng, stop=stop))
        soma = to_soma(found.circuit, course.views)
        trials.append(Trial(route, size, soma, found.luts, found.price, held.answers(soma), flawless))
    return trials


def _squeeze(found: Found, blanks: list[Found], plan: Plan, search: Callable[[Found, Schedule], Found]) -> Found:
    """Of the circuits that get every row right, the smallest is the likeliest to be the rule behind them."""
    for blank in islice(cycle(blanks), _SQUEEZES):
        smaller = search(blank, plan.squeeze(found.luts))
        found = smaller if smaller.loss == 0 else found
    return found
