"""NumPy's archives of named arrays."""

import numpy as np
import pandas as pd

from dnm2hw.data.cells import cells_of, tidy
from dnm2hw.data.infer.one_hot import as_one_column
from dnm2hw.data.readers.reader import Content, Reader, damage
from dnm2hw.data.readers.source import Columns
from dnm2hw.errors import UserError
from dnm2hw.text import listed


def _recognises(content: Content) -> bool:
    return bool(content.members) and all(member.endswith(".npy") for member in content.members)


def _read(content: Content) -> Columns:
    """A vector is a column under its own name. A matrix gives columns by position. They come first, and `y` last."""
    with damage("npz file"), content.open() as file, np.load(file, allow_pickle=False) as archive:
        arrays = dict(archive)
    [given] = [arrays.pop(key) for key in ("feature_names", "columns") if key in arrays][:1] or [None]
    if len({array.shape[:1] for array in arrays.values()}) != 1 or not all(array.ndim for array in arrays.values()):
        shapes = listed([f"{key} {array.shape}" for key, array in arrays.items()])
        raise UserError(f"its arrays must have one row for each sample, as X and y do, but they are {shapes}")
    columns: list[tuple[str, np.ndarray]] = []
    for key, array in sorted(arrays.items(), key=lambda item: (item[0].casefold() == "y", item[1].ndim == 1)):
        if array.dtype.names:
            columns += [(name, array[name]) for name in array.dtype.names]
        elif array.ndim == 1 or key.casefold() == "y" and array.size == len(array):
            columns.append((key, array.ravel()))
        elif key.casefold() == "y":
            columns.append((key, np.asarray(as_one_column(array.reshape(len(array), np.prod(array.shape[1:]))))))
        else:
            matrix = array.reshape(len(array), np.prod(array.shape[1:]))
            names = given if given is not None and given.shape == matrix.shape[1:] else [""] * matrix.shape[1]
            columns += zip(names, matrix.T, strict=True)
    header = [tidy(name) for name, _ in columns]
    with damage("npz file"):
        cells = [cells_of(pd.Series(column)) for _, column in columns]
    return Columns.of("npz", header if any(header) else None, cells, content.notation)


READER = Reader("npz", _recognises, _read)
