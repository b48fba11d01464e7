"""Single bits of numbers, which a LUT network reads where rules have thresholds."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from dnm2hw.model.comparisons import strips
from dnm2hw.model.inputs import Format


class NumberBit(Struct, frozen=True, forbid_unknown_fields=True, tag_field="test", tag="bit"):
    """One bit of a column's code in the network's own format, in two's complement. The lowest `place` is 0."""

    column: str
    place: int


class Planes(NamedTuple):
    """The bits at `places` of the codes of `cells`, which are saturated to `format`. NaN stands for `fill`."""

    cells: np.ndarray
    format: Format
    fill: float
    places: Sequence[int]


# Gives a row of bytes for each place of each column in turn, with eight rows of the table to a byte.
Slice = Callable[[Sequence[Planes]], np.ndarray]


def slice_bits(columns: Sequence[Planes]) -> np.ndarray:
    """The `Slice` that needs only NumPy."""
    bits = np.empty((sum(len(column.places) for column in columns), -(-len(columns[0].cells) // 8)), np.uint8)
    for strip in strips([column.cells for column in columns]):
        targets = iter(bits[:, strip.start // 8 : strip.stop // 8])
        for cells, format, fill, places in columns:
            codes = _codes(cells[strip], format, fill)
            for place in places:
                byte = (codes >> place // 8 * 8 if place > 7 else codes).astype(np.uint8, copy=False)
                next(targets)[:] = np.packbits(byte & np.uint8(1 << place % 8), bitorder="little")
    return bits


def _codes(cells: np.ndarray, format: Format, fill: float) -> np.ndarray:
    """What `NumberInput.encode` gives, modulo 256 if that loses no bit, and many times sooner."""
    if cells.dtype.kind in "iu" and format.step == 1:
        span = np.iinfo(cells.dtype)
        codes = np.ascontiguousarray(cells).clip(max(format.least, span.min), min(format.most, span.max))
    else:
        with np.errstate(over="ignore"):
            codes = np.array(cells, np.float64)
            np.copyto(codes, fill, where=np.isnan(codes))
            if format.step > 1:
                np.floor(codes, codes)  # or the least negative numbers would be scaled to zero
            codes /= format.step
        codes = np.floor(codes.clip(format.least, format.most, codes), codes)
        codes = codes.astype(np.int32 if format.width < 32 else np.int64)
    return codes.astype(np.uint8 if format.width <= 8 else np.int64, copy=False)
