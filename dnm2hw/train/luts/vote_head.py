"""The loss of a network whose taps are ballots: a root of the right class's probability under a softmax."""

from typing import NamedTuple

import numpy as np

from dnm2hw.jit import kernel
from dnm2hw.train.bits import EVERY, ONE, ZERO, aligned, pack, pick
from dnm2hw.train.luts.gains import GainList
from dnm2hw.train.luts.network import LutArrays
from dnm2hw.train.luts.problem import LutProblem
from dnm2hw.train.luts.simulation import Simulation
from dnm2hw.train.luts.vectors import add_where
from dnm2hw.train.softmax import Softmax, merit

_OCTAVE = 256  # steps of a logit that double the odds
_NEGLIGIBLE = 0.02  # of what one point of score could gain on a row of average weight


class Votes(NamedTuple):
    """All by row, but for the first four."""

    softmax: Softmax
    point: int  # the logit of one point of score
    handicap: int  # of the right class's logit
    negligible: float  # a smaller gain is rounded at random, to this or to none
    logits: np.ndarray  # int16 (classes, rows)
    right: np.ndarray  # float32: the odds of the row's class
    rivals: np.ndarray  # float32: the sum of the others' odds
    merits: np.ndarray  # float32
    # Scratch
    shifts: np.ndarray  # int16: of one class's logits
    new_right: np.ndarray  # float32
    new_rivals: np.ndarray  # float32
    stakes: np.ndarray  # float32
    flags: np.ndarray  # uint8


def new_votes(problem: LutProblem, softmax: Softmax, rows: int) -> Votes:
    """For so many `rows`, which are none where the taps are the label's bits."""
    negligible = _NEGLIGIBLE * softmax.sharpness / max(rows, 1)
    point, handicap = (round(logit * _OCTAVE / np.log(2)) for logit in (softmax.sharpness, softmax.margin))
    right, rivals, merits, new_right, new_rivals, stakes = (aligned(rows, np.float32) for _ in range(6))
    logits, shifts = aligned((problem.classes, rows), np.int16), aligned(rows, np.int16)
    return Votes(
        softmax,
        point,
        handicap,
        negligible,
        logits,
        right,
        rivals,
        merits,
        shifts,
        new_right,
        new_rivals,
        stakes,
        aligned(rows, np.uint8),
    )


@kernel
def _odds(logit: int) -> np.float32:
    """About 2 ** (logit / _OCTAVE), from writing the logit into a float's exponent."""
    bounded = np.int32(min(max(np.int32(logit), np.int32(-100 * _OCTAVE)), np.int32(100 * _OCTAVE)))
    return np.int32((bounded + 127 * _OCTAVE) << 15).view(np.float32)


@kernel
def count_votes(problem: LutProblem, network: LutArrays, simulation: Simulation, votes: Votes) -> None:
    """Fill the logits afresh."""
    for label in range(problem.classes):
        logits, bias, labels = votes.logits[label], votes.point * network.biases[label], problem.labels
        for row in range(len(logits)):
            logits[row] = bias - votes.handicap * (labels[row] == label)
    for tap in range(len(network.taps)):
        values, invert = simulation.values[network.taps[tap]], EVERY if network.inverted[tap] else np.uint64(0)
        logits, amount = votes.logits[network.labels[tap]], np.int16(votes.point * network.weights[tap])
        for i in range(len(values)):
            add_where(logits, 64 * i, values[i] ^ invert, amount)


@kernel
def vote_loss(problem: LutProblem, votes: Votes) -> float:
    """The merit that is lacking. The odds are summed afresh, which sheds the running sums' rounding errors."""
    right, rivals, labels = votes.right, votes.rivals, problem.labels
    right[:], rivals[:] = 0, 0
    for label in range(problem.classes):
        logits, wanted = votes.logits[label], np.int16(label)
        for row in range(len(logits)):
            odds = _odds(logits[row])
            ours = np.float32(labels[row] == wanted) * odds
            right[row] += ours
            rivals[row] += odds - ours
    return update_merits(problem, votes)


@kernel
def update_merits(problem: LutProblem, votes: Votes) -> float:
    """Return the loss."""
    lacking, right, rivals, merits, weights = ZERO, votes.right, votes.rivals, votes.merits, problem.weights
    for row in range(len(right)):
        merits[row] = merit(right[row], rivals[row], votes.softmax.regularised)
        lacking += weights[row] * (ONE - merits[row])
    return float(lacking)


@kernel
def _flip_shifts(network: LutArrays, simulation: Simulation, votes: Votes, label: int) -> bool:
    """Fill `shifts` with what the flip does to a class's logits on the changed rows. Return whether it reaches them."""
    reached, shifts, changed = False, votes.shifts, simulation.changed
    for tap in range(len(network.taps)):
        signal = network.taps[tap]
        if network.labels[tap] == label and simulation.flipped[signal] != signal:
            if not reached:
                reached, shifts[:] = True, 0
            old, new = simulation.values[signal], simulation.values[simulation.flipped[signal]]
            amount = votes.point * network.weights[tap] * (-1 if network.inverted[tap] else 1)
            for i in range(len(old)):
                add_where(shifts, 64 * i, new[i] & ~old[i] & changed[i], np.int16(amount))
                add_where(shifts, 64 * i, old[i] & ~new[i] & changed[i], np.int16(-amount))
    return reached


@kernel
def shift_odds(problem: LutProblem, votes: Votes, label: int, first: bool) -> None:
    """Add what `shifts` do to a class's odds to the new odds. The `first` class to be shifted starts from the old."""
    logits, shifts, labels, wanted = votes.logits[label], votes.shifts, problem.labels, np.int16(label)
    new_right, new_rivals = votes.new_right, votes.new_rivals
    if first:
        right, rivals = votes.right, votes.rivals
        for row in range(len(logits)):
            change = _odds(logits[row] + shifts[row]) - _odds(logits[row])
            ours = np.float32(labels[row] == wanted) * change
            new_right[row], new_rivals[row] = right[row] + ours, rivals[row] + (change - ours)
    else:
        for row in range(len(logits)):
            change = _odds(logits[row] + shifts[row]) - _odds(logits[row])
            ours = np.float32(labels[row] == wanted) * change
            new_right[row] += ours
            new_rivals[row] += change - ours


@kernel
def apply_shifts(problem: LutProblem, votes: Votes, label: int) -> None:
    """Add `shifts` to a class's logits for good. The merits must then be updated."""
    logits, shifts, labels, wanted = votes.logits[label], votes.shifts, problem.labels, np.int16(label)
    right, rivals = votes.right, votes.rivals
    for row in range(len(logits)):
        old = logits[row]
        logits[row] = new = old + shifts[row]
        change = _odds(new) - _odds(old)
        ours = np.float32(labels[row] == wanted) * change
        right[row] += ours
        rivals[row] += change - ours


@kernel
def improvement(problem: LutProblem, votes: Votes) -> float:
    """By how much the new odds lower the loss. Each row's part goes into `stakes`."""
    right, rivals, merits, stakes, weights = (
        votes.new_right,
        votes.new_rivals,
        votes.merits,
        votes.stakes,
        problem.weights,
    )
    better = ZERO
    for row in range(len(stakes)):
        stakes[row] = weights[row] * (merit(right[row], rivals[row], votes.softmax.regularised) - merits[row])
        better += stakes[row]
    return float(better)


@kernel
def vote_gains(
    problem: LutProblem,
    network: LutArrays,
    simulation: Simulation,
    votes: Votes,
    gains: GainList,
    site: int,
    rng: np.random.Generator,
) -> None:
    """Mark the rows whose merit the flip of `site` changes. The size of each one's gain goes into `stakes`."""
    simulation.changed[:] = EVERY
    first = True
    for label in range(problem.classes):
        if _flip_shifts(network, simulation, votes, label):
            shift_odds(problem, votes, label, first)
            first = False
    improvement(problem, votes)
    stakes, flags, least, now = votes.stakes, votes.flags, np.float32(votes.negligible), simulation.values[site]
    for row in range(len(stakes)):
        flags[row] = stakes[row] > 0
    pack(flags, gains.rises)
    noise = problem.noise[pick(rng, len(stakes)) :]
    for row in range(len(stakes)):
        stake = abs(stakes[row])
        flags[row], stakes[row] = stake > least * noise[row], max(stake, least)
    pack(flags, gains.matters)
    for i in range(len(now)):
        gains.rises[i] ^= now[i]


@kernel
def follow_change(problem: LutProblem, network: LutArrays, simulation: Simulation, votes: Votes) -> None:
    """Bring the votes up to date with the flip, on the changed rows."""
    for label in range(problem.classes):
        if _flip_shifts(network, simulation, votes, label):
            apply_shifts(problem, votes, label)
    update_merits(problem, votes)
