"""A circuit with the names that tie it to a table, and the record of how it was found."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from dnm2hw.errors import UserError
from dnm2hw.model.alarm import Alarm, Detector
from dnm2hw.model.body import Probe
from dnm2hw.model.evaluate import PLAIN, Evaluation, Evaluator
from dnm2hw.model.evidence import Evidence, Observed
from dnm2hw.model.front_end import FrontEnd, formats_of
from dnm2hw.model.front_end_wording import legend
from dnm2hw.model.head import ClassHead, Head
from dnm2hw.model.inputs import CategoryInput, Input, NumberInput, Values
from dnm2hw.model.luts import LutNetwork
from dnm2hw.model.priority import Priority
from dnm2hw.model.value import Regression
from dnm2hw.model.vote import Vote

if TYPE_CHECKING:
    from collections.abc import Mapping, Set

    import pandas as pd
    from numpy.typing import ArrayLike

    from dnm2hw.data.schema import Schema

    type Rows = pd.DataFrame | Mapping[str, ArrayLike] | ArrayLike

AnyBody = Priority | Vote | LutNetwork  # every kind of `Body` that a file can hold
Task = Alarm | Detector | Regression  # each builds its own `Head`; a plain classifier has no task

FORMAT = 2


class NeuronRecord(Struct, frozen=True, forbid_unknown_fields=True):
    """The continuous neurons that a circuit was pruned from. `w` and `q` go by neuron, dendrite and input."""

    inputs: tuple[str, ...]
    w: tuple[tuple[tuple[float, ...], ...], ...]
    q: tuple[tuple[tuple[float, ...], ...], ...]


class Origin(Struct, frozen=True, forbid_unknown_fields=True):
    """The rule circuit that the same training found, and that a LUT network grew from."""

    rules: Model
    agreement: float  # the share of training rows on which the two give the same class
    luts: int  # of the rules
    validation: float | None  # the rules' score
    network_validation: float | None


class WindowsRecord(Struct, frozen=True, forbid_unknown_fields=True):
    """What the report shows of a front end."""

    luts: int  # an estimate, as is the next
    flip_flops: int
    typical: dict[str, tuple[tuple[float, ...], ...]]  # by channel and class: a blend of training windows


class Training(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """How a circuit was found. Nothing here depends on test rows, the clock or the machine."""

    stage: Literal["prune", "refine", "import"]
    settings: dict[str, str | int | float | bool | None]
    convergence: tuple[tuple[int, float], ...] = ()  # the optimiser's evaluations spent, and its best loss by then
    neuron: NeuronRecord | None = None
    origin: Origin | None = None  # of a LUT network
    windows: WindowsRecord | None = None


class CurvePoint(Struct, frozen=True, forbid_unknown_fields=True):
    """One circuit on the accuracy-versus-LUT curve."""

    luts: int
    counted: bool  # by synthesis; otherwise `luts` is an estimate
    validation: float  # the training metric, on training rows that were held out
    model: Model


class Model(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A circuit, with the names that tie it to a table. It never changes, and `print(model)` shows its rules.

    A row passes from the `inputs` through the body, `soma`, to the `head`, which gives the answer. A model of
    signals has a window of samples where others have a row, and its `front_end` stands before the body.

    Attributes:
        format: The number of the file format.
        label: The name of the column that it predicts.
        classes: The classes as spelled. Elsewhere a class is its index here, which is also its code in hardware.
            A regression has none.
        task: What makes it an alarm, a detector or a regression. A plain classifier has None.
        features: All the columns that the trainer was offered.
        columns: All of the table's columns in order, or none if they are just the features and then the label.
        missing: Further spellings of a gap.
        radix: For each column that is written in `hex`, `bin` or `oct`, which of them.
        units: For each column whose numbers have text round them, that text, as in `{} V`.
        inputs: The columns that the circuit reads: its ports.
        front_end: What turns a window of each input, or channel, into the columns that the body reads.
        soma: The body, which is the circuit's logic.
        evidence: Totals over the training rows, from which the probabilities come.
        training: How the circuit was found.
        curve: Circuits of other sizes from the same training, with their validation scores.
    """

    format: int = FORMAT
    label: str
    classes: tuple[str, ...]
    task: Task | None = None
    features: tuple[str, ...]
    columns: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    radix: dict[str, str] = {}
    units: dict[str, str] = {}
    inputs: tuple[Input, ...]
    front_end: FrontEnd | None = None
    soma: AnyBody
    evidence: Evidence | None = None
    training: Training | None = None
    curve: tuple[CurvePoint, ...] = ()

    def __str__(self) -> str:
        return "\n".join(self.rule_lines())

    def rule_lines(self) -> list[str]:
        """The circuit in words, in the data's own names and units. Each line is harmless text."""
        features = legend(self.front_end, formats_of(self.inputs)) if self.front_end else []
        return [*features, *self.head.describe(self.soma, self.label)]

    @property
    def head(self) -> Head:
        """What turns the body's output into the answer."""
        return self.task.head(self.classes) if self.task else ClassHead(self.classes)

    @property
    def columns_read(self) -> Set[str]:
        """Those of `body_inputs` that the body or a detector's fences read."""
        return self.soma.columns | {fence.column for fence in self.head.fences}

    @property
    def probes(self) -> list[Probe]:
        """Those of the body, and one for each fence."""
        return [*self.soma.probes, *map(Probe, self.head.fences)]

    @property
    def window(self) -> int | None:
        """The samples in a window, or None for a model of rows."""
        return self.front_end.window if self.front_end else None

    @property
    def body_inputs(self) -> tuple[Input, ...]:
        """The columns that the body reads."""
        return self.front_end.columns(self.inputs) if self.front_end else self.inputs

    def body_values(self, values: Values) -> Values:
        """The values of `body_inputs`, from those of the `inputs`. A channel's go by window and then by sample."""
        return self.front_end.values(self.inputs, values) if self.front_end else values

    def without_front_end(self) -> Model:
        """The model of rows whose inputs are `body_inputs`."""
        if not self.front_end:
            return self
        names = tuple(feature.name for feature in self.front_end.features)
        inputs = self.body_inputs
        return replace(self, features=names, columns=(), radix={}, units={}, inputs=inputs, front_end=None, curve=())

    @property
    def budgeted(self) -> bool:
        """Whether it was trained to fit a number of LUTs."""
        return self.training is not None and self.training.settings.get("max_luts") is not None

    @property
    def origin(self) -> Origin | None:
        """The rules that its LUT network grew from, if it is one and keeps them."""
        return self.training.origin if self.training else None

    @property
    def form(self) -> Literal["rules", "luts"]:
        """Whether its body is readable rules, or a network of learned LUTs."""
        return self.soma.form

    @property
    def target(self) -> str | None:
        """The target that it was trained for, if that is on record."""
        target = self.training and self.training.settings.get("target")
        return target if isinstance(target, str) else None

    def predict(self, data: Rows) -> np.ndarray:
        """The name of each row's class or, from a regression, its number as a float64.

        `data` is a data frame or a dict of columns, which go by name, or a 2D array, whose columns go by position.
        A model of signals gives a class for each window: of an array of (windows, channels, samples), or of a
        recording with a sample in each row.
        """
        return self.head.names(self.decide(*self.read(data)))

    def predict_proba(self, data: Rows, evaluator: Evaluator = PLAIN) -> np.ndarray:
        """The probabilities, with a row for each row of `data` and a column for each of `classes`.

        `data` is as for `predict`. An `evaluator` can make this quicker, and changes no answer.
        """
        if not self.classes:
            raise UserError("a regression answers with a number, and so gives no probabilities of classes")
        if self.evidence is None:
            raise UserError("this model holds no record of its training rows, so it gives no probabilities")
        values, rows = self.read(data)
        answer = partial(self.head.probabilities, self.soma, self.evidence)
        return evaluator.fill(np.empty((rows, len(self.classes))), answer, self.body_inputs, self.body_values(values))

    def read(self, data: Rows) -> tuple[Values, int]:
        """The inputs' values in a user's `data`, which is as for `predict`, and the number of rows."""
        from dnm2hw.data.frames import values_in  # here, since pandas is slow to load and `explain` needs none

        return values_in(data, self.schema)

    @property
    def schema(self) -> Schema:
        """What a reader must know to find the inputs in a table."""
        from dnm2hw.data.schema import PLAINLY_NORMAL, Schema, Sides  # here, for the same reason

        needed = {port.column: port.categories if isinstance(port, CategoryInput) else None for port in self.inputs}
        sides = PLAINLY_NORMAL if isinstance(self.task, Detector) else None
        return Schema(
            self.label,
            self.features,
            self.columns,
            needed,
            self.missing,
            classes=self.classes,
            radix=self.radix,
            units=self.units,
            window=self.window,
            gap_codes=frozenset(port.column for port in self.inputs if isinstance(port, NumberInput) and port.gap_code),
            sides=Sides(*self.task.sides) if isinstance(self.task, Alarm) and self.task.sides else sides,
        )

    def values(self, frame: pd.DataFrame) -> Values:
        """The inputs' values in a `frame` that is already read: each column holds numbers or has a category dtype.

        For a model of signals, each cell holds a window's samples.
        """
        if self.window:
            return {port.column: np.array(frame[port.column].tolist()).reshape(-1, self.window) for port in self.inputs}
        return {port.column: port.values(frame[port.column]) for port in self.inputs}

    def signals(self, values: Values, rows: int, thresholds: np.ndarray | None = None) -> Evaluation:
        """What the body and the head read, for this many `rows` of the inputs' `values`."""
        return Evaluation(self.body_inputs, self.body_values(values), rows, thresholds=thresholds)

    def decide(self, values: Values, rows: int, evaluator: Evaluator = PLAIN) -> np.ndarray:
        """For each of the `rows` in `values`, the index in `classes`, or a regression's number of steps.

        An `evaluator` changes only the speed.
        """
        answer = partial(self.head.answers, self.soma)
        return evaluator.fill(np.empty(rows, np.intp), answer, self.body_inputs, self.body_values(values))

    def classify(self, frame: pd.DataFrame) -> np.ndarray:
        """What `decide` gives for each row of `frame`, which is as for `values`."""
        return self.decide(self.values(frame), len(frame))

    def results(
        self, values: Values, rows: int, *, scores: bool = False, thresholds: np.ndarray | None = None
    ) -> np.ndarray:
        """The codes that the hardware must put out, by port and then by row.

        `scores` adds those ports. `thresholds` has what an alarm's threshold port carries with each row.
        """
        return self.head.results(self.soma, self.signals(values, rows, thresholds), scores=scores)


def annotate(model: Model, frame: pd.DataFrame, labels: np.ndarray, weights: np.ndarray | None = None) -> Model:
    """`model` with the evidence of these rows. Counts are of rows; `weights` bear on the probabilities alone.

    `labels` has each row's index in `classes` or, for a regression, its number.
    """
    weights = np.ones(len(labels)) if weights is None else np.asarray(weights, float)
    observed = Observed(model.body_inputs, model.body_values(model.values(frame)), labels, weights)
    return replace(model, evidence=model.head.evidence(model.soma, observed))
