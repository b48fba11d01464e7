"""A circuit with the names that tie it to a table, and the record of how it was found."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np
from msgspec import Struct

from dnm2hw.model.evaluate import Evaluation
from dnm2hw.model.inputs import Input, Values
from dnm2hw.model.soma import Soma

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
_BLOCK = 1 << 15  # rows evaluated at a time, so that their signals stay in the cache


class NeuronRecord(Struct, frozen=True, forbid_unknown_fields=True):
    """The continuous neurons that a circuit was pruned from. `w` and `q` go by neuron, dendrite and input."""

    inputs: tuple[str, ...]
    w: tuple[tuple[tuple[float, ...], ...], ...]
    q: tuple[tuple[tuple[float, ...], ...], ...]


class Training(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """How a circuit was found. Nothing here depends on test rows, the clock or the machine."""

    stage: Literal["prune", "refine"]
    settings: dict[str, str | int | float | bool | None]
    convergence: tuple[tuple[int, float], ...] = ()  # the optimiser's evaluations spent, and its best loss by then
    neuron: NeuronRecord | None = None


class CurvePoint(Struct, frozen=True, forbid_unknown_fields=True):
    """One circuit on the accuracy-versus-LUT curve."""

    luts: int
    counted: bool  # by synthesis; otherwise `luts` is an estimate
    validation: float  # the training metric, on training rows that were held out
    model: Model


class Model(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """`inputs` are the circuit's ports. `features` are all the columns that the trainer was offered."""

    format: int = FORMAT
    label: str
    classes: tuple[str, ...]
    features: tuple[str, ...]
    inputs: tuple[Input, ...]
    soma: Soma
    training: Training | None = None
    curve: tuple[CurvePoint, ...] = ()

    def values(self, frame: pd.DataFrame) -> Values:
        """`frame` holds each input's column, as numbers or with a category dtype."""
        return {each.column: each.values(frame[each.column]) for each in self.inputs}

    def decide(self, values: Values, rows: int) -> np.ndarray:
        """The index in `classes` for each row."""
        labels = np.empty(rows, np.intp)
        for start in range(0, rows, _BLOCK):
            block = {column: cells[start : start + _BLOCK] for column, cells in values.items()}
            size = min(_BLOCK, rows - start)
            labels[start : start + size] = Evaluation(self.inputs, block, size).labels(self.soma)
        return labels

    def classify(self, frame: pd.DataFrame) -> np.ndarray:
        return self.decide(self.values(frame), len(frame))
