"""A circuit with the names that tie it to a table, and the record of how it was found."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from dnm2hw.errors import UserError
from dnm2hw.model.evaluate import PLAIN, Evaluator
from dnm2hw.model.evidence import Evidence, gather
from dnm2hw.model.inputs import CategoryInput, Input, Values
from dnm2hw.model.soma import Soma

if TYPE_CHECKING:
    import pandas as pd

    from dnm2hw.data.conform import Schema

FORMAT = 2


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
    columns: tuple[str, ...] = ()  # all of the table's, in order, unless they are just the features and the label
    missing: tuple[str, ...] = ()  # further spellings of a gap
    inputs: tuple[Input, ...]
    soma: Soma
    evidence: Evidence | None = None
    training: Training | None = None
    curve: tuple[CurvePoint, ...] = ()

    @property
    def budgeted(self) -> bool:
        """Whether it was trained to fit a number of LUTs."""
        return self.training is not None and self.training.settings.get("max_luts") is not None

    def predict(self, data: Any) -> np.ndarray:
        """The name of each row's class. `data` is a data frame, or an array whose columns go by position."""
        return np.array(self.classes, object).take(self.decide(*self.read(data)))

    def predict_proba(self, data: Any, evaluator: Evaluator = PLAIN) -> np.ndarray:
        """One row for each row of `data` and one column for each of `classes`."""
        if self.evidence is None:
            raise UserError("this model holds no record of its training rows, so it gives no probabilities")
        values, rows = self.read(data)
        answer = partial(self.evidence.probabilities, self.soma)
        return evaluator.fill(np.empty((rows, len(self.classes))), answer, self.inputs, values)

    def read(self, data: Any) -> tuple[Values, int]:
        """The inputs' values in a user's data frame or array, and the number of rows."""
        from dnm2hw.data.conform import values_in  # here, since pandas is slow to load and `explain` needs none

        return values_in(data, self.schema)

    @property
    def schema(self) -> Schema:
        from dnm2hw.data.conform import Schema

        needed = {each.column: each.categories if isinstance(each, CategoryInput) else None for each in self.inputs}
        return Schema(self.label, self.features, self.columns, needed, self.missing)

    def values(self, frame: pd.DataFrame) -> Values:
        """`frame` holds each input's column, as numbers or with a category dtype."""
        return {each.column: each.values(frame[each.column]) for each in self.inputs}

    def decide(self, values: Values, rows: int, evaluator: Evaluator = PLAIN) -> np.ndarray:
        """The index in `classes` for each row."""
        return evaluator.fill(np.empty(rows, np.intp), lambda signals: signals.labels(self.soma), self.inputs, values)

    def classify(self, frame: pd.DataFrame) -> np.ndarray:
        return self.decide(self.values(frame), len(frame))


def annotate(model: Model, frame: pd.DataFrame, labels: np.ndarray, weights: np.ndarray | None = None) -> Model:
    """`model` with the evidence of these rows. Counts are of rows; `weights` bear on the probabilities alone."""
    weights = np.ones(len(labels)) if weights is None else np.asarray(weights, float)
    labels = np.asarray(labels, np.intp)
    return replace(
        model, evidence=gather(model.inputs, model.soma, model.values(frame), labels, weights, len(model.classes))
    )
