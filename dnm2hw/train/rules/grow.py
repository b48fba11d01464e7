"""Growing one dendrite greedily, to cover rows that gain and avoid rows that lose."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from dnm2hw.jit import kernel
from dnm2hw.model.row_major import prefetch
from dnm2hw.train.bits import ONE, ZERO, aligned, copy, keep, pick, total
from dnm2hw.train.rules import chances
from dnm2hw.train.rules.circuit import MOST_SYNAPSES
from dnm2hw.train.rules.gains import Gains
from dnm2hw.train.rules.problem import Problem
from dnm2hw.train.rules.views import BINS

NONE = -1
_SCANNED_ROWS = 250
_LEAST_WINDOW = 32


class Draft(NamedTuple):
    """A dendrite in the making."""

    literals: np.ndarray  # int64 (MOST_SYNAPSES,)
    open: np.ndarray  # uint64 (words,): the rows that the rest of its branch leaves to it
    region: np.ndarray  # uint64 (words,): those of them that it covers
    marginal_cost: np.ndarray  # float32 (comparators,): the very array of the search's state
    # Scratch
    rows: np.ndarray  # uint64 (words,)
    picked: np.ndarray  # uint32 (_SCANNED_ROWS + 64,): the indices of sampled rows
    stakes: np.ndarray  # float32, the same shape: the gain that each stands for
    histograms: np.ndarray  # float32 (window * BINS,): of the stakes, in a window of neighbouring views


def new_draft(problem: Problem, marginal_cost: np.ndarray) -> Draft:
    """An empty draft."""
    views, words = problem.bins.shape[1], problem.holds.shape[1]
    window = min(views, int(np.clip(views // 8, _LEAST_WINDOW, 4 * _LEAST_WINDOW)))
    return Draft(
        literals=np.zeros(MOST_SYNAPSES, np.int64),
        open=aligned(words, np.uint64),
        region=aligned(words, np.uint64),
        marginal_cost=marginal_cost,
        rows=aligned(words, np.uint64),
        picked=np.zeros(_SCANNED_ROWS + 64, np.uint32),
        stakes=np.zeros(_SCANNED_ROWS + 64, np.float32),
        histograms=aligned(window * BINS, np.float32),
    )


@kernel
def grow(problem: Problem, gains: Gains, draft: Draft, size: int, price: float, rng: np.random.Generator) -> int:
    """Grow the draft from its first `size` literals, and give its new size. Samples propose; exact sums decide."""
    literals = draft.literals
    _narrow(problem, draft, size, NONE)

    # While losses outweigh gains they are damped, or the first test would cover almost nothing.
    anchor = _gaining_row(gains, draft, rng) if rng.random() < chances.ANCHOR_ROW else NONE
    balance = 0.5 + rng.random()
    tries = 1 if len(draft.histograms) == problem.bins.shape[1] * BINS else 2
    while size < MOST_SYNAPSES and tries:
        near = literals[pick(rng, size)] if size and rng.random() < chances.GROW_NEARBY else NONE
        literal, damped = _scan(problem, gains, draft, price, balance, anchor, near, rng)
        if literal == NONE:
            tries -= 1
            continue
        size = _append(problem, draft, size, literal)
        if not damped and rng.random() < chances.STOP_GROWING:
            break

    # At the true gains: keep, replace or drop each literal, then add any that pay.
    index = 0
    while index <= size and index < MOST_SYNAPSES:
        _narrow(problem, draft, size, index)
        literal = literals[index] if index < size else NONE
        worth = _worth(problem, gains, draft, literal, price)
        if literal == NONE or rng.random() < chances.CHALLENGE_LITERAL:
            near = literal if rng.random() < chances.RIVAL_NEARBY else NONE
            rival, _ = _scan(problem, gains, draft, price, 0.0, np.int64(NONE), near, rng)
            rival_worth = _worth(problem, gains, draft, rival, price) if rival != literal else worth
            if rival != NONE and rival_worth > worth:
                literals[index], worth = rival, rival_worth
        if worth > 0:
            index += 1
            size = max(size, index)
        elif index < size:
            size -= 1
            copy(literals[index + 1 : size + 1], literals[index:size])
        else:
            break
    _narrow(problem, draft, size, NONE)
    return size


@kernel
def _narrow(problem: Problem, draft: Draft, size: int, ignored: int) -> None:
    copy(draft.open, draft.region)
    for index, literal in enumerate(draft.literals[:size]):
        if index != ignored:
            keep(draft.region, problem.holds[literal >> 1], literal & 1 == 1)


@kernel
def _append(problem: Problem, draft: Draft, size: int, literal: int) -> int:
    draft.literals[size] = literal
    keep(draft.region, problem.holds[literal >> 1], literal & 1 == 1)
    return size + 1


@kernel
def _worth(problem: Problem, gains: Gains, draft: Draft, literal: int, price: float) -> float:
    """The loss that a literal shuts out of the region, less its price."""
    if literal == NONE:
        return 0.0
    copy(draft.region, draft.rows)
    keep(draft.rows, problem.holds[literal >> 1], literal & 1 == 0)
    return -total(gains.by_row, draft.rows) - price * draft.marginal_cost[literal >> 1]


@kernel
def _sample(gains: Gains, draft: Draft, most: int, rng: np.random.Generator) -> tuple[int, float]:
    """Pick sampled rows of the region. Give their number, and the share of all rows that was searched for them."""
    words = len(draft.region)
    word, searched, count = pick(rng, words), 0, 0
    while searched < words and count < most:
        rows = draft.region[word] & gains.sampled[word]
        while rows:
            draft.picked[count] = np.uint64(64 * word) + trailing_zeros(rows)
            rows &= rows - np.uint64(1)
            count += 1
        searched += 1
        word = word + 1 if word + 1 < words else 0
    return count, searched / words


@kernel
def _gaining_row(gains: Gains, draft: Draft, rng: np.random.Generator) -> int:
    count, _ = _sample(gains, draft, np.int64(40), rng)
    first = pick(rng, count)
    for index in range(count):
        row = draft.picked[(first + index) % count]
        if gains.by_row[row] > 0:
            return row
    return NONE


@kernel
def _scan(
    problem: Problem,
    gains: Gains,
    draft: Draft,
    price: float,
    balance: float,
    anchor: int,
    near: int,
    rng: np.random.Generator,
) -> tuple[int, bool]:
    """The best literal for the region, or NONE, and whether losses were damped to `balance` to find it.

    It holds for the `anchor` row, and comes from a window of views around the literal `near`. Either may be NONE.
    """
    count, share = _sample(gains, draft, np.int64(_SCANNED_ROWS), rng)
    picked, stakes, gained, lost = draft.picked, draft.stakes, ZERO, ZERO
    for index in range(count):
        gain = gains.by_row[picked[index]]
        stakes[index] = max(gain, gains.least[0]) if gain > 0 else min(gain, -gains.least[1])
        gained += max(stakes[index], ZERO)
        lost += max(-stakes[index], ZERO)
    if gained == 0 or lost == 0:
        return NONE, False
    damping = np.float32(gained / (lost * balance)) if lost * balance > gained else ONE
    whole = gained - lost * damping
    unit = np.float32(price * share * (0.5 if damping < 1 else 1))

    views, histograms = problem.bins.shape[1], draft.histograms
    window = len(histograms) // BINS
    centre = problem.owner[near >> 1] if near != NONE else pick(rng, views + window // 2) - window // 4
    left = min(max(centre - window // 2, 0), views - window)
    histograms[:] = 0
    for index in range(count):
        ahead = np.intp(problem.bins[picked[min(index + 6, count - 1)]].ctypes.data) + left
        for offset in (0, window // 2, window - 1):  # the rows of a large table lie far apart
            prefetch(ahead + offset)
        bins = problem.bins[picked[index], left : left + window]
        stake = stakes[index] if stakes[index] > 0 else stakes[index] * damping
        for view in range(window):
            histograms[np.uint64(view * BINS) + bins[view]] += stake

    best, best_literal = ZERO, NONE
    for view in range(left, left + window):
        first, histogram, below = problem.first[view], histograms[(view - left) * BINS :], ZERO
        marginal_cost = draft.marginal_cost[first : problem.first[view + 1]]
        for edge in range(len(marginal_cost)):
            below += histogram[edge]
            plain, inverted = -below - unit * marginal_cost[edge], below - whole - unit * marginal_cost[edge]
            if max(plain, inverted) > best:
                if plain > best and (anchor == NONE or problem.bins[anchor, view] > edge):
                    best, best_literal = plain, 2 * (first + edge)
                if inverted > best and (anchor == NONE or problem.bins[anchor, view] <= edge):
                    best, best_literal = inverted, 2 * (first + edge) + 1
    return best_literal, bool(damping < 1)
