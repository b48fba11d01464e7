"""VHDL for a word of bits. One bit is a `std_logic`, and more are a `std_logic_vector` that counts down to 0."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

Bit = int | str  # as Yosys has it: the number of a net, or "0", "1" or "x"
Word = Sequence[Bit]  # lowest bit first


class Expression(NamedTuple):
    """Some VHDL, and what it takes to use that as an operand."""

    text: str
    width: int = 1
    operator: str | None = None  # the outermost one
    typed: bool = True  # a literal or a concatenation takes its type from what is around it

    @property
    def operand(self) -> str:
        """In brackets, if it needs them. `not` binds more tightly than any other operator."""
        return self.text if self.operator in (None, "not") else f"({self.text})"

    @property
    def qualified(self) -> str:
        """As an operand whose type is plain wherever it stands."""
        return self.operand if self.typed else f"{'std_logic' if self.width == 1 else 'std_logic_vector'}'({self.text})"

    def number(self, signed: bool = False) -> str:
        """As a number of numeric_std."""
        kind = "signed" if signed else "unsigned"
        if self.width == 1:
            return f"{kind}'(0 => {self.text})"
        return f"{kind}'({self.text})" if self.operator is None and not self.typed else f"{kind}({self.qualified})"


class Place(NamedTuple):
    """Where a net is found: in which word, and at which bit of that."""

    word: Expression
    position: int


def type_of(width: int) -> str:
    """Of a signal or a port."""
    return "std_logic" if width == 1 else f"std_logic_vector({width - 1} downto 0)"


def sliced(vector: str, low: int, width: int) -> str:
    """`width` bits of a `std_logic_vector`, from the bit `low` up."""
    return f"{vector}({low})" if width == 1 else f"{vector}({low + width - 1} downto {low})"


def literal(bits: Word) -> Expression:
    """A bit that Yosys leaves open, since nothing depends on it, becomes 0."""
    digits = "".join("1" if bit == "1" else "0" for bit in reversed(bits))
    if len(digits) % 4 == 0:
        return Expression(f'x"{int(digits, 2):0{len(digits) // 4}x}"', len(digits), typed=False)
    return Expression(f"'{digits}'" if len(digits) == 1 else f'"{digits}"', len(digits), typed=False)


def constant(value: int, width: int) -> Expression:
    """In two's complement."""
    return literal([str(value >> position & 1) for position in range(width)])


def resized(bits: Word, width: int, signed: bool = False) -> Word:
    """Cut off at the top, or extended."""
    return [*bits, *[bits[-1] if signed and bits else "0"] * (width - len(bits))][:width]


def joined(bits: Word, places: Mapping[Bit, Place]) -> Expression:
    """Neighbours within one signal become a slice, and neighbouring constants one literal."""

    def run_of(numbered: tuple[int, Bit]) -> tuple[Expression, int] | None:
        position, bit = numbered
        return None if isinstance(bit, str) else (places[bit].word, places[bit].position - position)

    parts = []
    for source, members in groupby(enumerate(bits), run_of):
        run = [bit for _, bit in members]
        parts.append(_slice(places[run[0]], len(run)) if source else literal(run))
    if len(parts) == 1:
        return parts[0]
    return Expression(" & ".join(part.operand for part in reversed(parts)), len(bits), "&", typed=False)


def _slice(lowest: Place, width: int) -> Expression:
    word, low = lowest
    return word if width == word.width else Expression(sliced(word.text, low, width), width)
