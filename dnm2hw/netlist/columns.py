"""The columns as a body's gates see them: a word of bits for each."""

from collections.abc import Mapping, Sequence

from dnm2hw.model import Input
from dnm2hw.netlist import comparators
from dnm2hw.netlist.gates import Bit, Gates, Word
from dnm2hw.netlist.ports import Port


class Column:
    """A column that arrives on an input port.

    Attributes:
        name: The identifier after which the wires that test it are called.
        input: Its categories, or the format of its word.
        widened: Whether that format is another than the model's narrow one, so that its values may lie further out.
    """

    def __init__(self, gates: Gates, port: Port, narrow: Input, outside: Input) -> None:
        self.name = port.name
        self.input = outside
        self.widened = narrow.format != outside.format
        self._gates = gates

    @property
    def word(self) -> Word:
        """Its bits. The pins join the graph when they are first asked for."""
        return self._gates.port(self.name, self.input.format.width)

    def at_least(self, code: int) -> Bit:
        """Whether its code is at least `code`."""
        return comparators.at_least(self._gates, self.word, self.input.format, code)


Columns = Mapping[str, Column]  # by the column's name in the data


def port_columns(gates: Gates, ports: Sequence[Port], narrow: Sequence[Input], outside: Sequence[Input]) -> Columns:
    """One for each of the `ports`, with the inputs as the model has them and as those ports show them."""
    columns = (Column(gates, *parts) for parts in zip(ports, narrow, outside, strict=True))
    return {column.input.column: column for column in columns}
