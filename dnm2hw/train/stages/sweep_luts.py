"""Mapping the rules of a few sizes to LUTs, learning on from there in every fold, and choosing between the forms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from dnm2hw.model import Format, In, LutNetwork, Model, NumberInput, Soma
from dnm2hw.progress import log
from dnm2hw.train.luts.learner import HEATS, Aim, Learned, LutLearner
from dnm2hw.train.luts.offer import formats_for, mostly_single_bits
from dnm2hw.train.outcome import Point
from dnm2hw.train.run import TrainingRun
from dnm2hw.train.select.choice import NETWORK_NOISE, exact_rule
from dnm2hw.train.select.folds import Folds
from dnm2hw.train.select.plan import Route
from dnm2hw.train.select.trial import LutTrial, SizeTrial
from dnm2hw.train.stages.lut_learners import lut_learner
from dnm2hw.train.stages.sweep_sizes import validation_score
from dnm2hw.train.workers import return_freed_memory

_HOPELESS = 1.6  # times the least error at its size, from which a kind of soma is not learned on
_ROOM_TO_GROW = 100  # LUTs, up to which a network is quick to try whatever the rules did
_ANY_DEPTH = 1000  # the network before the adders is then still held to one level more than the rules
_DEPTH_AFRESH = 2  # of a vote that grows from nothing; a deeper one learns its rows by heart


class _Start(NamedTuple):
    """Where the searches of one trial begin."""

    rules: SizeTrial
    route: Route
    aim: Aim
    bodies: list[LutNetwork]  # one for each fold


class _Head(NamedTuple):
    """The gates that follow a network."""

    luts: float  # beyond the price of a vote's ballots
    depth: int
    heat: int  # how many classes meet at once in a vote's argmax


def sweep_luts(run: TrainingRun) -> None:
    """Enters LUT networks in `run.outcome`, and sets `run.lut_chosen` if one is to replace the rules."""
    folds, rules, forced = run.folds, run.chosen, run.settings.form == "luts"
    if not folds or not rules or not rules.size or not (forced or folds.validate):
        return
    _keep_only_teachers(run)
    rules_size = run.measure(run.outcome.best.soma)
    # Synthesis spends LUTs to shorten the carries of the rules' sum, and a network's smaller adders cannot match that.
    run.depth_limit = run.settings.max_depth or (_ANY_DEPTH if run.plan.regression else rules_size.depth + 1)
    origins = _origins(run, rules)
    run.lut_formats = formats_for(run.sample.columns, (soma for origin in origins for soma in origin.somas))
    exact = rules is exact_rule(run.trials, folds.held, run.plan)  # then the labels know better than the teacher
    starts = _starts(run, origins, taught=run.judge.trusts_teacher and not exact)
    if not starts:
        return
    log.info("Trying LUT networks of up to %.0f LUTs", max(start.aim.luts for start in starts))
    trials = _trials(run, folds, starts)

    if gaining := [trial for trial in trials if forced or run.judge.prefers(trial, rules, rules_size.luts)]:
        run.lut_chosen = run.judge.choose(gaining, NETWORK_NOISE)
    for trial in trials:
        if trial is not run.lut_chosen:
            origin = Point(
                trial.rules.soma, trial.rules.luts, validation=validation_score(run, folds, trial.rules.answers)
            )
            run.outcome.others.append(
                Point(trial.soma, trial.luts, validation=validation_score(run, folds, trial.answers), origin=origin)
            )


def _keep_only_teachers(run: TrainingRun) -> None:
    """The rows that the rules learned from take much memory on a wide table, and are no longer needed."""
    if run.distilled:
        run.teachers = [taught().teacher for taught in (*run.distilled.by_fold, run.distilled.whole)]
    run.distilled = run.search = None
    return_freed_memory()


def _origins(run: TrainingRun, chosen: SizeTrial) -> list[SizeTrial]:
    """At each size, the best rules with each kind of soma that stands a chance."""
    origins = []
    for size in run.lut_plan.sizes(chosen.size, chosen.route):
        usable = [trial for trial in run.trials if trial.size == size and run.judge.admits(trial)]
        if size > _ROOM_TO_GROW:  # rules that left LUTs unspent show that there is no more to learn
            usable = [trial for trial in usable if trial.luts > size / 2 or trial is chosen]
        ranked = sorted(
            (trial for trial in usable if not any(soma.is_constant for soma in trial.somas)), key=run.judge.error
        )
        best_of_kind = {trial.route.vote: trial for trial in reversed(ranked)}
        origins += [
            trial for trial in best_of_kind.values() if run.judge.error(trial) <= _HOPELESS * run.judge.error(ranked[0])
        ]
    return origins


def _starts(run: TrainingRun, origins: Sequence[SizeTrial], *, taught: bool) -> list[_Start]:
    """Those that can keep to the depth, the slowest first."""
    assert run.toolchain
    models = [_on_formats(run, soma, run.lut_formats) for origin in origins for soma in origin.somas]
    with run.counting():
        mapped = iter(run.toolchain.map_to_luts(models) if models else ())
    bodies = [[next(mapped) for _ in origin.somas] for origin in origins]
    heads = run.pool.map(lambda same_origin: _head(run, same_origin[0]), bodies)

    starts, classes = [], run.sample.classes
    for origin, same_origin, head in zip(origins, bodies, heads, strict=True):
        vote = origin.route.vote
        # Without a teacher's rows only a regularised vote resists learning the real ones by heart.
        route = Route(vote, taught and (origin.route.taught or not vote or bool(run.settings.image)))
        room = run.depth_limit - head.depth
        depth = room if run.settings.max_depth or not vote else min(room, same_origin[0].depth + 1)
        if depth < 1 or origin.size < head.luts + 1:
            continue
        aim = Aim(
            origin.size, head.luts, head.heat, depth, run.lut_plan.softmax(origin.size, route, classes, afresh=False)
        )
        starts.append(_Start(origin, route, aim, same_origin))
        if vote and mostly_single_bits(run.sample.columns):  # where the search builds as well as it improves
            blank = replace(
                same_origin[0], formats={}, reads=(), luts=(), outputs=(), weights=(), biases=(0,) * max(1, classes)
            )
            softmax = run.lut_plan.softmax(origin.size, route, classes, afresh=True)
            aim = aim._replace(depth=min(depth, _DEPTH_AFRESH), softmax=softmax)
            starts.append(_Start(origin, route, aim, [blank] * len(same_origin)))
    return sorted(starts, key=lambda start: -start.aim.luts * (1 + start.route.vote))


def _on_formats(run: TrainingRun, soma: Soma, formats: dict[str, Format]) -> Model:
    """The rules with the ports whose bits the networks read."""
    model = run.model_of(soma)
    inputs = (
        NumberInput(port.column, formats[port.column], port.fill) if isinstance(port, NumberInput) else port
        for port in model.inputs
    )
    return replace(model, inputs=tuple(inputs), soma=soma)


def _head(run: TrainingRun, body: LutNetwork) -> _Head:
    """The smallest head that leaves `body` its depth, or else the shallowest."""
    if not body.tally:
        guard = int(body.classes.bit_count() > 1)  # which keeps the label a valid class
        return _Head(guard, guard, body.heat)
    network_luts = run.fabric.prices.network_ballot * len(body.outputs)
    network_luts += sum(len(lut.inputs) > 1 for lut in body.luts) + sum(isinstance(read, In) for read in body.reads)
    sizes = {heat: run.measure(replace(body, heat=heat)) for heat in HEATS[: max(1, body.classes - 1)]}
    heat = min(sizes, key=lambda heat: (max(sizes[heat].depth, run.depth_limit), sizes[heat].luts))
    return _Head(sizes[heat].luts - network_luts, sizes[heat].depth - body.depth, heat)


def _trials(run: TrainingRun, folds: Folds, starts: Sequence[_Start]) -> list[LutTrial]:
    pool, plan, largest = run.pool, run.lut_plan, max(start.aim.luts for start in starts)

    def prepare(index: int, taught: bool, rng: np.random.Generator) -> LutLearner:
        teacher = run.teachers[index] if taught else None
        rules = next(start.rules for start in starts if start.route.taught == taught).somas[index]
        bodies = [start.bodies[index] for start in starts]
        return lut_learner(run, folds.fits[index], teacher, plan.invented(largest, final=False), rules, bodies, rng)

    needed = [
        (index, taught)
        for taught in sorted({start.route.taught for start in starts})
        for index in range(len(folds.fits))
    ]
    learners = {key: pool.start(prepare, *key, rng) for key, rng in zip(needed, pool.rngs(len(needed)), strict=True)}

    def learn(start: _Start, index: int, rng: np.random.Generator) -> tuple[Learned, np.ndarray]:
        learner = learners[index, start.route.taught]()
        learned = learner.improve(Learned(start.bodies[index]), start.aim, plan.trial(start.aim.luts, start.route), rng)
        return learned, folds.helds[index].answers(learned.body)

    results = [
        [pool.start(learn, start, index, rng) for index, rng in enumerate(pool.rngs(len(folds.fits)))]
        for start in starts
    ]
    trials = []
    for start, same_start in zip(starts, results, strict=True):
        by_fold, answers = zip(*(result() for result in same_start), strict=True)
        trials.append(LutTrial(start.rules, start.route, start.aim, by_fold, np.concatenate(answers)))
    return trials
