"""What `explain` prints: a model's rules, or why it gave one row its answer."""

import math

from dnm2hw.model import Input, Model, NumberInput, Values
from dnm2hw.model.wording import label_text
from dnm2hw.report.bodies import view_of
from dnm2hw.report.heads import head_view
from dnm2hw.report.reasons import paragraph
from dnm2hw.text import name, number


def rules_text(model: Model, limit: int | None = None) -> str:
    """The model in words. With a `limit`, only the first of very many dendrites or fences are listed."""
    if own_text := view_of(model).text:
        return own_text(model, model.soma, limit)
    lines = model.rule_lines()
    if limit is not None:
        body = len(lines) - len(model.soma.describe(model.label, model.head))  # where its lines start
        _shorten(lines, len(lines) - 1, len(model.soma.dendrites), limit, "dendrites")
        _shorten(lines, body, len(model.head.fences), limit // 2, "fences")
    return "\n".join(lines)


def _shorten(lines: list[str], end: int, count: int, limit: int, nouns: str) -> None:
    """Of the `count` lines before `end`, keep only the first ones if there are more than `limit`."""
    if count > limit:
        hidden = count - limit * 2 // 3
        lines[end - hidden : end] = [f"  ... and {hidden:,} more {nouns}, which `dnm2hw explain` lists"]


def decision_text(model: Model, row: Values) -> str:
    """The answer for `row`, which has one value for each input, then those values, and the reasons."""
    model, row = model.without_front_end(), model.body_values(row)
    answer = model.head.answer_text(model.decide(row, 1)[0])
    paragraphs = [f"The circuit answers {answer} for {label_text(model.label)}."]
    if model.inputs:
        values = [(name(port.column), _value_text(port, row[port.column][0])) for port in model.inputs]
        paragraphs.append(paragraph("Inputs", values))
    reasons = head_view(model).reasons(row, view_of(model).reasons(model, model.soma, row))
    return "\n\n".join([*paragraphs, *reasons])


def _value_text(port: Input, value: float) -> str:
    if isinstance(port, NumberInput):
        gap = "missing" if port.gap_code else f"missing, taken as {number(port.fill)}"
        return gap if math.isnan(value) else number(value)
    return name(port.categories[int(value)]) if value < len(port.categories) else "missing, or not seen in training"
