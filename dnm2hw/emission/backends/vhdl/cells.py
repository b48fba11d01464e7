"""VHDL for each of Yosys's cells. Operands are first brought to one width, as the cell's definition has it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from typing import NamedTuple

from msgspec import Struct

from dnm2hw.emission.backends.vhdl.words import Bit, Expression, Word, literal, resized

Read = Callable[[Word], Expression]
_LONGEST_TABLE = 32


class Cell(Struct):
    """As Yosys writes it in JSON. A parameter is a string of bits, highest first."""

    type: str
    parameters: dict[str, str]
    connections: dict[str, list[Bit]]

    def bits(self, parameter: str) -> Word:
        """The parameter as a constant."""
        return self.parameters[parameter][::-1]

    def flag(self, parameter: str) -> bool:
        """Whether the parameter is given, and is not 0."""
        return "1" in self.parameters.get(parameter, "")

    def operand(self, port: str, width: int) -> Word:
        """The input `port`, extended by its own sign."""
        return resized(self.connections[port], width, self.flag(f"{port}_SIGNED"))

    @property
    def width(self) -> int:
        """Of the result."""
        return len(self.connections["Y"])


def _inverted(value: Expression) -> Expression:
    text = f"not ({value.text})" if value.operator else f"not {value.text}"
    return Expression(text, value.width, "not", value.typed)


def _gate(operator: str, left: Expression, right: Expression) -> Expression:
    """A chain of one operator needs no brackets on its left, so it is turned to grow on that side."""
    if right.operator == operator != left.operator:
        left, right = right, left
    text = f"{left.text if left.operator == operator else left.operand} {operator} {right.operand}"
    return Expression(text, left.width, operator, left.typed and right.typed)


def _not(cell: Cell, read: Read) -> Expression:
    return _inverted(read(cell.operand("A", cell.width)))


def _bitwise(operator: str, cell: Cell, read: Read) -> Expression:
    return _gate(operator, *(read(cell.operand(port, cell.width)) for port in "AB"))


def _reduced(operator: str, cell: Cell, read: Read, port: str = "A") -> Expression:
    bits = cell.connections[port] or ["1" if operator == "and" else "0"]
    return reduce(partial(_gate, operator), (read([bit]) for bit in reversed(bits)))


def _none_set(cell: Cell, read: Read) -> Expression:
    return _inverted(_reduced("or", cell, read))


def _choice(then: Expression, condition: str, otherwise: Expression) -> Expression:
    return Expression(f"{then.text} when {condition} else {otherwise.text}", then.width, "when")


def _mux(cell: Cell, read: Read) -> Expression:
    return _choice(read(cell.connections["B"]), _is(read(cell.connections["S"]), True), read(cell.connections["A"]))


def _is(bit: Expression, level: bool) -> str:
    return f"{bit.qualified} = '{level:d}'"


def _comparison(operator: str, cell: Cell, read: Read) -> Expression:
    width = max(1, *(len(cell.connections[port]) for port in "AB"))
    left, right = (read(cell.operand(port, width)) for port in "AB")
    if operator in ("=", "/="):  # on plain bits, since numeric_std warns until every signal has a value
        condition = f"{left.qualified} {operator} {right.operand}"
    else:
        condition = f"{left.number(cell.flag('A_SIGNED'))} {operator} {right.number(cell.flag('A_SIGNED'))}"
    return _choice(literal("1"), condition, literal("0"))


def _low_bits(number: str, present: int, width: int) -> Expression:
    """The lowest `width` bits of an `unsigned` that has `present`."""
    if width == 1:
        return Expression(f"resize({number}, 1)(0)")
    return Expression(f"std_logic_vector({number if present == width else f'resize({number}, {width})'})", width)


def _arithmetic(operator: str, cell: Cell, read: Read) -> Expression:
    """Once they are extended, signed numbers give the same low bits as unsigned ones."""
    left, right = (read(cell.operand(port, cell.width)).number() for port in "AB")
    return _low_bits(f"{left} {operator} {right}", cell.width * (2 if operator == "*" else 1), cell.width)


def _negated(cell: Cell, read: Read) -> Expression:
    return _low_bits(f"0 - {read(cell.operand('A', cell.width)).number()}", cell.width, cell.width)


def _shifted(function: str, cell: Cell, read: Read) -> Expression:
    if cell.flag("B_SIGNED"):
        raise NotImplementedError("a shift by a signed amount has no VHDL")
    width = max(cell.width, len(cell.connections["A"]))
    signed = cell.type == "$sshr" and cell.flag("A_SIGNED")
    amount = read(cell.connections["B"] or "0").number()
    shifted = f"{function}({read(cell.operand('A', width)).number(signed)}, to_integer({amount}))"
    return _low_bits(f"unsigned({shifted})" if signed else shifted, width, cell.width)


def look_up(cell: Cell, read: Read) -> Expression:
    """A kept LUT, by the function that the architecture declares."""
    return _table(cell.bits("LUT"), cell.connections["A"], read)


def _table(entries: Word, inputs: Word, read: Read) -> Expression:
    """A long one is written as its halves: GHDL 2 synthesises a constant as 0 if its lowest 32 bits are."""
    if len(entries) > _LONGEST_TABLE:
        half = len(entries) // 2
        high, low = (_table(part, inputs[:-1], read) for part in (entries[half:], entries[:half]))
        return _choice(high, _is(read(inputs[-1:]), True), low)
    address = read(inputs).text if len(inputs) > 1 else f"(0 => {read(inputs).text})"
    return Expression(f"look_up({literal(entries).text}, {address})")


Translation = Callable[[Cell, Read], Expression]
# One bit of these can stand inside the expression that reads it.
GATES: dict[str, Translation] = {
    "$not": _not,
    "$logic_not": _none_set,
    "$reduce_bool": partial(_reduced, "or"),
    **{f"${operator}": partial(_bitwise, operator) for operator in ("and", "or", "xor")},
    **{f"$reduce_{operator}": partial(_reduced, operator) for operator in ("and", "or", "xor")},
}
_COMPARISONS = {"$eq": "=", "$ne": "/=", "$lt": "<", "$le": "<=", "$gt": ">", "$ge": ">="}
LOGIC: dict[str, Translation] = {
    **GATES,
    "$mux": _mux,
    "$neg": _negated,
    **{kind: partial(_comparison, operator) for kind, operator in _COMPARISONS.items()},
    **{kind: partial(_arithmetic, operator) for kind, operator in {"$add": "+", "$sub": "-", "$mul": "*"}.items()},
    **dict.fromkeys(("$shl", "$sshl"), partial(_shifted, "shift_left")),
    **dict.fromkeys(("$shr", "$sshr", "$shift"), partial(_shifted, "shift_right")),
}
REGISTERS = ("$dff", "$dffe", "$sdff", "$sdffe", "$sdffce")


class Control(NamedTuple):
    """When a register changes, as conditions in VHDL. Registers with the same share one `if`."""

    enable: str | None
    reset: str | None
    reset_waits: bool  # for the enable


class Update(NamedTuple):
    """A register's two assignments."""

    following: str
    cleared: str


def edge_of(register: Cell, read: Read) -> tuple[str, str]:
    """Its clock, and the condition for that clock's edge."""
    clock = read(register.connections["CLK"]).text
    return clock, f"{'rising' if register.flag('CLK_POLARITY') else 'falling'}_edge({clock})"


def control_of(register: Cell, read: Read) -> Control:
    """Its enable and its synchronous reset."""
    enable, reset = (
        _is(read(register.connections[port]), register.flag(f"{port}_POLARITY"))
        if port in register.connections
        else None
        for port in ("EN", "SRST")
    )
    return Control(enable, reset, register.type == "$sdffce")


def update_of(register: Cell, read: Read) -> Update:
    """`read` must know its output too."""
    target = read(register.connections["Q"]).text
    cleared = f"{target} <= {literal(register.bits('SRST_VALUE')).text};" if "SRST" in register.connections else ""
    return Update(f"{target} <= {read(register.connections['D']).text};", cleared)


def clocked(control: Control, updates: Sequence[Update]) -> list[str]:
    """The lines of a process for registers that share a `control`."""
    enable, reset, reset_waits = control
    following, cleared = ([*lines] for lines in zip(*updates, strict=True))
    if not reset:
        return [*_if((enable, following))] if enable else following
    if reset_waits:
        return [*_if((enable, [*_if((reset, cleared), (None, following))]))]
    return [*_if((reset, cleared), (enable, following))]


def _if(*branches: tuple[str | None, list[str]]) -> Iterator[str]:
    for number, (condition, lines) in enumerate(branches):
        yield f"{'elsif' if number else 'if'} {condition} then" if condition else "else"
        yield from (f"  {line}" for line in lines)
    yield "end if;"
