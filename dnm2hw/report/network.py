"""What can be said in words of a LUT network: what it reads, how much that matters, and the rules that it grew from."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dnm2hw.model import In, LutNetwork, Model, Origin, Values
from dnm2hw.model.influence import labels_with
from dnm2hw.model.luts import Read, read_text
from dnm2hw.model.wording import range_text, synapse_text
from dnm2hw.report.heads import head_view
from dnm2hw.report.reasons import paragraph
from dnm2hw.text import aligned, counted, name, number, percent

_SHOWN_CHANGES = 12


class ColumnUse(NamedTuple):
    """What a network reads of one column. A share is None in a model that has no record of its training rows."""

    column: str
    share: float | None
    coding: str  # how a number becomes bits
    reads: list[tuple[str, float | None]]  # each in words, with its own share


def column_uses(model: Model, network: LutNetwork) -> list[ColumnUse]:
    """The column that matters most comes first, and so does a number's highest bit."""
    influence = model.evidence.influence if model.evidence else None
    shares = influence.reads if influence else [None] * len(network.reads)
    uses: dict[str, ColumnUse] = {}
    pairs = zip(network.reads, shares, strict=True)
    for read, share in sorted(pairs, key=lambda pair: 0 if isinstance(pair[0], In) else -pair[0].place):
        format = network.formats.get(read.column)
        coding = f"{range_text(format)} in steps of {number(format.step)}" if format else "categories"
        use = ColumnUse(read.column, influence.columns[read.column] if influence else None, coding, [])
        uses.setdefault(read.column, use).reads.append((_short_text(read), share))
    return sorted(uses.values(), key=lambda use: -(use.share or 0))


def _short_text(read: Read) -> str:
    return synapse_text(read) if isinstance(read, In) else f"bit {read.place}"


def approximation(origin: Origin) -> str:
    """What must stand above the rules that a network grew from."""
    agreement = head_view(origin.rules).agreement(origin.agreement)
    return f"An approximation: the rules that the network grew from. They are not the circuit, and {agreement}."


def network_text(model: Model, network: LutNetwork, limit: int | None) -> str:
    """What `explain` prints. With a `limit`, it has only that many columns, and leaves out the rules."""
    lines = model.rule_lines()
    paragraphs = ["\n".join(lines[: len(lines) - len(network.columns)])]
    if uses := column_uses(model, network):
        shown = uses if limit is None or len(uses) <= limit else uses[: limit * 2 // 3]
        rows = [
            (name(column), percent(share), coding, ", ".join(text + _in_brackets(part) for text, part in reads))
            for column, share, coding, reads in shown
        ]
        table = aligned([("column", "matters", "read as", "bits"), *rows], "<><<")
        hidden = len(uses) - len(shown)
        rest = f"\n  ... and {hidden} more columns, which `dnm2hw explain` lists" if hidden else ""
        paragraphs.append(f"A column or a bit matters by {head_view(model).matters}.\n{table}{rest}")
    if model.origin and limit is None:
        paragraphs.append(f"{approximation(model.origin)}\n{model.origin.rules}")
    return "\n\n".join(paragraphs)


def _in_brackets(share: float | None) -> str:
    return "" if share is None else f" ({share:.1%})"


def network_reasons(model: Model, network: LutNetwork, row: Values) -> Iterator[str]:
    """The single bits on which the answer hangs, those that move it most first, and what the rules would answer."""
    (answer,) = network.labels(model.signals(row, 1))
    reads = network.read_signals(model.signals(row, 1))
    flips = [{signal: ~bits} for signal, bits in enumerate(reads)]
    others = labels_with(network, reads, flips)[:, 0] if reads else np.zeros(0, int)
    moves = np.abs(others - answer) if network.tally and network.tally.is_sum else (others != answer).astype(int)
    changes = [
        (read_text(network.reads[at]), f"is {reads[at][0] & 1}", f"otherwise {model.head.answer_text(others[at])}")
        for at in np.argsort(-moves, kind="stable")[: np.count_nonzero(moves)]
    ]
    hidden = len(changes) - _SHOWN_CHANGES
    more = f"\n  ... and {counted(hidden, 'other')}" if hidden > 0 else ""
    if changes:
        yield paragraph("The answer hangs on each of these", changes[:_SHOWN_CHANGES]) + more
    else:
        yield "No single bit would change the answer."
    if model.origin and all(port.column in row for port in model.origin.rules.inputs):
        guess = model.origin.rules.head.answer_text(model.origin.rules.decide(row, 1)[0])
        yield f"The rules that the network grew from, which only approximate it, answer {guess}."
