"""The moves that only a vote has: opening a ballot, and changing a weight or a bias."""

import numpy as np

from dnm2hw.jit import kernel
from dnm2hw.train.bits import EVERY, find, pick, total
from dnm2hw.train.luts import chances
from dnm2hw.train.luts.network import FREE, LOW, LutArrays
from dnm2hw.train.luts.problem import LutProblem
from dnm2hw.train.luts.simulation import Simulation
from dnm2hw.train.luts.sum_head import Sums, add_tap
from dnm2hw.train.luts.vectors import add_where
from dnm2hw.train.luts.vote_head import BLOCK, Votes, improvement, shift_odds, vote_loss
from dnm2hw.train.softmax import ballot_for
from dnm2hw.train.squared_error import better_weight, opening_weight, squared_error


@kernel
def open_ballot(
    problem: LutProblem, network: LutArrays, simulation: Simulation, votes: Votes, sums: Sums, rng: np.random.Generator
) -> int:
    """Give an unused tap a class and a weight that would help some badly served row. Return it, or FREE."""
    tap = find(network.taps, LOW, 0)
    if tap == FREE:
        return FREE
    if len(problem.targets):
        if network.inverted[tap]:  # it always fires
            add_tap(network, simulation, sums, tap, -network.weights[tap])
            squared_error(sums.residuals, problem.weights, network.biases)
        network.weights[tap], network.inverted[tap] = opening_weight(sums.residuals, rng), False
        return tap
    if network.inverted[tap]:
        network.biases[network.labels[tap]] += network.weights[tap]
        network.inverted[tap] = False
    row = _needy_row(problem, votes, rng)
    label, weight = ballot_for(problem.labels[row], votes.logits[:, row], votes.softmax, rng)
    network.labels[tap], network.weights[tap] = label, weight
    return tap


@kernel
def _needy_row(problem: LutProblem, votes: Votes, rng: np.random.Generator) -> int:
    """Of a few rows drawn at random, one that lacks much merit."""
    neediest, most = 0, -1.0
    for _ in range(30):
        row = pick(rng, len(problem.labels))
        need = problem.weights[row] * (1.001 - votes.merits[row]) * rng.random()
        if need > most:
            neediest, most = row, need
    return neediest


@kernel
def reweigh(
    problem: LutProblem,
    network: LutArrays,
    simulation: Simulation,
    votes: Votes,
    slack: float,
    rng: np.random.Generator,
) -> None:
    """Try to double or halve a ballot's weight, with the bias that keeps one of its two sides, or to step a bias."""
    tap = _any_ballot(network, rng)
    label, weight = network.labels[tap], network.weights[tap]
    if network.taps[tap] == LOW or rng.random() < chances.STEP_BIAS:
        change, bias = 0, 2 * pick(rng, 2) - 1
    else:
        doubling = abs(weight) == 1 or (
            2 * abs(weight) <= votes.softmax.most_weight and rng.random() < chances.DOUBLE_WEIGHT
        )
        change = weight if doubling else -weight // 2
        bias = -pick(rng, abs(change) + 1) * np.sign(change)
    values, invert = simulation.values[network.taps[tap]], EVERY if network.inverted[tap] else np.uint64(0)
    better = 0.0
    for start in range(0, len(problem.labels), BLOCK):
        votes.shifts[:] = 0
        _shift(
            votes.shifts, values[start // 64 : (start + BLOCK) // 64], invert, votes.point * change, votes.point * bias
        )
        shift_odds(problem, votes, label, start, np.bool_(True))
        better += improvement(problem, votes, start)
    if better > -slack:
        network.weights[tap] += change
        network.biases[label] += bias
        _shift(votes.logits[label], values, invert, votes.point * change, votes.point * bias)
        vote_loss(problem, votes)


@kernel
def _shift(logits: np.ndarray, values: np.ndarray, invert: np.uint64, where_cast: int, everywhere: int) -> None:
    """Add one amount to the `logits` of the rows on which a ballot is cast, and another to all."""
    for i in range(len(values)):
        add_where(logits, 64 * i, values[i] ^ invert, np.int16(where_cast))
        add_where(logits, 64 * i, EVERY, np.int16(everywhere))


@kernel
def reweigh_term(
    problem: LutProblem, network: LutArrays, simulation: Simulation, sums: Sums, slack: float, rng: np.random.Generator
) -> None:
    """The same in regression, where the bias follows by itself."""
    tap, weighted, residuals, weights = _any_ballot(network, rng), sums.stakes, sums.residuals.by_row, problem.weights
    if network.taps[tap] == LOW:
        return
    for row in range(len(weighted)):
        weighted[row] = weights[row] * residuals[row]
    high, sign = simulation.values[network.taps[tap]], -1 if network.inverted[tap] else 1
    explained, share = total(weighted, high), total(weights, high)
    change, gain = better_weight(sums.residuals, sign * network.weights[tap], explained, share)
    if gain > -slack:
        network.weights[tap] += sign * change
        add_tap(network, simulation, sums, tap, sign * change)
        squared_error(sums.residuals, weights, network.biases)


@kernel
def _any_ballot(network: LutArrays, rng: np.random.Generator) -> int:
    """A random tap that is in use, if one turns up."""
    tap = pick(rng, len(network.taps))
    for _ in range(20):
        if network.taps[tap] == LOW:
            tap = pick(rng, len(network.taps))
    return tap
