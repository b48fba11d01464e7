"""A gradual change from one way of training to another, so that one more LUT or column changes little."""

import numpy as np


def fade(size: float, start: float, end: float) -> float:
    """1 up to a `size` of `start`, 0 from `end` on, and between them a straight line in the size's logarithm."""
    return float(np.interp(np.log(size), np.log([start, end]), [1, 0]))
