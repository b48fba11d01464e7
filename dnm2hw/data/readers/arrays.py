"""A table out of named arrays, as NumPy and MATLAB keep them."""

import math
import re
from collections.abc import Callable, Iterable, Mapping

import numpy as np
import pandas as pd

from dnm2hw.data.cells import Notation, cells_of, tidy
from dnm2hw.data.infer.one_hot import as_one_column
from dnm2hw.data.limits import check_limit
from dnm2hw.data.source import Columns
from dnm2hw.data.windows import Windows
from dnm2hw.errors import UserError
from dnm2hw.text import listed

Arrays = Mapping[str, np.ndarray]
_LABELS = ("class|label|target", "labels|classes|.*targets", "y")  # the likeliest first


def check_shapes(shapes: Iterable[tuple[int, ...]]) -> None:
    """Refuse arrays that are past the limits, before they are unpacked."""
    cells = 0
    for shape in shapes:
        cells += math.prod(shape)
        check_limit("rows", max(shape, default=0), "the table", "train on a sample")
        check_limit("cells", cells, "the table", "train on a sample")


def source_of(form: str, arrays: Arrays, notation: Notation, orient: Callable[[Arrays], Arrays] = dict) -> Columns:
    """With its own test rows, where x_test and y_test stand beside x_train and y_train, or beside x and y."""
    names = next((arrays[key] for key in ("feature_names", "columns") if key in arrays), None)
    arrays = {key: array for key, array in arrays.items() if not _describes(key, array)}
    test = {_without("test", key): array for key, array in arrays.items() if _without("test", key) != key}
    train = {_without("train", key): array for key, array in arrays.items() if _without("test", key) == key}
    if len(test) < 2 or not test.keys() <= train.keys():
        return _columns(form, orient(arrays), names, notation)
    train = {key: array for key, array in train.items() if _without("val(id(ation)?)?", key) not in test.keys() - {key}}
    source = _columns(form, orient(train), names, notation)
    source.test = _columns(form, orient(test), names, notation)
    return source


def _describes(key: str, array: np.ndarray) -> bool:
    """A setting, such as the sample rate, or a list of names."""
    lists_classes = key == "classes" and len(np.unique(array)) == array.size
    return not array.ndim or key == "columns" or key.endswith("_names") or lists_classes


def _without(part: str, key: str) -> str:
    return re.sub(f"(?i)^{part}_?|_?{part}$", "", key)


def _columns(form: str, arrays: Arrays, names: np.ndarray | None, notation: Notation) -> Columns:
    """A vector is a column under its own name. A matrix gives columns by position. They come first, the label last."""
    if len({array.shape[:1] for array in arrays.values()}) != 1:
        shapes = listed([f"{key} {array.shape}" for key, array in arrays.items()])
        raise UserError(f"its arrays must have one row for each sample, as X and y do, but they are {shapes}")
    columns: list[tuple[str, np.ndarray]] = []
    windows = None
    label = next((key for name in _LABELS for key in arrays if re.fullmatch(name, key, re.IGNORECASE)), None)
    for key, array in sorted(arrays.items(), key=lambda item: (item[0] == label, item[1].ndim == 1)):
        is_label, width = key == label, math.prod(array.shape[1:])
        if np.iscomplexobj(array):
            raise UserError("it holds complex numbers; save their real and imaginary parts, or their magnitudes")
        if array.ndim == 3 and key.casefold() in ("x", ""):
            windows = Windows(array)
            continue
        check_limit("columns", width, "the table", "select fewer")
        matrix = array.reshape(len(array), width)
        if array.dtype.names:
            columns += [(name, array[name]) for name in array.dtype.names]
        elif array.ndim == 1 or is_label and width == 1:
            columns.append((key, array.ravel()))
        elif is_label:
            columns.append((key, np.asarray(as_one_column(matrix))))
        else:
            columns += zip(
                names if names is not None and names.shape == (width,) else [""] * width, matrix.T, strict=True
            )
    header = [tidy(name) for name, _ in columns]
    cells = [cells_of(pd.Series(column.astype(column.dtype.newbyteorder("="), copy=False))) for _, column in columns]
    source = Columns.of(form, header if any(header) else None, cells, notation, windows)
    source.label = label
    return source
