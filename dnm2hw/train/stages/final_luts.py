"""Learning on from the chosen LUT network, on all rows, until synthesis finds it within the budget and the depth."""

from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np

from dnm2hw.model import LutNetwork
from dnm2hw.progress import log
from dnm2hw.sample.columns import NumberColumn
from dnm2hw.train.luts.convert import coarsened
from dnm2hw.train.luts.learner import HEATS, Aim, Learned, LutLearner
from dnm2hw.train.outcome import Point
from dnm2hw.train.run import TrainingRun
from dnm2hw.train.schedule import Schedule
from dnm2hw.train.stages.lut_learners import lut_learner
from dnm2hw.train.stages.sweep_sizes import validation_score
from dnm2hw.train.toolchain import CircuitSize

_SEARCHES = 2  # side by side; after each round both go on from the better
_ROUNDS = 6
_ABSORBED = 0.1  # the share of its LUTs that a network gives up to a wrong estimate, while the budget has room
_BALLOTS_KEPT = 0.8  # for each level to be saved; those that go never come back, so it is little at a time
_REPAIRS = 6  # short searches for a network that turns out too large or too deep


def final_luts(run: TrainingRun) -> None:
    """Makes the network the best of `run.outcome`. The rules stay if none can be made to fit."""
    trial, folds = run.lut_chosen, run.folds
    if not trial or not folds:
        return
    log.info("Learning a network of up to %.0f LUTs on all rows", trial.size)
    teacher = run.teachers[-1] if trial.route.taught else None
    invented = run.lut_plan.invented(trial.size, final=True)
    bodies = [learned.body for learned in trial.by_fold]
    learner = lut_learner(run, folds.whole, teacher, invented, trial.rules.soma, bodies, *run.pool.rngs(1))

    aim, field = trial.aim, list(islice(cycle(trial.by_fold), _SEARCHES))
    schedule = run.lut_plan.final(trial.size, trial.route)
    for one_round in schedule.rounds(_ROUNDS, 1 + schedule.steps // _ROUNDS):
        leader = _better(run, learner, field, aim, one_round)
        field = [leader] * _SEARCHES
        aim = _corrected(run, aim, leader, run.measure(_finished(run, leader)))

    budget, repair = run.settings.max_luts, schedule._replace(steps=1 + schedule.steps // 12, hot=0.15)
    for attempt in range(_REPAIRS):
        body = _finished(run, leader)
        size = run.measure(body)
        log.info("Synthesis counts %d LUTs, %d deep", size.luts, size.depth)
        too_large = budget is not None and size.luts > budget
        if not too_large and size.depth <= run.depth_limit:
            run.outcome.replace_rules(Point(body, size.luts, True, validation_score(run, folds, trial.answers)))
            return
        cautious = aim._replace(head_luts=aim.head_luts + 0.005 * aim.luts * attempt**2 * too_large)
        leader = _better(run, learner, [leader] * _SEARCHES, cautious, repair)
        aim = _corrected(run, cautious, leader, run.measure(_finished(run, leader)))
    log.warning("no LUT network could be made to fit, so the rules stay")


def _better(run: TrainingRun, learner: LutLearner, field: Sequence[Learned], aim: Aim, schedule: Schedule) -> Learned:
    results = run.pool.map(
        lambda start, rng: learner.improve(start, aim, schedule, rng), field, run.pool.rngs(len(field))
    )
    return min(results, key=schedule.energy)


def _corrected(run: TrainingRun, aim: Aim, learned: Learned, size: CircuitSize) -> Aim:
    """The aim that would have met the limits, now that synthesis has counted."""
    unforeseen, budget = size.luts - learned.luts, run.settings.max_luts
    grown = aim.luts + max(0, unforeseen - _ABSORBED * aim.luts)
    aim = aim._replace(luts=grown if budget is None else min(grown, budget), head_luts=aim.head_luts + unforeseen)
    too_deep = size.depth - run.depth_limit
    if too_deep <= 0:
        return aim
    if learned.body.tally and aim.heat < min(HEATS[-1], learned.body.classes):  # cheaper than a level of the network
        return aim._replace(heat=aim.heat + 1)
    depth = min(aim.depth, learned.body.depth - too_deep)
    if learned.body.tally and depth < 2:  # the adders have grown too deep
        ballots = np.count_nonzero(learned.body.weights) * _BALLOTS_KEPT ** min(too_deep, 2)
        return aim._replace(depth=min(aim.depth, 2 if ballots >= 1 else 1), ballots=max(1, int(ballots)))
    return aim._replace(depth=max(1, depth))


def _finished(run: TrainingRun, learned: Learned) -> LutNetwork:
    """With its ports no finer than it needs. Declared formats stay, and whole numbers keep their step of 1."""
    numbers = (column for column in run.sample.columns if isinstance(column, NumberColumn))
    return coarsened(learned.body, {column.name for column in numbers if column.declared or column.whole})
