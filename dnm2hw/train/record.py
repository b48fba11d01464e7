"""The model that a run ends with: its best circuit, the record of how it was trained, and the curve of other sizes."""

from dataclasses import fields
from math import ceil

from msgspec.structs import replace

from dnm2hw.model import CurvePoint, Model, Origin, Training, annotate
from dnm2hw.train.objective import measure
from dnm2hw.train.outcome import Point
from dnm2hw.train.run import TrainingRun

Scalar = str | int | float | bool | None
_UNRECORDED = ("jobs", "formats", "ports_like", "teacher")  # the first changes no model; the others are no scalars


def finished_model(run: TrainingRun) -> Model:
    """The best circuit so far, ready to be saved."""
    best = _annotated(run, run.outcome.best)
    curve = []
    for point in run.outcome.curve():
        if point.validation is not None:
            model = best if point is run.outcome.best else _annotated(run, point)
            curve.append(CurvePoint(ceil(point.luts), point.counted, round(point.validation, 6), model))
    return replace(best, curve=tuple(curve))


def recorded(setting: object) -> Scalar:
    """A setting's value as the model file holds it."""
    if isinstance(setting, str | int | float | None):
        return setting
    if isinstance(setting, tuple | list):
        return ", ".join(setting)
    return getattr(setting, "__name__", type(setting).__name__) if callable(setting) else str(setting)


def _annotated(run: TrainingRun, point: Point) -> Model:
    table, refine = run.table, run.settings.refine
    soma = point.soma.simplified()
    training = Training("refine" if refine and soma != run.pruned else "prune", _settings_record(run))
    if point is run.outcome.best:
        neuron = None if refine else run.evolved.record
        training = replace(training, convergence=run.evolved.convergence, neuron=neuron)
    if point.origin:
        training = replace(training, origin=_origin(run, point, point.origin))
    weights = run.class_weights[table.strata] * (1 if table.weights is None else table.weights)
    return annotate(replace(run.model_of(soma), training=training), table.features, table.labels, weights)


def _origin(run: TrainingRun, network: Point, rules: Point) -> Origin:
    agreement = max(0.0, run.real.agreement(run.real.answers(network.soma), run.real.answers(rules.soma)))
    scores = [None if point.validation is None else round(point.validation, 6) for point in (rules, network)]
    return Origin(_annotated(run, rules), round(agreement, 6), ceil(rules.luts), *scores)


def _settings_record(run: TrainingRun) -> dict[str, Scalar]:
    names = [field.name for field in fields(run.settings) if field.name not in _UNRECORDED]
    record = {name: recorded(getattr(run.settings, name)) for name in names}
    record["measure"] = measure(run.settings, run.real)
    if run.predictor:  # validation was against its answers
        record |= {"teacher": run.predictor.name, "measure": str(record["measure"]).replace("accuracy", "agreement")}
    if run.outcome.rising_at:
        record["rising_at"] = ceil(run.outcome.rising_at)
    return record
