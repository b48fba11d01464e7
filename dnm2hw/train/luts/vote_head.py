"""The loss of a network whose taps are ballots: a root of the right class's probability under a softmax."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from dnm2hw.jit import kernel
from dnm2hw.train.bits import EVERY, ONE, ZERO, aligned, copy, pick
from dnm2hw.train.luts.gains import GainList
from dnm2hw.train.luts.network import LutArrays
from dnm2hw.train.luts.problem import LutProblem
from dnm2hw.train.luts.simulation import Simulation
from dnm2hw.train.luts.vectors import add_where, negative
from dnm2hw.train.softmax import Softmax, merit

_OCTAVE = 256  # steps of a logit that double the odds
_NEGLIGIBLE = 0.02  # of what one point of score could gain on a row of average weight
BLOCK = 1024  # rows that pass through all steps together, so that the scratch stays in the nearest cache


class Votes(NamedTuple):
    """What the ballots add up to on each row."""

    softmax: Softmax
    point: int  # the logit of one point of score
    handicap: int  # of the right class's logit
    negligible: float  # a smaller gain is rounded at random, to this or to none
    logits: np.ndarray  # int16 (classes, rows)
    right: np.ndarray  # float32 (rows,): the odds of the row's class
    rivals: np.ndarray  # float32 (rows,): the sum of the others' odds
    merits: np.ndarray  # float32 (rows,)
    # Scratch
    stakes: np.ndarray  # float32 (rows,)
    reached: np.ndarray  # int64 (taps,): the ballots that the flip reaches, sorted by class
    shifts: np.ndarray  # int16 (BLOCK,): of one class's logits
    new_right: np.ndarray  # float32 (BLOCK,)
    new_rivals: np.ndarray  # float32 (BLOCK,)


def new_votes(problem: LutProblem, network: LutArrays, softmax: Softmax, rows: int) -> Votes:
    """For so many `rows`, which are none where the taps are the label's bits."""
    negligible = _NEGLIGIBLE * softmax.sharpness / max(rows, 1)
    point, handicap = (round(logit * _OCTAVE / np.log(2)) for logit in (softmax.sharpness, softmax.margin))
    return Votes(
        softmax=softmax,
        point=point,
        handicap=handicap,
        negligible=negligible,
        logits=aligned((problem.classes, rows), np.int16),
        right=aligned(rows, np.float32),
        rivals=aligned(rows, np.float32),
        merits=aligned(rows, np.float32),
        stakes=aligned(rows, np.float32),
        reached=np.zeros(len(network.taps), np.int64),
        shifts=aligned(BLOCK, np.int16),
        new_right=aligned(BLOCK, np.float32),
        new_rivals=aligned(BLOCK, np.float32),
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
    lacking, merits, weights = ZERO, votes.merits, problem.weights
    for row in range(len(right)):
        merits[row] = merit(right[row], rivals[row], votes.softmax.regularised)
        lacking += weights[row] * (ONE - merits[row])
    return float(lacking)


@kernel
def shift_odds(problem: LutProblem, votes: Votes, label: int, start: int, first: bool) -> None:
    """Add what `shifts` do to a class's odds to the new odds of the block at `start`.

    The `first` class to be shifted starts from the old odds.
    """
    logits, labels, wanted = votes.logits[label][start : start + BLOCK], problem.labels[start:], np.int16(label)
    shifts, new_right, new_rivals = votes.shifts, votes.new_right, votes.new_rivals
    if first:
        copy(votes.right[start : start + BLOCK], new_right)
        copy(votes.rivals[start : start + BLOCK], new_rivals)
    for row in range(len(logits)):
        change = _odds(logits[row] + shifts[row]) - _odds(logits[row])
        ours = np.float32(labels[row] == wanted) * change
        new_right[row] += ours
        new_rivals[row] += change - ours


@kernel
def improvement(problem: LutProblem, votes: Votes, start: int) -> float:
    """By how much the new odds of the block at `start` lower the loss. Each row's part goes into `stakes`."""
    stakes, merits, weights = votes.stakes[start : start + BLOCK], votes.merits[start:], problem.weights[start:]
    right, rivals, better = votes.new_right, votes.new_rivals, ZERO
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
    reached = votes.reached[: _list_reached(network, simulation, votes)]
    shifts, rows = votes.shifts, len(votes.stakes)
    noise = problem.noise[pick(rng, rows) :]
    for start in range(0, rows, BLOCK):
        shifts[:], first = 0, True
        for index, tap in enumerate(reached):
            signal, label, amount = network.taps[tap], network.labels[tap], _amount(network, votes, tap)
            old = simulation.values[signal][start // 64 : (start + BLOCK) // 64]
            new = simulation.values[simulation.flipped[signal]][start // 64 :]
            for i in range(len(old)):
                add_where(shifts, 64 * i, new[i], np.int16(amount))
                add_where(shifts, 64 * i, old[i], np.int16(-amount))
            if index + 1 == len(reached) or network.labels[reached[index + 1]] != label:
                shift_odds(problem, votes, label, start, first)
                shifts[:], first = 0, False
        improvement(problem, votes, start)
        _mark(votes, gains, simulation.values[site], noise, start)


@kernel
def _mark(votes: Votes, gains: GainList, now: np.ndarray, noise: np.ndarray, start: int) -> None:
    """Split the stakes of the block at `start` into signs and sizes, and round the negligible ones."""
    stakes, least, word = votes.stakes[start : start + BLOCK], np.float32(votes.negligible), start // 64
    chances, shortfalls = noise[start:], votes.new_right
    for i in range(len(stakes) // 64):
        gains.rises[word + i] = ~negative(stakes, 64 * i) ^ now[word + i]
    for row in range(len(stakes)):
        stake = abs(stakes[row])
        shortfalls[row], stakes[row] = least * chances[row] - stake, max(stake, least)
    for i in range(len(stakes) // 64):
        gains.matters[word + i] = negative(shortfalls, 64 * i)


@kernel
def _list_reached(network: LutArrays, simulation: Simulation, votes: Votes) -> int:
    """Fill `reached`, and return the number of those ballots."""
    reached, count = votes.reached, 0
    for tap, signal in enumerate(network.taps):
        if simulation.flipped[signal] != signal:
            place = count
            while place and network.labels[reached[place - 1]] > network.labels[tap]:
                reached[place] = reached[place - 1]
                place -= 1
            reached[place] = tap
            count += 1
    return count


@kernel
def _amount(network: LutArrays, votes: Votes, tap: int) -> int:
    """By how much a ballot's logit rises if its signal goes from 0 to 1."""
    return votes.point * network.weights[tap] * (-1 if network.inverted[tap] else 1)


@kernel
def follow_change(problem: LutProblem, network: LutArrays, simulation: Simulation, votes: Votes) -> None:
    """Bring the votes up to date with the flip, on the changed rows. Those are few, so they are taken one by one."""
    right, rivals, merits, labels = votes.right, votes.rivals, votes.merits, problem.labels
    for tap in votes.reached[: _list_reached(network, simulation, votes)]:
        signal, label, amount = network.taps[tap], network.labels[tap], _amount(network, votes, tap)
        old, new, logits = simulation.values[signal], simulation.values[simulation.flipped[signal]], votes.logits[label]
        for word in range(len(old)):
            moved = (old[word] ^ new[word]) & simulation.changed[word]
            while moved:
                bit = trailing_zeros(moved)
                moved &= moved - np.uint64(1)
                row = np.uint64(64 * word) + bit
                before = logits[row]
                logits[row] = after = before + amount * (2 * np.int64(new[word] >> bit & np.uint64(1)) - 1)
                change = _odds(after) - _odds(before)
                ours = np.float32(labels[row] == label) * change
                right[row] += ours
                rivals[row] += change - ours
                merits[row] = merit(right[row], rivals[row], votes.softmax.regularised)
