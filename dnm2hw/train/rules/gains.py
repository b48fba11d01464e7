"""Each row's gain: by how much the loss falls if a branch fires on it. Only here do the somas' dendrites differ."""

from typing import NamedTuple

import numpy as np

from dnm2hw.jit import kernel
from dnm2hw.train.bits import EVERY, ZERO, aligned, find, keep, pack, pick, total, unpack
from dnm2hw.train.rules.circuit import RuleArrays
from dnm2hw.train.rules.problem import Problem
from dnm2hw.train.rules.state import SearchState, right_from
from dnm2hw.train.softmax import merit
from dnm2hw.train.squared_error import expected_share

_GAINING, _LOSING = 1200, 2200  # about as many rows stand for all those that gain, and for all that lose


class Gains(NamedTuple):
    """The gains of one branch."""

    by_row: np.ndarray  # float32 (rows,)
    sampled: np.ndarray  # uint64 (words,): rows drawn in proportion to the size of their gain
    least: np.ndarray  # float32 (2,): the gain, and the loss, that a sampled row stands for if its own is smaller
    # In regression the gains hold the bias still. Once it follows, a branch that fires on some share of the rows
    # gains curvature * (share - centre) ** 2 more.
    bias_gain: np.ndarray  # float64 (2,): the curvature and the centre


def new_gains(problem: Problem) -> Gains:
    """Gains of zero."""
    rows = len(problem.labels)
    return Gains(aligned(rows, np.float32), aligned(rows // 64, np.uint64), np.zeros(2, np.float32), np.zeros(2))


@kernel
def weigh(
    problem: Problem, circuit: RuleArrays, state: SearchState, gains: Gains, branch: int, rng: np.random.Generator
) -> None:
    """Fill `gains` for a branch."""
    if len(problem.targets):
        _sum_gains(problem, state, gains, branch, circuit.weights[branch], rng)
    elif circuit.vote:
        unpack(state.fired[branch], state.flags)
        vote_gains(problem, state, circuit.labels[branch], circuit.weights[branch], gains.by_row)
    else:
        _priority_gains(problem, circuit, state, gains, branch)
    by_row, flags, gained, lost = gains.by_row, state.flags, ZERO, ZERO
    for row in range(len(by_row)):
        gained += max(by_row[row], ZERO)
        lost += max(-by_row[row], ZERO)
    gained, lost = gained / np.float32(_GAINING), lost / np.float32(_LOSING)
    noise = problem.noise[pick(rng, len(by_row)) :]
    for row in range(len(by_row)):
        flags[row] = (by_row[row] > gained * noise[row]) | (-by_row[row] > lost * noise[row])
    pack(flags, gains.sampled)
    gains.least[0], gains.least[1] = gained, lost


@kernel
def worth_of(problem: Problem, gains: Gains, region: np.ndarray, open_rows: np.ndarray) -> float:
    """The fall in loss, but for a constant, if a branch fires on the `region` and outside the `open_rows`."""
    worth = total(gains.by_row, region)
    curvature, centre = gains.bias_gain[0], gains.bias_gain[1]
    if curvature:
        share = 1 - total(problem.weights, open_rows) + total(problem.weights, region)
        return worth + curvature * (share - centre) ** 2
    return worth


@kernel
def _sum_gains(
    problem: Problem, state: SearchState, gains: Gains, branch: int, weight: int, rng: np.random.Generator
) -> None:
    residuals, by_row, flags, weights = state.residuals.by_row, gains.by_row, state.flags, problem.weights
    unpack(state.fired[branch], flags)
    allowance = 0.0 if state.dendrites[branch] else expected_share(rng)
    step, bias = np.float32(weight), np.float32(state.residuals.moments[0] - weight * allowance)
    slope = np.float32(2 * weight * state.residuals.unit)
    for row in range(len(by_row)):
        by_row[row] = weights[row] * slope * (residuals[row] - bias + step * (np.float32(flags[row]) - np.float32(0.5)))
    gains.bias_gain[0] = state.residuals.unit * weight * weight
    gains.bias_gain[1] = total(weights, state.fired[branch]) + allowance


@kernel
def _priority_gains(problem: Problem, circuit: RuleArrays, state: SearchState, gains: Gains, branch: int) -> None:
    place, label = find(circuit.order, branch, 0), circuit.labels[branch]
    matters, right = state.rows, state.other_rows
    matters[:] = EVERY
    for earlier in circuit.order[:place]:
        if state.dendrites[earlier]:
            keep(matters, state.fired[earlier], True)
    right_from(problem, circuit, state, place + 1, right)
    named = problem.members[label]
    for i in range(len(matters)):
        matters[i] &= right[i] ^ named[i]
    unpack(matters, state.flags)
    by_row, flags, labels, weights, wanted = gains.by_row, state.flags, problem.labels, problem.weights, np.int16(label)
    for row in range(len(by_row)):
        stake = weights[row] * np.float32(flags[row])
        by_row[row] = stake if labels[row] == wanted else -stake


@kernel
def vote_gains(problem: Problem, state: SearchState, label: int, weight: int, by_row: np.ndarray) -> None:
    """The gains of a weight that the flagged rows have already, and the others do not."""
    odds, true_odds, other_odds = state.odds[label], state.true_odds, state.other_odds
    merits, flags = state.merit, state.flags
    labels, weights, wanted = problem.labels, problem.weights, np.int16(label)
    logit, regularised = state.softmax.sharpness * weight, state.softmax.regularised
    on, off = np.float32(np.exp(logit) - 1), np.float32(np.exp(-logit) - 1)
    for row in range(len(odds)):
        change = odds[row] * (off if flags[row] else on)
        ours = np.float32(labels[row] == wanted) * change
        better = weights[row] * (
            merit(true_odds[row] + ours, other_odds[row] + change - ours, regularised) - merits[row]
        )
        by_row[row] = -better if flags[row] else better
