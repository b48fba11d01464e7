"""Putting the header together. The templates in hdl_templates/c have all that is the same for every model."""

from collections.abc import Sequence

from dnm2hw.emission.backends.c import syntax
from dnm2hw.emission.backends.c.bodies import logic_of
from dnm2hw.emission.backends.c.front_end import member_of, step_of
from dnm2hw.emission.backends.c.heads import alarm_of, answer_of
from dnm2hw.emission.backends.c.masks import masked_logic
from dnm2hw.emission.backends.c.readers import CodeReader, ValueReader
from dnm2hw.emission.design import Design, meanings
from dnm2hw.emission.manifest import Manifest, manifest_of
from dnm2hw.emission.templates import render
from dnm2hw.model import Model


def header_of(design: Design) -> str:
    """One model and one set of options always give the same text."""
    model, manifest, name = design.outside, manifest_of(design), design.options.name
    code_bits = syntax.integer_bits(_codes(model))
    columns = {column.column: column for column in model.inputs}

    def elements(array: str) -> dict[str, str]:
        return {port.column: f"{array}[{name.upper()}_IN_{port.port.upper()}]" for port in manifest.inputs}

    values = ValueReader(name, "row", "const double {}[]", columns, elements("row"), code_bits)
    codes = CodeReader(name, "codes", f"const {name}_code {{}}[]", columns, elements("codes"), code_bits)
    body_reader = _feature_reader(model, codes) if model.front_end else codes
    return render(
        "c/header.h",
        name=name,
        NAME=name.upper(),
        manifest=manifest,
        model=model,
        meanings=meanings(design.model, model),
        code_bits=code_bits,
        sum_bits=syntax.integer_bits(_sums(model, manifest)),
        encoded=[values.encoded(column) for column in model.inputs],
        step=model.front_end and step_of(model.front_end, codes),
        codes=body_reader,
        logic=logic_of(model.soma, model.head, body_reader),
        values=values,
        masked=None if model.front_end else masked_logic(model.soma, values),
        answer_of=answer_of,
        alarm_of=alarm_of,
        c=syntax,
    )


def _feature_reader(model: Model, codes: CodeReader) -> CodeReader:
    features = {column.column: column for column in model.body_inputs}
    members = {column: f"window->{member_of(index)}" for index, column in enumerate(features)}
    return CodeReader(codes.name, "window", f"const {codes.name}_window *{{}}", features, members, codes.code_bits)


def _codes(model: Model) -> Sequence[int]:
    """The ends of all that is held as a code: ports and, for signals, traces and features."""
    formats = [*(column.format for column in (*model.inputs, *model.body_inputs)), *model.soma.formats.values()]
    features = model.front_end.features if model.front_end else ()
    traces = [end for feature in features for trace in feature.traces for end in trace.bounds]
    spans = [trace.level.most - trace.level.least for feature in features for trace in feature.traces if trace.delay]
    return [*(end for format in formats for end in (format.least, format.most)), *traces, *spans]


def _sums(model: Model, manifest: Manifest) -> Sequence[int]:
    """The ends of all that is held as a sum: scores, the margin between two of them, and a threshold."""
    reach = sum(max(map(abs, ends)) for ends in model.soma.tally.ranges) if model.soma.tally else 0
    return [reach, -1 << manifest.threshold.width - 1 if manifest.threshold else 0]
