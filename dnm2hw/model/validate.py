"""What a model must satisfy beyond its types, so that whatever loads can be evaluated, emitted and reported."""

from dnm2hw.errors import UserError
from dnm2hw.model.checks import MAX_COUNT, has_shape, require, require_distinct
from dnm2hw.model.model import FORMAT, CurvePoint, Model, NeuronRecord, Origin


def validate(model: Model) -> None:
    """Raise a `UserError` that names the first thing that is wrong with `model`."""
    require(1 <= model.format <= FORMAT, f"there is no format {model.format}")
    _validate_columns(model)
    if model.front_end:
        model.front_end.validate(model.inputs)
    columns = {port.column: port for port in model.body_inputs}
    model.head.validate(model.soma, columns)
    model.soma.validate(columns, len(model.classes))
    if model.evidence:
        model.evidence.validate(model.soma, len(model.classes))
    if model.training and model.training.neuron:
        _validate_neuron(model.training.neuron, len(model.classes))
    if model.origin:
        _validate_origin(model.origin, model)
    for number, point in enumerate(model.curve, 1):
        try:
            _validate_point(point, model)
        except UserError as error:
            raise UserError(f"at point {number} of the curve, {error}") from None


def _validate_columns(model: Model) -> None:
    require_distinct("feature", model.features)
    require_distinct("column", model.columns)
    require_distinct("input", (port.column for port in model.inputs))
    features = set(model.features)
    for port in model.inputs:
        require(port.column in features, f"input {port.column!r} is not among the features")
        port.validate()
    require(not model.columns or features <= set(model.columns), "a feature is not among the columns")
    known = {model.label, *features, *model.columns}
    for column in (*model.radix, *model.units):
        require(column in known, f"a radix or a unit is given for {column!r}, which is no column")
    for radix in model.radix.values():
        require(radix in ("hex", "bin", "oct"), f"a radix is hex, bin or oct, not {radix!r}")


def _validate_neuron(neuron: NeuronRecord, classes: int) -> None:
    require(len(neuron.w) == len(neuron.q) == (1 if classes <= 2 else classes), "the neurons do not fit the classes")
    dendrites = len(neuron.w[0])
    fits = all(has_shape(matrix, dendrites, len(neuron.inputs)) for matrix in (*neuron.w, *neuron.q))
    require(fits and dendrites * len(neuron.inputs) > 0, "the neuron's w and q do not fit its inputs")


def _validate_origin(origin: Origin, model: Model) -> None:
    rules = origin.rules
    require((model.form, rules.form) == ("luts", "rules"), "only a LUT network has an origin, and that is rules")
    require(rules.classes == model.classes and not rules.curve, "the rules that it grew from do not fit it")
    scores = origin.agreement, origin.validation or 0, origin.network_validation or 0
    possible = all(model.head.worst_score <= score <= 1 for score in scores) and 0 <= origin.luts < MAX_COUNT
    require(possible, "a figure of the rules that it grew from is out of range")
    try:
        validate(rules)
    except UserError as error:
        raise UserError(f"in the rules that it grew from, {error}") from None


def _validate_point(point: CurvePoint, model: Model) -> None:
    require(0 <= point.luts < MAX_COUNT, "its size is out of range")
    require(model.head.worst_score <= point.validation <= 1, "its score does not lie between 0 and 1")
    require(not point.model.curve, "it has a curve of its own")
    require(point.model.format == model.format, "it has another format number")
    require(point.model.classes == model.classes, "it has other classes")
    require(type(point.model.task) is type(model.task), "it has another task")
    validate(point.model)
