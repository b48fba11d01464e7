"""The main move: take a dendrite out of a branch, grow another in its place, and keep the better or neither."""

import numpy as np

from dnm2hw.jit import kernel
from dnm2hw.train.bits import copy, find, keep, pick
from dnm2hw.train.rules import chances
from dnm2hw.train.rules.circuit import FREE, MOST_SYNAPSES, RuleArrays
from dnm2hw.train.rules.gains import Gains, worth_of
from dnm2hw.train.rules.grow import NONE, Draft, grow
from dnm2hw.train.rules.problem import Problem
from dnm2hw.train.rules.state import SearchState, count_uses, cover, luts, silent


@kernel
def any_dendrite(circuit: RuleArrays, rng: np.random.Generator) -> int:
    """A random live dendrite, or NONE if none turns up."""
    for _ in range(50):
        dendrite = pick(rng, len(circuit.branch))
        if circuit.branch[dendrite] != FREE:
            return dendrite
    return NONE


@kernel
def regrow(
    problem: Problem,
    circuit: RuleArrays,
    state: SearchState,
    gains: Gains,
    draft: Draft,
    branch: int,
    price: float,
    heat: float,
    rng: np.random.Generator,
) -> bool:
    """Whether the branch changed. `gains` are the branch's, and the caller refires it."""
    replacing = state.dendrites[branch] > 0 and rng.random() < chances.REPLACE_DENDRITE
    wanted, skip = (branch, pick(rng, state.dendrites[branch])) if replacing else (FREE, 0)
    dendrite = find(circuit.branch, wanted, skip)
    if dendrite == NONE:
        return False
    silent(circuit, state, branch, dendrite, draft.open)

    old_worth = -1e30
    if replacing:
        copy(draft.open, draft.region)
        keep(draft.region, state.covers[dendrite], False)
        old_worth = _net_worth(problem, circuit, state, gains, draft, price) + heat * _gumbel(rng)
        count_uses(problem, circuit, state, dendrite, -1)
        circuit.branch[dendrite] = FREE
    worth_without = -price * luts(problem, circuit, state) + heat * _gumbel(rng)
    if len(problem.targets):
        draft.region[:] = 0
        worth_without += worth_of(problem, gains, draft.region, draft.open)

    parent = dendrite
    if not replacing:
        parent = any_dendrite(circuit, rng) if rng.random() < chances.COPY_DENDRITE else NONE
    size = grow(problem, gains, draft, _inherit(circuit, draft, parent, rng), price, rng)
    old_size = _exchange(circuit, draft, dendrite, size)
    circuit.branch[dendrite] = branch
    count_uses(problem, circuit, state, dendrite, 1)
    new_worth = _net_worth(problem, circuit, state, gains, draft, price) + heat * _gumbel(rng)
    if size and new_worth > max(old_worth, worth_without):
        cover(problem, circuit, dendrite, state.covers[dendrite])
        return True

    count_uses(problem, circuit, state, dendrite, -1)
    _exchange(circuit, draft, dendrite, old_size)
    if old_worth > worth_without:
        count_uses(problem, circuit, state, dendrite, 1)
        return False
    circuit.branch[dendrite] = FREE
    return replacing


@kernel
def _net_worth(
    problem: Problem, circuit: RuleArrays, state: SearchState, gains: Gains, draft: Draft, price: float
) -> float:
    """Of the circuit as it stands, in which the dendrite at work covers the draft's region."""
    return worth_of(problem, gains, draft.region, draft.open) - price * luts(problem, circuit, state)


@kernel
def _gumbel(rng: np.random.Generator) -> float:
    """Noise under which each of several choices comes out best with its Boltzmann probability."""
    return -np.log(-np.log(1e-9 + rng.random() * (1 - 2e-9)))


@kernel
def _inherit(circuit: RuleArrays, draft: Draft, parent: int, rng: np.random.Generator) -> int:
    """Start the draft from some of a dendrite's literals, shuffled. Give their number."""
    size, share = 0, 1.2 * rng.random()
    if parent != NONE:
        for literal in circuit.literals[parent, : circuit.sizes[parent]]:
            if rng.random() < share:
                place = pick(rng, size + 1)
                draft.literals[size] = draft.literals[place]
                draft.literals[place] = literal
                size += 1
    return size


@kernel
def _exchange(circuit: RuleArrays, draft: Draft, dendrite: int, size: int) -> int:
    """Swap a dendrite with a draft of `size` literals. Give the draft's new size."""
    literals = circuit.literals[dendrite]
    for index in range(MOST_SYNAPSES):
        literals[index], draft.literals[index] = draft.literals[index], literals[index]
    size, circuit.sizes[dendrite] = circuit.sizes[dendrite], size
    return size
