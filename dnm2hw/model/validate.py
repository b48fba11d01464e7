"""What a model must satisfy beyond its types, so that whatever loads can be evaluated, emitted and reported."""

import math
from collections import Counter
from collections.abc import Iterable

from dnm2hw.errors import UserError
from dnm2hw.model.evidence import Evidence
from dnm2hw.model.inputs import CategoryInput, Format, Input, NumberInput
from dnm2hw.model.model import FORMAT, Model, NeuronRecord
from dnm2hw.model.soma import Priority, Soma, dendrites_of, synapses_of
from dnm2hw.model.synapse import AtLeast, Below, Synapse

MAX_WEIGHT = 1 << 20
_MAX_COUNT = 1 << 53


def validate(model: Model) -> None:
    """Raise a `UserError` that names the first thing that is wrong."""
    _require(1 <= model.format <= FORMAT, f"there is no format {model.format}")
    _require(len(model.classes) >= 2, "it has fewer than two classes")
    _distinct("class", model.classes)
    _distinct("feature", model.features)
    _distinct("column", model.columns)
    _distinct("input", (port.column for port in model.inputs))
    features = set(model.features)
    for port in model.inputs:
        _require(port.column in features, f"input {port.column!r} is not among the features")
        _input(port)
    _require(not model.columns or features <= set(model.columns), "a feature is not among the columns")
    inputs = {port.column: port for port in model.inputs}
    for synapse in synapses_of(model.soma):
        _synapse(synapse, inputs.get(synapse.column))
    _soma(model.soma, len(model.classes))
    if model.evidence:
        _evidence(model.evidence, model.soma, len(model.classes))
    if model.training and model.training.neuron:
        _neuron(model.training.neuron, len(model.classes))
    for number, point in enumerate(model.curve, 1):
        try:
            _require(0 <= point.luts < _MAX_COUNT, "its size is out of range")
            _require(0 <= point.validation <= 1, "its score does not lie between 0 and 1")
            _require(not point.model.curve, "it has a curve of its own")
            _require(point.model.format == model.format, "it has another format number")
            _require(point.model.classes == model.classes, "it has other classes")
            validate(point.model)
        except UserError as error:
            raise UserError(f"at point {number} of the curve, {error}") from None


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise UserError(complaint)


def _distinct(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).most_common(1):
        _require(count == 1, f"{what} {name!r} is listed twice")


def _input(port: Input) -> None:
    if isinstance(port, CategoryInput):
        _distinct(f"in {port.column!r}, category", port.categories)
    else:
        for format in _formats(port):
            _require(math.isfinite((1 << format.width) * format.step), f"the range of {port.column!r} is not finite")
        _require(math.isfinite(port.fill), f"the fill value of {port.column!r} is not finite")


def _formats(port: NumberInput) -> list[Format]:
    return [port.format, port.wide] if port.wide else [port.format]


def _synapse(synapse: Synapse, port: Input | None) -> None:
    column = repr(synapse.column)
    if port is None:
        raise UserError(f"a synapse tests {column}, which is no input")
    if isinstance(synapse, AtLeast | Below):
        if not isinstance(port, NumberInput):
            raise UserError(f"a synapse has a threshold for {column}, which holds categories")
        for format in _formats(port):
            step, threshold = format.step, f"threshold {synapse.threshold!r} of {column}"
            # At the lower end itself, a value that saturates would pass in the gates and fail in software.
            inside = format.least * step < synapse.threshold <= format.most * step
            _require(inside, f"{threshold} does not lie inside its port's range")
            _require(synapse.threshold % step == 0, f"{threshold} is no multiple of its port's step, {step!r}")
    elif not isinstance(port, CategoryInput):
        raise UserError(f"a synapse lists categories for {column}, which holds numbers")
    elif unknown := set(synapse.categories).difference(port.categories):
        raise UserError(f"a synapse lists {min(unknown)!r}, which is no category of {column}")


def _soma(soma: Soma, classes: int) -> None:
    if isinstance(soma, Priority):
        for label in soma.answers:
            _require(0 <= label < classes, f"the soma names class {label}, but they run from 0 to {classes - 1}")
        return
    for weights in (soma.biases, *(ballot.weights for ballot in soma.branches)):
        _require(len(weights) == classes, f"a vote has {len(weights)} weights for {classes} classes")
        _require(max(map(abs, weights)) <= MAX_WEIGHT, f"a vote's weight lies beyond ±{MAX_WEIGHT}")


def _evidence(evidence: Evidence, soma: Soma, classes: int) -> None:
    _require(_shaped(evidence.confusion, classes, classes), "the confusion matrix does not fit the classes")
    counts = [count for row in evidence.confusion for count in row]
    _require(min(counts) >= 0 and 0 < sum(counts) < _MAX_COUNT, "the confusion matrix holds impossible counts")
    _require(len(evidence.dendrites) == len(dendrites_of(soma)), "the evidence does not fit the dendrites")
    rows = evidence.rows
    for each in evidence.dendrites:
        _require(0 <= each.right <= each.reached <= each.fired <= rows, "a dendrite's evidence is impossible")
    if isinstance(soma, Priority):
        _require(_shaped(evidence.shares, len(soma.branches) + 1, classes), "the shares do not fit the rules")
        for shares, answer in zip(evidence.shares, soma.answers, strict=True):
            _require(all(0 < share <= 1 for share in shares), "a share does not lie between 0 and 1")
            _require(shares.index(max(shares)) == answer, "a rule's shares favour another class than the rule does")
    else:
        _require(1e-9 < evidence.sharpness < 1e9, "the sharpness is out of range")


def _neuron(neuron: NeuronRecord, classes: int) -> None:
    _require(len(neuron.w) == len(neuron.q) == (1 if classes == 2 else classes), "the neurons do not fit the classes")
    dendrites = len(neuron.w[0])
    fits = all(_shaped(matrix, dendrites, len(neuron.inputs)) for matrix in (*neuron.w, *neuron.q))
    _require(fits and dendrites * len(neuron.inputs) > 0, "the neuron's w and q do not fit its inputs")


def _shaped(matrix: tuple[tuple[float, ...], ...], rows: int, columns: int) -> bool:
    return len(matrix) == rows and all(len(row) == columns for row in matrix)
