"""What the parts of a circuit cost, in four-input LUTs. The figures are fitted to Yosys's counts."""

import numpy as np

from dnm2hw.model import CategoryInput
from dnm2hw.train.columns import NumberColumn

SYNAPSE = 0.38  # each use of a comparator
VOTE = 2.0  # each weight of a ballot: a full adder
RULE_BIT = 0.33  # each rule, for each bit of the label
SCORE = 4.0  # each class that gets votes, where there are more than two: its place in the argmax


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
    return np.interp(bits, [1, 2, 3, 4, 64], [0, 0.5, 0.85, 1, 1 + 60 * 0.38])
