"""What the parts of a circuit cost, in four-input LUTs. The figures are fitted to Yosys's counts."""

import numpy as np

from dnm2hw.model import CategoryInput
from dnm2hw.sample.columns import NumberColumn

SYNAPSE = 0.44  # each use of a comparator
DENDRITE = 0.05
BALLOT = 1.75  # about a full adder
FREE_BALLOTS = 3  # the first few share a LUT
RULE_BIT = 0.31  # each rule, for each bit of the label after the first
SCORE_BIT = 1.35  # each bit of each score after the first, for the argmax of more than two classes


def comparator_luts(column: NumberColumn, thresholds: np.ndarray) -> np.ndarray:
    """A comparator reads the port from its top bit down to the threshold's lowest one."""
    port = column.declared or column.format([column.finest])
    codes = (thresholds / port.step).astype(np.int64) - port.least
    return _tree_luts(port.width - np.log2(np.maximum(1, codes & -codes)))


def category_luts(column: CategoryInput, members: np.ndarray) -> np.ndarray:
    """Beyond four bits, a set costs a comparator for each member, or a look-up table if that is less."""
    width = column.format.width
    listed = (members != members[:, -1:]).sum(axis=1)
    return np.minimum(
        listed * _tree_luts(np.array(width)), np.maximum(_tree_luts(np.array(width)), 2.0 ** (width - 3) - 1)
    )


def _tree_luts(bits: np.ndarray) -> np.ndarray:
    return np.interp(bits, [1, 2, 3, 4, 6, 8, 64], [0, 0.35, 0.9, 1.05, 1.45, 2, 2 + 56 * 0.38])
