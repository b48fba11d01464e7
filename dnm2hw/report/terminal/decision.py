"""Why the circuit gave one row its class."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dnm2hw.model import Ballot, Dendrite, Input, Model, NumberInput, Priority, Rule, Values, Vote
from dnm2hw.model.evaluate import Evaluation
from dnm2hw.model.soma import branches_of
from dnm2hw.model.wording import dendrite_name, dendrite_text, fallback, name, number, outcome_text, synapse_text
from dnm2hw.report.terminal.text import aligned, counted

_SHOWN_MISSES = 12


class _Seat(NamedTuple):
    """A dendrite and its place in the soma."""

    name: str
    place: int  # of its branch
    branch: Rule | Ballot
    dendrite: Dendrite
    fired: bool


def decision(model: Model, row: Values) -> str:
    """The answer for one row, the values that it rests on, and the dendrites that decided it."""
    signals = Evaluation(model.inputs, row, 1)
    seats = list(_seats(model, signals))
    answer = int(signals.labels(model.soma)[0])
    parts = [f"The circuit answers {name(model.classes[answer])} for {name(model.label)}."]
    if model.inputs:
        parts.append(_part("Inputs", [(name(port.column), _value(port, row[port.column][0])) for port in model.inputs]))
    if isinstance(model.soma, Priority):
        parts.extend(_priority(model, seats, signals))
    else:
        parts.extend(_vote(model, model.soma, seats, signals, answer))
    return "\n\n".join(parts)


def _seats(model: Model, signals: Evaluation) -> Iterator[_Seat]:
    placed = [
        (place, branch, each) for place, branch in enumerate(branches_of(model.soma)) for each in branch.dendrites
    ]
    for index, (place, branch, dendrite) in enumerate(placed):
        yield _Seat(dendrite_name(index), place, branch, dendrite, bool(signals.dendrite(dendrite)[0]))


def _value(port: Input, value: float) -> str:
    if isinstance(port, NumberInput):
        return f"missing, taken as {number(port.fill)}" if math.isnan(value) else number(value)
    return name(port.categories[int(value)]) if value < len(port.categories) else "missing, or not seen in training"


def _priority(model: Model, seats: list[_Seat], signals: Evaluation) -> Iterator[str]:
    first = next((seat.place for seat in seats if seat.fired), len(seats))
    deciding = [_rule(model, seat) for seat in seats if seat.fired and seat.place == first]
    yield _part("Decided by", deciding or [("-", fallback(model)[0], "the default, since no dendrite fires")])
    if missed := [seat for seat in seats if seat.place < first]:
        rows = [(seat.name, _outcome(model, seat), _lack(seat, signals)) for seat in missed[:_SHOWN_MISSES]]
        more = f"\n  ... and {counted(len(missed) - len(rows), 'other')}" if len(missed) > len(rows) else ""
        yield _part("Earlier in the order, but not firing", rows) + more
    if overruled := [_rule(model, seat) for seat in seats if seat.fired and seat.place > first]:
        yield _part("Firing, but later in the order", overruled)


def _vote(model: Model, soma: Vote, seats: list[_Seat], signals: Evaluation, answer: int) -> Iterator[str]:
    fired = [seat for seat in seats if seat.fired]
    rows = [
        (seat.name, "", f"or {dendrite_text(seat.dendrite)}")  # a branch votes once, however many of its dendrites fire
        if before and before.place == seat.place
        else _rule(model, seat)
        for before, seat in zip((None, *fired), fired, strict=False)
    ]
    yield _part("Decided by", [*rows, ("-", *fallback(model))])
    scores = signals.scores(soma)[:, 0].tolist()
    verdict = "<- the largest" if scores.count(scores[answer]) == 1 else "<- the first of the largest"
    table = [
        (name(label), str(scores[index]), verdict if index == answer else "")
        for index, label in enumerate(model.classes)
    ]
    yield f"Scores\n{aligned(table, '<><')}"


def _outcome(model: Model, seat: _Seat) -> str:
    return outcome_text(seat.branch, model.classes)


def _rule(model: Model, seat: _Seat) -> tuple[str, str, str]:
    return seat.name, _outcome(model, seat), f"if {dendrite_text(seat.dendrite)}"


def _lack(seat: _Seat, signals: Evaluation) -> str:
    return "needs " + " and ".join(synapse_text(each) for each in seat.dendrite if not signals.synapse(each)[0])


def _part(heading: str, rows: Sequence[Sequence[str]]) -> str:
    return f"{heading}\n{aligned(rows, '<' * len(rows[0]))}"
