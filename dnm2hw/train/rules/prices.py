"""What a comparator costs on a fabric, in its LUTs."""

import numpy as np

from dnm2hw.fabrics import Fabric
from dnm2hw.model import CategoryInput
from dnm2hw.sample.columns import NumberColumn


def comparator_luts(column: NumberColumn, thresholds: np.ndarray, fabric: Fabric) -> np.ndarray:
    """A comparator reads the port from its top bit down to the threshold's lowest one."""
    port = column.declared or column.format([column.finest])
    codes = (thresholds / port.step).astype(np.int64) - port.least
    unread_bits = np.log2(np.maximum(1, codes & -codes))
    return _tree_luts(port.width - unread_bits, fabric)


def category_luts(column: CategoryInput, members: np.ndarray, fabric: Fabric) -> np.ndarray:
    """Beyond one LUT's inputs, a set costs a comparator for each member, or a look-up table if that is less."""
    width = column.format.width
    listed = (members != members[:, -1:]).sum(axis=1)
    one_comparator = _tree_luts(np.array(width), fabric)
    whole_table = 2.0 ** (width - fabric.lut_inputs + 1) - 1
    return np.minimum(listed * one_comparator, np.maximum(one_comparator, whole_table))


def _tree_luts(bits: np.ndarray, fabric: Fabric) -> np.ndarray:
    return np.interp(bits, fabric.prices.comparator_bits, fabric.prices.comparator_luts)
