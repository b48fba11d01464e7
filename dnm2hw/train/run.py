"""The state that the stages of training share."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING

import msgspec

from dnm2hw.data.table import Table
from dnm2hw.errors import UserError
from dnm2hw.fabrics import FABRICS, Fabric
from dnm2hw.model import Format, Model, Soma
from dnm2hw.model.model import AnyBody
from dnm2hw.neuron.evolve import Evolved
from dnm2hw.sample.columns import describe, inputs_for
from dnm2hw.sample.image import pixel_places
from dnm2hw.sample.predictor import Predictor, predictor_for
from dnm2hw.sample.rows import Sample
from dnm2hw.settings import Settings
from dnm2hw.train.objective import class_weights
from dnm2hw.train.outcome import Outcome
from dnm2hw.train.resample import check_resampling, resample
from dnm2hw.train.toolchain import CircuitSize, Toolchain
from dnm2hw.train.workers import WorkerPool, worker_pool

if TYPE_CHECKING:  # these load scikit-learn, which the papers' methods do without
    import numpy as np

    from dnm2hw.train.distill.distilled_rows import DistilledRows
    from dnm2hw.train.distill.teacher import Teacher
    from dnm2hw.train.rules.final import FinalSearch
    from dnm2hw.train.rules.search import Candidate
    from dnm2hw.train.select.choice import Judge
    from dnm2hw.train.select.folds import Folds
    from dnm2hw.train.select.lut_plan import LutPlan
    from dnm2hw.train.select.plan import WorkPlan
    from dnm2hw.train.select.trial import LutTrial, SizeTrial

_NOTHING = SimpleNamespace(luts=0, flip_flops=0, depth=0)  # the size of a constant


class Uncounted(UserError):
    """Synthesis could not count the LUTs. `model` is the circuit that was trained, and promises no budget."""

    def __init__(self, message: str, model: Model | None = None) -> None:
        super().__init__(message)
        self.model = model


@dataclass
class TrainingRun:
    """What training was given, and what each stage has left for the later ones.

    A stage that finds None where it expects an earlier one's work has nothing to do.
    """

    table: Table
    settings: Settings
    toolchain: Toolchain | None  # there is one wherever the settings call for synthesis
    real: Sample  # the table's rows; under a `predictor`, with its answers as their labels
    sample: Sample  # the same, after any resampling
    class_weights: np.ndarray  # under F1, `distill` improves them
    pixels: np.ndarray | None  # where the columns are an image: the place of each pixel among them
    predictor: Predictor | None = None  # the user's own teacher
    resources: ExitStack = field(default_factory=ExitStack)  # closed after the last stage

    # From `evolve` and `prune`, which always run
    evolved: Evolved = field(init=False)
    pruned: Soma = field(init=False)
    outcome: Outcome = field(init=False)  # the best circuits so far, which later stages keep up to date
    # From `cut_folds`, unless there is nothing to learn
    plan: WorkPlan = field(init=False)
    folds: Folds | None = None
    # From `distill`, unless no row can be held out
    distilled: DistilledRows | None = None
    # From `sweep_sizes`
    trials: list[SizeTrial] = field(default_factory=list)
    judge: Judge = field(init=False)
    chosen: SizeTrial | None = None
    # From `final_search`, unless a constant was chosen
    search: FinalSearch | None = None
    winner: Candidate | None = None
    # From `sweep_luts`, where the settings allow a LUT network
    teachers: list[Teacher] = field(default_factory=list)  # of each fold, and last of all rows
    depth_limit: int = field(init=False)
    lut_formats: dict[str, Format] = field(init=False)  # in which the networks read the columns of numbers
    lut_chosen: LutTrial | None = None  # unless the rules are to stay

    _sizes: dict[bytes, CircuitSize] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Table, settings: Settings, toolchain: Toolchain | None) -> TrainingRun:
        """The state before the first stage."""
        predictor = None if settings.teacher is None else predictor_for(settings.teacher, table)
        taught = predictor.relabelled(table) if predictor else table
        check_resampling(taught, settings)
        balanced = resample(taught, settings)
        fuller = max(balanced, taught, key=len)  # undersampling must not narrow a port, or drop a category
        sample = Sample.of(balanced, describe(fuller.features, settings))
        real = sample if balanced is taught else Sample.of(taught, sample.columns)
        pixels = pixel_places(table, sample.columns, settings.image_shape) if settings.image_shape else None
        return cls(table, settings, toolchain, real, sample, class_weights(sample, settings), pixels, predictor)

    @property
    def fabric(self) -> Fabric:
        """The logic that the circuit is meant for."""
        return FABRICS[self.settings.target]

    @cached_property
    def pool(self) -> WorkerPool:
        """It starts at its first use, and ends with `resources`."""
        return self.resources.enter_context(worker_pool(self.settings.jobs, self.settings.seed))

    def model_of(self, soma: AnyBody) -> Model:
        """A circuit with its ports, but with no record of its training."""
        table, kept = self.table, self.settings.ports_like
        soma, task = self.sample.restored(soma, kept)
        return Model(
            label=table.label,
            classes=table.classes,
            task=task,
            features=tuple(table.features.columns),
            columns=table.columns,
            missing=table.missing,
            radix=dict(table.radix),
            units=dict(table.units),
            inputs=inputs_for(soma, self.sample.columns, keep_unused=kept is not None),
            soma=soma,
        )

    @cached_property
    def lut_plan(self) -> LutPlan:
        """The work that the search for LUTs gets."""
        from dnm2hw.train.select.lut_plan import LutPlan

        return LutPlan(self.plan, self.fabric.lut_inputs)

    def measure(self, body: AnyBody) -> CircuitSize:
        """By synthesis, which runs once for each circuit."""
        assert self.toolchain
        key = msgspec.json.encode(body)
        if key not in self._sizes:
            with self.counting():
                self._sizes[key] = _NOTHING if body.is_constant else self.toolchain.measure(self.model_of(body))
        return self._sizes[key]

    def count_luts(self, body: AnyBody) -> int:
        """The LUTs of `measure`."""
        return self.measure(body).luts

    @contextmanager
    def counting(self) -> Iterator[None]:
        """Turns a failure of the toolchain into `Uncounted`, so that the circuit so far is not lost."""
        try:
            yield
        except (OSError, UserError) as error:
            raise Uncounted(f"the LUTs could not be counted: {error}") from error
