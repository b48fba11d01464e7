"""The papers' formulas in plain broadcast NumPy: what the kernels are timed against, and what the tests hold them to.

`x` goes by row and input, and `w` and `q` by dendrite and input.
"""

import numpy as np


def sigmoid(values, steepness):
    return 1 / (1 + np.exp(-steepness * values))


def output(x, w, q, v=1.0, theta=0.5, steepness=5.0):
    dendrites = sigmoid(w * x[:, None, :] - q, steepness).prod(axis=2)
    return sigmoid((v * dendrites).sum(axis=1) - theta, steepness)


def gates(x, w, q):
    """Whether each dendrite fires once it is pruned, by row and dendrite."""
    return (w * x[:, None, :] - q > 0).all(axis=2)
