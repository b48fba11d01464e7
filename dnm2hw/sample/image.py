"""Columns that are the pixels of an image."""

from collections.abc import Sequence

import numpy as np

from dnm2hw.data.table import Table
from dnm2hw.errors import UserError
from dnm2hw.sample.columns import Column, name_of
from dnm2hw.text import listed

ABSENT = -1


def pixel_places(table: Table, columns: Sequence[Column], shape: tuple[int, int]) -> np.ndarray:
    """int (height, width): each pixel's place among `columns`, or ABSENT. The table has the pixels line by line."""
    height, width = shape
    if table.features.shape[1] != height * width:
        left_out = f", having left out {listed(list(table.left_out))}" if table.left_out else ""
        raise UserError(
            f"an image of {width}x{height} has {height * width:,} pixels, "
            f"but the table has {table.features.shape[1]:,} features{left_out}"
        )
    if words := list(table.features.select_dtypes("category")):
        raise UserError(f"pixels are numbers, but there are categories in {listed(words)}")
    places = {name_of(column): place for place, column in enumerate(columns)}
    return np.array([places.get(name, ABSENT) for name in table.features]).reshape(shape)
