"""Data frames and arrays, as Python users hand them over."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from dnm2hw.data.cells import Notation, cells_of, tidy
from dnm2hw.data.conform import Conformer
from dnm2hw.data.schema import Schema
from dnm2hw.data.windows import Windows, consecutive
from dnm2hw.errors import UserError

type Data = pd.DataFrame | Mapping[str, object] | ArrayLike  # or a table of Arrow or Polars


def values_in(data: Data, schema: Schema) -> tuple[dict[str, np.ndarray], int]:
    """The needed columns of a data frame or an array, not copied where they are numbers, and the number of rows."""
    if schema.window and (windows := as_windows(data)) is not None:
        return windows.values_for(schema), len(windows)
    frame = as_frame(data)
    named = isinstance(data, Mapping) or hasattr(data, "columns")
    places = schema.locate([*map(tidy, frame.columns)] if named else None, frame.shape[1])
    conformer = Conformer(schema, Notation(missing=schema.missing))
    values = {}
    for name, categories in schema.needed.items():
        column = frame.iloc[:, places[name]]
        plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf" and not schema.missing
        if categories is None and plain:
            values[name] = column.to_numpy()
        else:
            values[name] = conformer.values(name, cells_of(column), lambda row: f"row {row + 1}")
    if not schema.window:
        return values, len(frame)
    if len(frame) < schema.window:
        raise UserError(
            f"the data has {len(frame):,} rows of samples, fewer than the window of {schema.window:,}; "
            "windows go in an array of (windows, channels, samples)"
        )
    return {name: consecutive(samples, schema.window) for name, samples in values.items()}, len(frame) // schema.window


def as_windows(data: Data) -> Windows | None:
    """`data`, if it has three axes."""
    first = data[0] if isinstance(data, list | tuple) and data else None
    is_cube = getattr(data, "ndim", None) == 3 or np.asarray(first, object).ndim == 2
    return Windows(np.asarray(data)) if is_cube else None


def as_frame(data: Data) -> pd.DataFrame:
    """Any table in memory as a data frame, copied only if it must be. A dict of single values is one row."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, Mapping):
        one_row = all(map(pd.api.types.is_scalar, data.values()))
        try:
            return pd.DataFrame([data] if one_row else dict(data))
        except (ValueError, TypeError) as error:
            raise UserError(f"a dict holds one value for each column, or lists of one length: {error}") from error
    if hasattr(data, "columns") and hasattr(data, "__arrow_c_stream__"):  # Arrow, Polars and their like
        return pa.table(data).to_pandas()
    array = np.asarray(data, object if isinstance(data, list | tuple) else None)
    if array.ndim != 2:
        raise UserError(
            f"expected a data frame or a 2D array, but the data has {array.ndim} dimension(s). "
            "Reshape your data so that it has one row for each sample"
        )
    return pd.DataFrame(array, copy=False)


def header_of(frame: pd.DataFrame) -> list[str] | None:
    """The names of the columns, or None if pandas has merely numbered them."""
    return None if list(frame.columns) == list(range(frame.shape[1])) else [tidy(name) for name in frame.columns]
