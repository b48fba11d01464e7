"""How a function gets at the columns that a body reads: as codes, or in the data's own units."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from dnm2hw.emission.backends.c.syntax import joined, real
from dnm2hw.model import AtLeast, Below, CategoryInput, Format, In, Input, NumberInput, Synapse

_MASK_BITS = 32


@dataclass(frozen=True)
class CodeReader:
    """Writes expressions on codes. A code beyond its port acts as the nearest one, or as another category."""

    name: str  # of the model
    parameter: str  # of the function
    type: str  # of that parameter, with {} for its name
    columns: Mapping[str, Input]
    operands: Mapping[str, str]  # by column
    code_bits: int

    @property
    def declaration(self) -> str:
        """Of the parameter."""
        return self.type.format(self.parameter)

    def test(self, synapse: Synapse) -> str:
        """1 if `synapse` holds, and else 0."""
        column = self.columns[synapse.column]
        code = self._code(column)
        if isinstance(synapse, AtLeast | Below):
            return f"({code} {'>=' if isinstance(synapse, AtLeast) else '<'} {synapse.code(column.format)})"
        assert isinstance(column, CategoryInput)
        members = sorted(synapse.codes(column))
        if len(members) == 1:
            return f"({code} {'==' if isinstance(synapse, In) else '!='} {members[0]})"
        masks: dict[int, int] = {}
        for member in members:
            first = member - member % _MASK_BITS
            masks[first] = masks.get(first, 0) | 1 << member - first
        among = joined("|", [f"{self.name}_among({code}, {first}, {mask:#x}u)" for first, mask in masks.items()], "0")
        return among if isinstance(synapse, In) else f"(1 ^ {among})"  # with !, clang would ask for && and ||

    def code(self, column: str, format: Format) -> str:
        """The code of a number in a `format` that is no finer than its port's."""
        shift = round(min(format.step / self.columns[column].format.step, 2.0**self.code_bits / 2)).bit_length() - 1
        return self.level(column, shift, format.least, format.most)

    def level(self, column: str, shift: int, least: int, most: int) -> str:
        """The code of a number without its lowest `shift` bits, saturated."""
        code = self._code(self.columns[column])
        return f"{self.name}_clamp({f'{self.name}_shift({code}, {shift})' if shift else code}, {least}, {most})"

    def _code(self, column: Input) -> str:
        return self.operands[column.column]


class ValueReader(CodeReader):
    """Writes expressions on doubles."""

    def reading(self, column: Input) -> str:
        """The value, as it is compared."""
        rounds = isinstance(column, NumberInput) and column.float32
        return "(double)(float)" * rounds + self.operands[column.column]

    def encoded(self, column: Input) -> str:
        """The code on the port of `column`."""
        if isinstance(column, CategoryInput):
            return f"{self.name}_category({self.reading(column)}, {len(column.categories)})"
        format, missing = column.format, column.encode(np.array([np.nan]))[0]
        arguments = self.reading(column), real(format.step), column.lowest, format.most, missing
        return f"{self.name}_quantise({', '.join(map(str, arguments))})"

    def _code(self, column: Input) -> str:
        return self.encoded(column)
