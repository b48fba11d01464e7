"""The loss of a network whose taps add up to a number: its squared error."""

from typing import NamedTuple

import numpy as np

from dnm2hw.jit import kernel
from dnm2hw.train.bits import EVERY, aligned, pack, total
from dnm2hw.train.luts.gains import GainList
from dnm2hw.train.luts.network import LutArrays
from dnm2hw.train.luts.problem import LutProblem
from dnm2hw.train.luts.simulation import Simulation
from dnm2hw.train.luts.vectors import add_where
from dnm2hw.train.squared_error import Residuals, expected_share, new_residuals, squared_error


class Sums(NamedTuple):
    """All by row. Where there are classes, there are no rows."""

    residuals: Residuals
    # Scratch
    shifts: np.ndarray  # int32: of the sums
    stakes: np.ndarray  # float32
    drifts: np.ndarray  # float32: each row's part in the shift of the mean
    flags: np.ndarray  # uint8


def new_sums(problem: LutProblem) -> Sums:
    """Those of a network with no taps."""
    rows = len(problem.targets)
    scratch = (aligned(rows, dtype) for dtype in (np.int32, np.float32, np.float32, np.uint8))
    return Sums(new_residuals(problem.targets, problem.weights), *scratch)


@kernel
def add_tap(network: LutArrays, simulation: Simulation, sums: Sums, tap: int, weight: int) -> None:
    """Add `weight` to the sums of the rows on which a tap fires. The moments must then be updated."""
    values, invert = simulation.values[network.taps[tap]], EVERY if network.inverted[tap] else np.uint64(0)
    sums.shifts[:] = 0
    for i in range(len(values)):
        add_where(sums.shifts, 64 * i, values[i] ^ invert, np.int32(weight))
    _apply_shifts(sums)


@kernel
def _apply_shifts(sums: Sums) -> None:
    residuals, shifts = sums.residuals.by_row, sums.shifts
    for row in range(len(residuals)):
        residuals[row] -= np.float32(shifts[row])


@kernel
def _flip_shifts(network: LutArrays, simulation: Simulation, sums: Sums) -> None:
    """Fill `shifts` with what the flip does to the sums of the changed rows."""
    shifts, changed = sums.shifts, simulation.changed
    shifts[:] = 0
    for tap in range(len(network.taps)):
        signal = network.taps[tap]
        if simulation.flipped[signal] != signal:
            old, new = simulation.values[signal], simulation.values[simulation.flipped[signal]]
            amount = network.weights[tap] * (-1 if network.inverted[tap] else 1)
            for i in range(len(old)):
                add_where(shifts, 64 * i, new[i] & ~old[i] & changed[i], np.int32(amount))
                add_where(shifts, 64 * i, old[i] & ~new[i] & changed[i], np.int32(-amount))


@kernel
def sum_gains(
    problem: LutProblem,
    network: LutArrays,
    simulation: Simulation,
    sums: Sums,
    gains: GainList,
    site: int,
    rng: np.random.Generator,
) -> float:
    """Mark the rows whose sum the flip of `site` changes. The size of each one's gain goes into `stakes`.

    The gains hold the bias still. Return what a constant at the site would gain beyond them, as the bias follows.
    """
    simulation.changed[:] = EVERY
    _flip_shifts(network, simulation, sums)
    residuals, shifts, weights, now = sums.residuals.by_row, sums.shifts, problem.weights, simulation.values[site]
    stakes, drifts, flags, unit = sums.stakes, sums.drifts, sums.flags, np.float32(sums.residuals.unit)
    allowance = shifts[0] * expected_share(rng) if network.sizes[site] == 0 else 0.0  # a new ballot shifts all alike
    bias = np.float32(sums.residuals.moments[0] - allowance)
    gained, drifted = np.float32(0), np.float32(0)
    for row in range(len(residuals)):
        shift = np.float32(shifts[row])
        drifts[row] = weights[row] * shift
        stakes[row] = unit * drifts[row] * (np.float32(2) * (residuals[row] - bias) - shift)
        gained += stakes[row]
        drifted += drifts[row]

    low_gain, low_drift = total(stakes, now), total(drifts, now)  # a constant 0 flips the rows that are now 1
    high_gain, high_drift = gained - low_gain, drifted - low_drift
    best = max(low_gain + unit * (allowance - low_drift) ** 2, high_gain + unit * (allowance - high_drift) ** 2)

    for row in range(len(stakes)):
        flags[row] = stakes[row] > 0
    pack(flags, gains.rises)
    for row in range(len(stakes)):
        flags[row], stakes[row] = stakes[row] != 0, abs(stakes[row])
    pack(flags, gains.matters)
    for i in range(len(now)):
        gains.rises[i] ^= now[i]
    return best - max(low_gain, high_gain)


@kernel
def follow_sums(problem: LutProblem, network: LutArrays, simulation: Simulation, sums: Sums) -> None:
    """Bring the residuals up to date with the flip, on the changed rows."""
    _flip_shifts(network, simulation, sums)
    _apply_shifts(sums)
    squared_error(sums.residuals, problem.weights, network.biases)
