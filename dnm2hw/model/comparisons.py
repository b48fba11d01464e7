"""Holding columns of numbers against limits, which is most of the work of a prediction."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import as_strided

_STRIP_BYTES = 1 << 21  # of a row-major array, compared at a time so that they stay in the cache
_CACHE_LINE = 64
_SHORTEST_STRIP = 1 << 12  # rows; below, the calls cost more than the work


class Comparisons(NamedTuple):
    """`cells < limit` for the first `below` of the limits, and `cells >= limit` for the rest. NaN passes neither."""

    cells: np.ndarray
    limits: np.ndarray
    below: int

    @classmethod
    def of(cls, cells: np.ndarray, thresholds: Sequence[float], fill: float) -> Self:
        """Each of the rising thresholds is tested the way round that `fill` fails, so gaps take no work."""
        return cls(cells, _limits(thresholds, cells.dtype), sum(threshold <= fill for threshold in thresholds))


# Gives a row of bytes for each limit of each column in turn, with eight rows of the table to a byte.
Compare = Callable[[Sequence[Comparisons]], np.ndarray]


def compare(columns: Sequence[Comparisons]) -> np.ndarray:
    """The `Compare` that needs only NumPy."""
    bits = np.empty((sum(len(column.limits) for column in columns), -(-len(columns[0].cells) // 8)), np.uint8)
    for strip in strips([column.cells for column in columns]):
        targets = iter(bits[:, strip.start // 8 : strip.stop // 8])
        for cells, limits, below in columns:
            strip_cells = np.ascontiguousarray(cells[strip], limits.dtype)
            for index, limit in enumerate(limits):
                passed = strip_cells < limit if index < below else strip_cells >= limit
                next(targets)[:] = np.packbits(passed, bitorder="little")
    return bits


def strips(columns: Sequence[np.ndarray]) -> Iterator[slice]:
    """The rows in strips that stay in the cache while each of `columns` is read. They start and stop at whole words."""
    sparsest = max(columns, key=lambda cells: cells.strides[0])
    strip = max(_SHORTEST_STRIP, _STRIP_BYTES // max(sparsest.strides[0], 8) // 64 * 64)
    for start in range(0, len(sparsest), strip):
        _prefetch(sparsest[start : start + strip])
        yield slice(start, start + strip)


def _prefetch(cells: np.ndarray) -> None:
    """Read the rows that a column of a row-major array runs through. Memory is far quicker in order than in strides."""
    if 1 < cells.strides[0] // _CACHE_LINE <= 16:
        span = (len(cells) - 1) * cells.strides[0] // cells.itemsize
        as_strided(cells, (span,), (cells.itemsize,), writeable=False).view(np.uint8).max(initial=0)


def _limits(thresholds: Sequence[float], dtype: np.dtype) -> np.ndarray:
    """What cells reach just when they reach the thresholds, in the cells' own type if it can be."""
    if dtype.kind in "iu":
        span = np.iinfo(dtype)
        if math.ceil(thresholds[-1]) <= span.max:
            return np.array([max(span.min, math.ceil(threshold)) for threshold in thresholds], dtype.type)
    exact = np.array(thresholds, np.float64)
    if dtype == np.float32:
        with np.errstate(over="ignore"):
            near = exact.astype(dtype)
            return np.where(near < exact, np.nextafter(near, np.float32(np.inf)), near)
    return exact
