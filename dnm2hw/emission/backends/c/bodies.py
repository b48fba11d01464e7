"""Each kind of body as C. Where speed counts, it has no branches, since a processor cannot predict them."""

from collections.abc import Iterator, Sequence
from functools import singledispatch
from typing import NamedTuple

from dnm2hw.emission.backends.c.readers import CodeReader
from dnm2hw.emission.backends.c.syntax import bare, comment, joined
from dnm2hw.model import Body, Branch, Head, In, Lut, LutNetwork, Priority, RuleBody, Vote
from dnm2hw.model.luts import read_text
from dnm2hw.model.wording import dendrite_name, dendrite_text

_PART_DENDRITES = 250  # in one function; a compiler's time grows faster than a function's length


class Logic(NamedTuple):
    """Statements that add to `scores[]` if the body has a tally, and else set `label` if they find one."""

    parts: list[list[str]]  # to be run in order; each stands alone
    default: int = 0  # the label before the first part


@singledispatch
def logic_of(body: Body, head: Head, reader: CodeReader) -> Logic:
    """`head` gives the words of the comments."""
    raise NotImplementedError(f"a {body.kind} body has no C")


@logic_of.register
def _priority(body: Priority, head: Head, reader: CodeReader) -> Logic:
    """The last rule comes first, so that an earlier one overrules it."""
    parts = []
    for part in _parts(body):
        statements: list[str] = []
        for first, rule in reversed(part):
            statements += _words(rule, first, head)
            statements.append(f"label ^= -{_fires(rule, reader)} & (label ^ {rule.main_class});")
        parts.append(statements)
    return Logic(parts[::-1], body.default)


@logic_of.register
def _vote(body: Vote, head: Head, reader: CodeReader) -> Logic:
    parts = []
    for part in _parts(body):
        statements: list[str] = []
        for first, ballot in part:
            if any(weights := ballot.weights):  # type: ignore[attr-defined]
                statements += _words(ballot, first, head)
                statements.append(f"const int {dendrite_name(first)} = {bare(_fires(ballot, reader))};")
                statements += cast(dendrite_name(first), weights)
        parts.append(statements)
    return Logic(parts)


@logic_of.register
def _network(body: LutNetwork, head: Head, reader: CodeReader) -> Logic:
    """Signals have their numbers in the model file. Those that nothing depends on are left out."""
    first = len(body.reads)
    names = [f"{'read' if signal < first else 'lut'}_{signal}" for signal in range(first + len(body.luts))]
    ballots = [pair for pair in zip(body.outputs, body.weights, strict=False) if any(pair[1])]
    live = {signal for signal, _ in ballots} if body.tally else set(body.outputs)
    for signal, lut in reversed(list(enumerate(body.luts, first))):
        if signal in live:
            live.update(lut.inputs)

    statements: list[str] = []
    numbers: dict[str, str] = {}
    for signal, read in enumerate(body.reads):
        if signal not in live:
            continue
        if isinstance(read, In):
            bit = f"(unsigned){reader.test(read)}"
        else:
            if read.column not in numbers:
                numbers[read.column] = number = f"number_{len(numbers) + 1}"
                code, word = reader.code(read.column, body.formats[read.column]), f"{reader.name}_word"
                statements.append(f"const {word} {number} = ({word}){code};")
            bit = f"{numbers[read.column]} >> {read.place} & 1"
        statements.append(f"const unsigned {names[signal]} = {bit};  {comment(read_text(read))}")
    for signal, lut in enumerate(body.luts, first):
        if signal in live:
            statements.append(f"const unsigned {names[signal]} = {_look_up(lut, names)};")

    if body.tally:
        return Logic([statements + [line for at, weights in ballots for line in cast(f"(int){names[at]}", weights)]])
    statements.append(f"label = (int){_spelled([names[signal] for signal in body.outputs])};")
    if body.classes < (codes := 1 << len(body.outputs)):
        statements.append(f"label -= label < {body.classes} ? 0 : {codes // 2};  // so that it is always a class")
    return Logic([statements])


def _parts(body: RuleBody) -> Iterator[list[tuple[int, Branch]]]:
    """The branches that can fire, each with the index of its first dendrite."""
    part: list[tuple[int, Branch]] = []
    first = 0
    for branch in body.branches:
        if part and first - part[0][0] >= _PART_DENDRITES:
            yield part
            part = []
        if branch.dendrites:
            part.append((first, branch))
        first += len(branch.dendrites)
    yield part


def _words(branch: Branch, first: int, head: Head) -> Iterator[str]:
    for place, dendrite in enumerate(branch.dendrites):
        opening = "or" if place else f"{branch.outcome(head)} if"
        yield comment(f"{dendrite_name(first + place)}: {opening} {dendrite_text(dendrite)}")


def _fires(branch: Branch, reader: CodeReader) -> str:
    return joined("|", [joined("&", list(map(reader.test, dendrite)), "1") for dendrite in branch.dendrites], "0")


def cast(ballot: str, weights: Sequence[int]) -> Iterator[str]:
    """The statements that add `weights` to the scores if `ballot` is 1."""
    for score, weight in enumerate(weights):
        if weight:
            yield f"scores[{score}] {'+' if weight > 0 else '-'}= {f'{abs(weight)} * ' * (abs(weight) > 1)}{ballot};"


def _look_up(lut: Lut, names: Sequence[str]) -> str:
    """A plain literal may have only 16 bits."""
    table = f"{lut.bits:#x}u" if len(lut.inputs) <= 4 else f"UINT{1 << len(lut.inputs)}_C({lut.bits:#x})"
    return f"{table} >> {_spelled([names[signal] for signal in lut.inputs])} & 1" if lut.inputs else table


def _spelled(bits: Sequence[str]) -> str:
    """The number that has these `bits`, the lowest first. Nested like this, each takes one instruction."""
    return f"({bits[0]} + 2 * {_spelled(bits[1:])})" if len(bits) > 1 else bits[0]
