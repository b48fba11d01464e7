"""The continuous neuron in float64, for a whole population at once.

A dendrite is 1 / Π(1 + e^(λ(q − w·x))), so it takes one division. Vector lanes run over all dendrites of the
population. An input that takes few values has its factors computed once for each value, and several such inputs share
one table of products, so that most of a row's work is a handful of multiplications. Most dendrites of a wide table
are too faint to change the sum, and are skipped.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from dnm2hw.jit import compiled
from dnm2hw.neuron.parameters import Neurons

_MOST_ENTRIES = 128  # of one table; more would fall out of the cache
_VECTOR = 16  # lanes come in multiples of this, so that no loop has a scalar tail
_MOST_LANES = 256  # at a time
_MOST_CELLS = 1 << 22  # of all tables on all lanes
_FAINT_BITS = 26  # a dendrite below 2^-26 is skipped
_SILENT = 1e-3  # unless its neuron's sum stays below this on every row
_SERIES = tuple(map(float, Chebyshev.interpolate(np.exp2, 6, [-0.5, 0.5]).convert(kind=Polynomial).coef.round(15)))
_ROUNDER = 1.5 * 2**52  # adding it leaves the nearest integer in a float64's low bits


class FactorTable(NamedTuple):
    """Some rows, arranged for `membranes`. The table holds the leaves' factors, and then the pairs' products."""

    leaf_inputs: np.ndarray  # intp (leaves,): a leaf is one value of one input
    leaf_values: np.ndarray  # float64 (leaves,)
    pairs: np.ndarray  # intp (pairs, 2): two earlier entries each
    entries: np.ndarray  # intp (rows, groups): those that each row multiplies
    plain_inputs: np.ndarray  # intp (plain,): these take too many values for a table
    plain_values: np.ndarray  # float64 (rows, plain)


def tabulate(x: np.ndarray) -> FactorTable:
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
    return FactorTable(
        np.repeat(tabled, counts[tabled]),
        np.concatenate([np.empty(0), *(levels[index][0] for index in tabled)]),
        np.concatenate(pairs),
        np.array(groups, np.intp).reshape(-1, rows).T.copy(),
        plain,
        x[plain].T.copy(),
    )


def membranes(rows: FactorTable, neurons: Neurons, steepness: float) -> np.ndarray:
    """Σ v·z − θ, by neuron and then by row."""
    count, dendrites, _ = neurons.w.shape
    w, q, v = (np.ascontiguousarray(parameter).reshape(count * dendrites, -1) for parameter in neurons[:3])
    gain, sums = steepness / math.log(2), np.zeros((count, len(rows.entries)))
    lanes = max(_VECTOR, min(_MOST_LANES, _MOST_CELLS // (1 + len(rows.leaf_inputs) + len(rows.pairs))))

    def add(chosen: np.ndarray) -> None:
        for first in range(0, len(chosen), lanes):
            some = chosen[first : first + lanes]
            firsts = some.searchsorted(np.arange(0, len(w) + 1, dendrites))
            _add_dendrites(rows, _lanes(w, some, gain), _lanes(q, some, gain), _lanes(v, some, 1.0), firsts, sums)

    faint = _faint(w, q, gain)
    add(np.flatnonzero(~faint))
    # In a neuron that is almost silent, the faint dendrites are all that a minimiser has to follow.
    add(np.flatnonzero(faint & (sums.max(axis=1) < _SILENT).repeat(dendrites)))
    return np.subtract(sums, neurons.theta[:, None], out=sums)


@compiled(fastmath=True)
def _faint(w: np.ndarray, q: np.ndarray, gain: float) -> np.ndarray:
    """The dendrites that stay below 2^-_FAINT_BITS on any row, by log₂(1 + 2^p) ≥ max(0, p, 1 + p/2)."""
    faint = np.empty(len(w), np.bool_)
    for j in range(len(w)):
        bits = 0.0
        for k in range(w.shape[1]):
            power = gain * (q[j, k] - max(0.0, w[j, k]))
            bits += max(0.0, power, 1 + power / 2)
        faint[j] = bits > _FAINT_BITS
    return faint


@compiled()
def _lanes(values: np.ndarray, chosen: np.ndarray, scale: float) -> np.ndarray:
    """The chosen rows as columns, padded to whole vectors."""
    lanes = np.zeros((values.shape[1], len(chosen) + -len(chosen) % _VECTOR))
    for lane in range(len(chosen)):
        for k in range(len(lanes)):
            lanes[k, lane] = scale * values[chosen[lane], k]
    return lanes


@compiled(fastmath={"contract"})
def _exp2(power: float) -> np.float64:
    """2^power to 8 digits, for |power| < 1000, in operations that vectorise; the C library's exp does not."""
    rounded = np.float64(power + _ROUNDER)
    rest, c = power - (rounded - _ROUNDER), _SERIES
    series = c[0] + rest * (c[1] + rest * (c[2] + rest * (c[3] + rest * (c[4] + rest * (c[5] + rest * c[6])))))
    exponent = rounded.view(np.int64) << 52
    return np.int64(np.float64(series).view(np.int64) + exponent).view(np.float64)


@compiled(fastmath={"contract"}, error_model="numpy")
def _add_dendrites(
    rows: FactorTable, w: np.ndarray, q: np.ndarray, v: np.ndarray, firsts: np.ndarray, sums: np.ndarray
) -> None:
    """`firsts` has the lane at which each neuron starts, and the one at which the last ends."""
    lanes, leaves = w.shape[1], len(rows.leaf_inputs)
    table = np.empty((leaves + len(rows.pairs), lanes))
    for leaf in range(leaves):
        k, x = rows.leaf_inputs[leaf], rows.leaf_values[leaf]
        for lane in range(lanes):
            table[leaf, lane] = 1 + _exp2(q[k, lane] - w[k, lane] * x)
    for pair in range(len(rows.pairs)):
        product, a, b = table[leaves + pair], table[rows.pairs[pair, 0]], table[rows.pairs[pair, 1]]
        for lane in range(lanes):
            product[lane] = a[lane] * b[lane]

    z = np.empty(lanes)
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
                z[lane] += z[lane] * _exp2(q[k, lane] - w[k, lane] * x)
        for lane in range(lanes):
            z[lane] = v[0, lane] / z[lane]
        for neuron in range(len(sums)):
            total = 0.0
            for lane in range(np.uint64(firsts[neuron]), np.uint64(firsts[neuron + 1])):
                total += z[lane]
            sums[neuron, row] += total
