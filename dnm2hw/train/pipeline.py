"""From a table to a model: optimise, prune, refine."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, fields
from math import ceil

import numpy as np
from msgspec.structs import replace

from dnm2hw.data.table import Table
from dnm2hw.errors import UserError
from dnm2hw.model import CurvePoint, Model, Soma, Training, annotate, simplify
from dnm2hw.model.soma import dendrites_of
from dnm2hw.neuron.evolve import Optimised, optimise
from dnm2hw.neuron.neuron_fitness import TrainedNeuron
from dnm2hw.progress import log
from dnm2hw.sample.columns import describe, inputs_for
from dnm2hw.sample.rows import Sample
from dnm2hw.settings import Settings
from dnm2hw.train.compilation import announced
from dnm2hw.train.objective import class_weights, measure
from dnm2hw.train.outcome import Outcome, Point
from dnm2hw.train.resample import check_resampling, resample
from dnm2hw.train.rules.trim import trim

CountLuts = Callable[[Model], int]


@dataclass(frozen=True)
class Trained:
    model: Model
    neuron: TrainedNeuron | None  # the continuous one, under neuron fitness


class Interrupted(KeyboardInterrupt):
    """Ctrl-C came after the first circuit. `model` is the best one so far, and it keeps to the budget."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model = model


class Uncounted(UserError):
    """Synthesis could not count the LUTs. `model` is the circuit that was trained, and promises no budget."""

    def __init__(self, message: str, model: Model | None = None) -> None:
        super().__init__(message)
        self.model = model


def train(table: Table, settings: Settings, count_luts: CountLuts | None = None) -> Trained:
    if settings.max_luts is not None and count_luts is None:
        raise UserError("a budget needs a function that counts LUTs")
    if settings.ports_like:
        table = table.with_classes(settings.ports_like.classes)
    if table.weights is not None and not table.weights.all():
        table = table.take(np.flatnonzero(table.weights))
    with announced():
        return _Run(table, settings, count_luts).train()


class _Run:
    def __init__(self, table: Table, settings: Settings, count_luts: CountLuts | None) -> None:
        self.table, self.settings, self.count_luts = table, settings, count_luts
        check_resampling(table, settings)
        balanced = resample(table, settings)
        fuller = max(balanced, table, key=len)  # undersampling must not narrow a port, or drop a category
        self.sample = Sample.of(balanced, describe(fuller.features, settings))
        self.real = self.sample if balanced is table else Sample.of(table, self.sample.columns)

    def train(self) -> Trained:
        settings, weights = self.settings, class_weights(self.sample, self.settings)
        log.info("Evolving the neuron with %s", _plain(settings.optimizer))
        optimised = optimise(self.sample.table, self.sample.columns, self.sample.weighted(weights).weights, settings)
        outcome = Outcome(Point(optimised.soma), weights)
        try:
            return self._finish(outcome, optimised)
        except Uncounted as failure:
            self.settings = dataclasses.replace(settings, max_luts=None)
            failure.model = self._model(outcome, optimised)
            raise

    def _finish(self, outcome: Outcome, optimised: Optimised) -> Trained:
        settings = self.settings
        try:
            if settings.refine:
                from dnm2hw.train.refine import refine  # loads scikit-learn, which the papers' methods do without

                refine(self.real, self.sample, settings, outcome, self._count)
            model = self._model(outcome, optimised)
        except KeyboardInterrupt:
            log.info("Stopping with the best circuit so far; press Ctrl-C again to drop it")
            raise Interrupted(self._model(outcome, optimised)) from None
        if not dendrites_of(model.soma):
            log.warning("the circuit is constant: %s", self._why_constant(optimised))
        return Trained(model, optimised.neuron)

    def _model(self, outcome: Outcome, optimised: Optimised) -> Model:
        settings, table = self.settings, self.table
        if settings.max_luts is not None and not outcome.best.counted:
            weighted = self.sample.weighted(outcome.class_weights)
            outcome.improve(*trim(simplify(outcome.best.soma), weighted, settings.max_luts, self._count), counted=True)
        weights = outcome.class_weights[table.labels] * (1 if table.weights is None else table.weights)
        record = _record(settings) | {"measure": measure(settings, self.real)}
        if outcome.rising_at:
            record["rising_at"] = ceil(outcome.rising_at)

        def finished(point: Point) -> Model:
            soma = simplify(point.soma)
            training = Training("refine" if settings.refine and soma != optimised.soma else "prune", record)
            if point is outcome.best:
                neuron = None if settings.refine else optimised.record
                training = replace(training, convergence=optimised.convergence, neuron=neuron)
            return annotate(replace(self._circuit(soma), training=training), table.features, table.labels, weights)

        model = finished(outcome.best)
        curve = [
            CurvePoint(ceil(point.luts), point.counted, round(point.validation, 6), own)
            for point in outcome.curve()
            if point.validation is not None
            for own in [model if point is outcome.best else finished(point)]
        ]
        return replace(model, curve=tuple(curve))

    def _circuit(self, soma: Soma) -> Model:
        table = self.table
        return Model(
            label=table.label,
            classes=table.classes,
            features=tuple(table.features.columns),
            columns=table.columns,
            missing=table.missing,
            inputs=inputs_for(soma, self.sample.columns, keep_unused=self.settings.ports_like is not None),
            soma=soma,
        )

    def _count(self, soma: Soma) -> int:
        assert self.count_luts
        try:
            return self.count_luts(self._circuit(soma)) if dendrites_of(soma) else 0
        except (OSError, UserError) as error:
            raise Uncounted(f"the LUTs could not be counted: {error}") from error

    def _why_constant(self, optimised: Optimised) -> str:
        budget = self.settings.max_luts
        if budget is not None and dendrites_of(optimised.soma):
            soma = "circuit" if self.settings.soma == "auto" else f"{self.settings.soma} soma"
            return f"no better {soma} was found that fits in {budget} LUTs"
        return "no test of these columns was found to predict the label"


def _record(settings: Settings) -> dict[str, str | int | float | bool | None]:
    """The settings that bear on the model. The ports themselves show what formats were asked for."""
    names = [field.name for field in fields(settings) if field.name not in ("jobs", "formats", "ports_like")]
    return {name: _plain(getattr(settings, name)) for name in names}


def _plain(value: object) -> str | int | float | bool | None:
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, tuple | list):
        return ", ".join(value)
    return getattr(value, "__name__", type(value).__name__) if callable(value) else str(value)
