"""Using a trained model: its answers, its rules and its curve."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Unpack

import numpy as np
from msgspec.structs import replace

from dnm2hw.api.keywords import FilePath, Files, LayoutOptions, check_keywords
from dnm2hw.api.options import layout_of
from dnm2hw.errors import UsageError, UserError
from dnm2hw.model import Model, Values, load

if TYPE_CHECKING:
    import pandas as pd

    from dnm2hw.api.estimator_base import DendriticEstimator

    type ModelSource = Model | FilePath | DendriticEstimator


def as_model(source: ModelSource) -> Model:
    """The model itself, that in a file, or that of a fitted estimator."""
    model = load(source) if isinstance(source, str | PathLike) else getattr(source, "model_", source)
    if not isinstance(model, Model):
        raise UserError(f"expected a model, its file or a fitted estimator, not this {type(source).__name__}")
    return model


def predict(model: ModelSource, data: Files | pd.DataFrame, **options: Unpack[LayoutOptions]) -> np.ndarray:
    """For each row of `data`, the name of its class or else a regression's number, as `dnm2hw predict` writes them."""
    model = as_model(model)
    blocks = [np.empty(0, np.intp), *predict_blocks(model, data, **options)]
    return model.head.names(np.concatenate(blocks))


def predict_blocks(model: Model, data: Files | pd.DataFrame, **options: Unpack[LayoutOptions]) -> Iterator[np.ndarray]:
    """What `model.decide` gives for each row, block by block, so that a file of any length fits in memory."""
    from dnm2hw.data import stream_rows
    from dnm2hw.netlist.overflow import Overflow

    check_keywords(options, LayoutOptions)
    overflow = Overflow(model)
    for rows in stream_rows(data, model.schema, layout_of(options)):
        values = model.values(rows.frame)
        overflow.add(values)
        yield model.decide(values, len(rows))
    overflow.report()


def explain(
    model: ModelSource,
    row: int | Mapping[str, object] | None = None,
    data: Files | pd.DataFrame | None = None,
    **options: Unpack[LayoutOptions],
) -> str:
    """The rules as text, in the data's own names and units, or which of them decide one row.

    `row` maps each column to its value, or is the number of a row of `data`, counted from 1.
    """
    from dnm2hw.report.terminal.rules import decision_text, rules_text

    check_keywords(options, LayoutOptions)
    if isinstance(row, int | np.integer) != (data is not None):
        raise UsageError("give --row N with --data FILE, or --row COL=VALUE,... alone")
    model = as_model(model)
    if row is None:
        return rules_text(model)
    if isinstance(row, int | np.integer):
        return decision_text(model, _values_of_row(model, data, int(row), options))
    if model.window:
        raise UserError("this model reads windows of samples; give --data FILE, and the number of a window as --row")
    values, _ = model.read({column: [value] for column, value in row.items()})
    return decision_text(model, values)


def _values_of_row(model: Model, data: Files | pd.DataFrame, number: int, options: LayoutOptions) -> Values:
    from dnm2hw.data import stream_rows

    done = 0
    for rows in stream_rows(data, model.schema, layout_of(options)):
        if done < number <= done + len(rows):
            row = rows.frame.iloc[[number - done - 1]]
            # `read` keeps a gap as a gap, so that the text can say what it is taken as.
            return model.read(row)[0] if model.inputs and not model.window else model.values(row)
        done += len(rows)
    files = data if isinstance(data, list | tuple) else [data]
    table = files[0] if len(files) == 1 and isinstance(files[0], str | PathLike) else "the data"
    raise UserError(f"{table} has no row {number}: rows count from 1 below the header, and it has {done:,}")


def curve(model: ModelSource) -> str:
    """What more or fewer LUTs would buy, as the table that `dnm2hw curve` prints. `Model.curve` has the figures."""
    from dnm2hw.report.terminal.curve import curve_text

    return curve_text(_with_curve(model))


def take_point(model: ModelSource, point: int) -> Model:
    """The circuit at one `point` of the model's curve, counted from 1. It keeps the curve; nothing is saved."""
    points = _with_curve(model).curve
    if not 1 <= point <= len(points):
        raise UserError(f"the points are numbered from 1 to {len(points)}, and there is no point {point}")
    return replace(points[point - 1].model, curve=points)


def _with_curve(source: ModelSource) -> Model:
    model = as_model(source)
    if not model.curve:
        name = source if isinstance(source, str | PathLike) else "the model"
        raise UserError(f"{name} has no curve, which needs refinement and enough rows to validate on")
    return model
