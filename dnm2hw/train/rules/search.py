"""The search: annealed moves, under a price for LUTs that steers the circuit to a target size."""

from dataclasses import dataclass

import numpy as np

from dnm2hw.jit import compiled, kernel
from dnm2hw.train.bits import copy
from dnm2hw.train.rules import chances
from dnm2hw.train.rules.branches import open_branch, reweigh
from dnm2hw.train.rules.circuit import FREE, RuleArrays, assemble, branches_of
from dnm2hw.train.rules.gains import Gains, new_gains, weigh
from dnm2hw.train.rules.grow import NONE, Draft, new_draft
from dnm2hw.train.rules.perturb import perturb
from dnm2hw.train.rules.problem import Problem
from dnm2hw.train.rules.regrow import any_dendrite, regrow
from dnm2hw.train.rules.state import SearchState, loss, luts, new_state, refire, resum, start
from dnm2hw.train.schedule import Schedule, steer, temperature
from dnm2hw.train.softmax import softmax_for


@dataclass(frozen=True)
class Candidate:
    """A circuit that a search starts from or ends with."""

    circuit: RuleArrays
    loss: float = 1.0
    luts: float = 0.0  # estimated
    price: float | None = None  # of a LUT, in loss, at which the circuit keeps its size


def anneal(
    problem: Problem, begin: Candidate, schedule: Schedule, rng: np.random.Generator, stop: np.ndarray
) -> Candidate:
    """The best circuit met within the target. Setting `stop[0]` ends the search early."""
    vote, biases = begin.circuit.vote, begin.circuit.biases
    circuit, best = (assemble(vote, branches_of(begin.circuit), biases, schedule.luts) for _ in range(2))
    best.branch[:] = FREE
    state = new_state(problem, circuit, softmax_for(schedule.luts, len(biases), regularised=schedule.regularised))
    price = begin.price or 0.03 / schedule.luts
    gains, draft = new_gains(problem), new_draft(problem, state.marginal_cost)
    return Candidate(best, *_search(problem, circuit, best, state, gains, draft, schedule, price, rng, stop))


@kernel
def _visit(
    problem: Problem,
    circuit: RuleArrays,
    state: SearchState,
    gains: Gains,
    draft: Draft,
    price: float,
    heat: float,
    rng: np.random.Generator,
) -> int:
    """Work on one branch, and give the steps that it took."""
    dendrite = any_dendrite(circuit, rng)
    opening = dendrite == NONE or rng.random() < chances.OPEN_BRANCH
    branch = open_branch(problem, circuit, state, rng) if opening else circuit.branch[dendrite]
    tries = 0 if branch == NONE else min(state.dendrites[branch] + 1, 5)
    if tries:
        weigh(problem, circuit, state, gains, branch, rng)
        changed = False
        for _ in range(tries):  # the gains stay true while only this branch changes
            changed |= regrow(problem, circuit, state, gains, draft, branch, price, heat, rng)
        if changed:
            refire(problem, circuit, state, branch)
        if circuit.vote and changed:
            loss(problem, circuit, state)
        reweighing = circuit.vote and rng.random() < chances.REWEIGH
        if reweighing and reweigh(problem, circuit, state, gains, branch, price, heat, rng):
            loss(problem, circuit, state)
    if not circuit.vote or rng.random() < chances.VOTE_PERTURB:
        perturb(problem, circuit, state, price, heat, rng)
    return 2 + tries


@kernel
def _remember(circuit: RuleArrays, best: RuleArrays) -> None:
    for dendrite in range(len(circuit.literals)):
        copy(circuit.literals[dendrite], best.literals[dendrite])
    copy(circuit.labels, best.labels)
    copy(circuit.weights, best.weights)
    copy(circuit.sizes, best.sizes)
    copy(circuit.branch, best.branch)
    copy(circuit.biases, best.biases)
    copy(circuit.order, best.order)


@compiled(fastmath=True, error_model="numpy", _nrt=False)
def _search(
    problem: Problem,
    circuit: RuleArrays,
    best: RuleArrays,
    state: SearchState,
    gains: Gains,
    draft: Draft,
    schedule: Schedule,
    price: float,
    rng: np.random.Generator,
    stop: np.ndarray,
) -> tuple[float, float, float]:
    """Leave the best circuit in `best`, and give its loss, its LUTs and the last price."""
    start(problem, circuit, state)
    visit, step = 0, 0
    least_energy, best_loss, best_luts = 1e30, 1.0, 0.0
    pace = min(0.15, 250 / schedule.steps)
    # A start that is too large gets more steps, in which to shrink.
    while step <= schedule.steps * (1 if least_energy < 1e29 else 50) and not stop[0]:
        if visit % 32 == 0 and len(state.odds):
            resum(problem, state)
        size = luts(problem, circuit, state)
        if visit % 4 == 0:
            now = loss(problem, circuit, state)
            if size <= schedule.luts and now + schedule.least_price * size < least_energy:
                least_energy, best_loss, best_luts = now + schedule.least_price * size, now, size
                _remember(circuit, best)
        price, asked = steer(schedule, size, price, pace)
        step += _visit(problem, circuit, state, gains, draft, asked, asked * temperature(schedule, step), rng)
        visit += 1
    return best_loss, best_luts, price
