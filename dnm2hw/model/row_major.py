"""`compare` in one pass over a row-major array, of which NumPy can only take a column at a time. It loads numba."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.lib.stride_tricks import as_strided

from dnm2hw.jit import compiled, kernel
from dnm2hw.model.comparisons import Comparisons, compare

WORD = 64  # rows
_AHEAD = 16  # rows that are on their way from memory meanwhile


def compare_by_rows(columns: Sequence[Comparisons]) -> np.ndarray:
    """A `Compare` for the columns of one row-major array. Those of any other layout go to `compare`."""
    found = as_table([column.cells for column in columns])
    if not found or any(cells.dtype != limits.dtype for cells, limits, _ in columns):
        return compare(columns)
    tests = [(at, index < below) for at, (_, limits, below) in enumerate(columns) for index in range(len(limits))]
    limits = np.concatenate([column.limits for column in columns])
    return as_signals(_compare(*found, np.array(tests, np.uint64), limits), len(columns[0].cells))


def as_table(columns: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray] | None:
    """The row-major array that the `columns` are part of, if there is one, and their places in it as uint64."""
    addresses = np.array([cells.ctypes.data for cells in columns])
    leftmost, offsets = columns[int(addresses.argmin())], addresses - addresses.min()
    rows, stride, size = len(leftmost), leftmost.strides[0], leftmost.itemsize
    interleaved = max(size, offsets.max()) < stride and all(
        cells.strides[0] == stride and cells.dtype == leftmost.dtype and cells.flags.aligned for cells in columns
    )
    if not interleaved or rows < WORD:
        return None
    table = as_strided(leftmost, (rows, offsets.max() // size + 1), (stride, size), writeable=False)
    return table, (offsets // size).astype(np.uint64)


def as_signals(words: np.ndarray, rows: int) -> np.ndarray:
    """uint64 (words, signals) as packed signals."""
    return np.ascontiguousarray(words.T).view(np.uint8)[:, : -(-rows // 8)]


@intrinsic
def prefetch(_: Any, address: Any) -> Any:
    """Start to load an address into the cache. It need not be a valid one."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        for_reading, keep_near, data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(function, [builder.inttoptr(arguments[0], cgutils.voidptr_t), for_reading, keep_near, data])

    return types.void(types.intp), generate


@kernel
def load_tile(table: np.ndarray, places: np.ndarray, word: int, tile: np.ndarray) -> None:
    """Read a word's rows in order, and turn them into columns, on which loops vectorise. `tile` is (places, WORD)."""
    rows = table[word * WORD : (word + 1) * WORD]
    if table.shape[1] == len(places) == 1:  # a column already
        for row in range(len(rows)):
            tile[0, row] = rows[row, 0]
        return
    for row in range(len(rows)):
        cells = rows[row]
        ahead = np.intp(cells.ctypes.data) + _AHEAD * table.strides[0]
        for column in range(len(places)):
            tile[column, row] = cells[places[column]]
            prefetch(ahead + np.intp(places[column]) * table.strides[1])


@compiled()
def _compare(table: np.ndarray, places: np.ndarray, tests: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Make some tests of every row.

    `table` is (rows, columns), and `places` is uint64 with the columns that are read. `tests` is uint64 (tests, 2): an
    index into `places`, and whether to test for below. `limits` is (tests,), in the table's type. The result is
    uint64 (words, tests), with 64 rows to a word.
    """
    words = np.empty((-(-len(table) // WORD), len(limits)), np.uint64)
    tile = np.zeros((len(places), WORD), table.dtype)
    for word in range(len(words)):
        load_tile(table, places, word, tile)
        for test in range(len(limits)):
            column, below, limit, bits = tests[test, 0], tests[test, 1], limits[test], np.uint64(0)
            for row in range(tile.shape[1]):
                cell = tile[column, row]
                bits |= np.uint64(cell < limit if below else cell >= limit) << np.uint64(row)
            words[word, test] = bits
    return words
