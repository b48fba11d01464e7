"""The loss of a network whose taps are the label's bits: the weight of the rows that it gets wrong."""

import numpy as np

from dnm2hw.jit import kernel
from dnm2hw.train.bits import EVERY, total
from dnm2hw.train.luts.gains import GainList
from dnm2hw.train.luts.network import LutArrays
from dnm2hw.train.luts.problem import LutProblem
from dnm2hw.train.luts.simulation import Simulation


@kernel
def _wrong_rows(
    problem: LutProblem, network: LutArrays, simulation: Simulation, flipped: bool, wrong: np.ndarray, valid: np.ndarray
) -> None:
    """A code beyond the classes loses its top bit, as it does in the gates. `valid` is scratch."""
    wrong[:], valid[:] = 0, 0
    top = len(network.taps) - 1
    for bit in range(top + 1):
        tap = network.taps[bit]
        values, wanted = simulation.values[simulation.flipped[tap] if flipped else tap], problem.label_bits[bit]
        invert = EVERY if network.inverted[bit] else np.uint64(0)
        if bit == top:
            spare = EVERY if problem.classes >> top > 1 else np.uint64(0)
            for i in range(len(wrong)):
                wrong[i] |= (values[i] ^ invert) & (valid[i] | spare) ^ wanted[i]
        else:  # `valid` marks the rows whose bits so far are below those of the number of classes
            limit = EVERY if problem.classes >> bit & 1 else np.uint64(0)
            for i in range(len(wrong)):
                value = values[i] ^ invert
                wrong[i] |= value ^ wanted[i]
                valid[i] = ~value & limit | valid[i] & (~value | limit)


@kernel
def label_loss(problem: LutProblem, network: LutArrays, simulation: Simulation, gains: GainList) -> float:
    """The weight of the wrong rows. This spoils `gains`."""
    _wrong_rows(problem, network, simulation, False, gains.matters, simulation.changed)
    return float(total(problem.weights, gains.matters))


@kernel
def label_gains(problem: LutProblem, network: LutArrays, simulation: Simulation, gains: GainList, site: int) -> None:
    """Mark the rows that the flip of `site` sets right or wrong. The size of each one's gain is its weight."""
    matters, rises, now = gains.matters, gains.rises, simulation.values[site]
    _wrong_rows(problem, network, simulation, False, rises, simulation.changed)
    _wrong_rows(problem, network, simulation, True, matters, simulation.changed)
    for i in range(len(now)):
        matters[i] ^= rises[i]
        rises[i] ^= now[i]
