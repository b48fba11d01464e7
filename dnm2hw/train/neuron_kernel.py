"""The continuous neuron in float64, for a whole population at once.

A dendrite is 1 / Π(1 + e^(λ(q − w·x))), so it takes one division. Vector lanes run over all dendrites of the
population. An input that takes few values has its factors computed once for each value, and several such inputs share
one table of products, so that most of a row's work is a handful of multiplications.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.polynomial import Chebyshev, Polynomial

from dnm2hw.train.neuron import Neurons

_MOST_ENTRIES = 128  # of one table; more would fall out of the cache
_MOST_LANES = 320
_MOST_CELLS = 1 << 22  # of all tables on all lanes
_SERIES = tuple(Chebyshev.interpolate(np.exp2, 8, [-0.5, 0.5]).convert(kind=Polynomial).coef.round(15).tolist())
_ROUNDER = 1.5 * 2**52 + 1023  # adding it leaves the nearest integer, with a float64's exponent bias, in the low bits


class Plan(NamedTuple):
    """Some rows, arranged for `membranes`. The table holds the leaves' factors, and then the pairs' products."""

    leaf_inputs: np.ndarray
    leaf_values: np.ndarray
    pairs: np.ndarray  # two earlier entries each
    entries: np.ndarray  # by row: those that it multiplies
    plain_inputs: np.ndarray  # these take too many values for a table
    plain_values: np.ndarray  # by row


def plan(x: np.ndarray) -> Plan:
    """`x` goes by input, then by row."""
    rows = x.shape[1]
    most = min(_MOST_ENTRIES, rows // 2)
    levels = [np.unique(values, return_inverse=True) for values in x]
    counts = np.array([len(values) for values, _ in levels], np.intp)
    tabled = np.argsort(counts, kind="stable")[: np.count_nonzero(counts <= most)]
    size = counts[tabled].sum()
    pairs, groups = [np.empty((0, 2), np.intp)], list[np.ndarray]()
    for index, first in zip(tabled, np.cumsum(counts[tabled]) - counts[tabled], strict=True):
        entries = first + levels[index][1]
        if groups:
            joint, codes = np.unique(groups[-1] * size + entries, return_inverse=True)
            if len(joint) <= most:
                pairs.append(np.column_stack(np.divmod(joint, size)))
                groups[-1], size = size + codes, size + len(joint)
                continue
        groups.append(entries)
    plain = np.flatnonzero(counts > most)
    return Plan(
        np.repeat(tabled, counts[tabled]),
        np.concatenate([np.empty(0), *(levels[index][0] for index in tabled)]),
        np.concatenate(pairs),
        np.array(groups, np.intp).reshape(-1, rows).T.copy(),
        plain,
        x[plain].T.copy(),
    )


def membranes(rows: Plan, neurons: Neurons, steepness: float) -> np.ndarray:
    """Σ v·z − θ, by neuron and then by row."""
    count, dendrites, inputs = neurons.w.shape
    sums = np.empty((count, len(rows.entries)))
    lanes = min(_MOST_LANES, _MOST_CELLS / (1 + len(rows.leaf_inputs) + len(rows.pairs)))
    share = math.ceil(count / math.ceil(count * dendrites / lanes))
    for first in range(0, count, share):
        some = slice(first, first + share)
        v = neurons.v[some].flatten()
        w, q = (np.multiply(a[some].reshape(len(v), inputs).T, steepness / math.log(2), order="C") for a in neurons[:2])
        _sum_dendrites(rows, w, q, v, sums[some])
    return np.subtract(sums, neurons.theta[:, None], out=sums)


@njit(nogil=True, cache=True, fastmath={"contract"})
def _factor(power: float) -> float:
    """1 + 2^power to 11 digits, for |power| < 1000, in operations that vectorise; the C library's exp does not."""
    rounded = np.float64(power + _ROUNDER)
    rest = power - (rounded - _ROUNDER)
    c, square = _SERIES, rest * rest
    even = c[0] + square * (c[2] + square * (c[4] + square * (c[6] + square * c[8])))  # two short chains run at once
    odd = c[1] + square * (c[3] + square * (c[5] + square * c[7]))
    return 1 + (even + rest * odd) * np.int64(rounded.view(np.int64) << 52).view(np.float64)


@njit(nogil=True, cache=True, fastmath={"contract"}, error_model="numpy")
def _sum_dendrites(rows: Plan, w: np.ndarray, q: np.ndarray, v: np.ndarray, sums: np.ndarray) -> None:
    lanes, leaves = len(v), len(rows.leaf_inputs)
    table = np.empty((leaves + len(rows.pairs), lanes))
    for leaf in range(leaves):
        k, x = rows.leaf_inputs[leaf], rows.leaf_values[leaf]
        for lane in range(lanes):
            table[leaf, lane] = _factor(q[k, lane] - w[k, lane] * x)
    for pair in range(len(rows.pairs)):
        product, a, b = table[leaves + pair], table[rows.pairs[pair, 0]], table[rows.pairs[pair, 1]]
        for lane in range(lanes):
            product[lane] = a[lane] * b[lane]

    z, dendrites = np.empty(lanes), lanes // len(sums)
    for row in range(len(rows.entries)):
        for lane in range(lanes):
            z[lane] = 1.0
        for group in range(rows.entries.shape[1]):
            entry = rows.entries[row, group]
            for lane in range(lanes):
                z[lane] *= table[entry, lane]
        for place in range(len(rows.plain_inputs)):
            k, x = rows.plain_inputs[place], rows.plain_values[row, place]
            for lane in range(lanes):
                z[lane] *= _factor(q[k, lane] - w[k, lane] * x)
        for lane in range(lanes):
            z[lane] = v[lane] / z[lane]
        for neuron in range(len(sums)):
            total = 0.0
            for lane in range(np.uint64(neuron * dendrites), np.uint64((neuron + 1) * dendrites)):
                total += z[lane]
            sums[neuron, row] = total
