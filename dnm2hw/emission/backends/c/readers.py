"""How a function gets at the columns that a body reads: as codes, or in the data's own units."""

from collections.abc import Mapping
from dataclasses import dataclass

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
        if isinstance(synapse, AtLeast | Below):
            return self._comparison(synapse)
        column = self.columns[synapse.column]
        assert isinstance(column, CategoryInput)
        code, members = self._category(column), sorted(synapse.codes(column))
        if len(members) == 1:
            return f"({code} {'==' if isinstance(synapse, In) else '!='} {members[0]})"
        masks: dict[int, int] = {}
        for member in members:
            first = member - member % _MASK_BITS
            masks[first] = masks.get(first, 0) | 1 << member - first
        among = joined("|", [f"{self.name}_among({code}, {first}, {mask:#x}u)" for first, mask in masks.items()], "0")
        return among if isinstance(synapse, In) else f"(!{among})"

    def code(self, column: str, format: Format) -> str:
        """The code of a number in a `format` that is no finer than its port's."""
        shift = round(min(format.step / self.columns[column].format.step, 2.0**self.code_bits / 2)).bit_length() - 1
        return self.level(column, shift, format.least, format.most)

    def level(self, column: str, shift: int, least: int, most: int) -> str:
        """The code of a number without its lowest `shift` bits, saturated."""
        code = self.operands[column]
        return f"{self.name}_clamp({f'{self.name}_shift({code}, {shift})' if shift else code}, {least}, {most})"

    def _comparison(self, synapse: AtLeast | Below) -> str:
        operator = ">=" if isinstance(synapse, AtLeast) else "<"
        return f"({self.operands[synapse.column]} {operator} {synapse.code(self.columns[synapse.column].format)})"

    def _category(self, column: CategoryInput) -> str:
        return self.operands[column.column]


class ValueReader(CodeReader):
    """Writes expressions on doubles."""

    def encoded(self, column: Input) -> str:
        """The code on the port of `column`."""
        if isinstance(column, CategoryInput):
            return self._category(column)
        return self._quantised(column, column.format, column.lowest)

    def code(self, column: str, format: Format) -> str:
        """It goes straight to `format`, which gives the same code as the way through the port."""
        number = self.columns[column]
        assert isinstance(number, NumberInput)
        return self._quantised(number, format, format.least)

    def _quantised(self, column: NumberInput, format: Format, lowest: int) -> str:
        value = "(double)(float)" * column.float32 + self.operands[column.column]
        missing = int(format.saturate(column.fill) // format.step)  # type: ignore[arg-type]
        return f"{self.name}_quantise({value}, {real(format.step)}, {lowest}, {format.most}, {missing})"

    def _comparison(self, synapse: AtLeast | Below) -> str:
        """NaN fails every comparison, so the one that is written is the one that the fill value fails."""
        column = self.columns[synapse.column]
        assert isinstance(column, NumberInput)
        fill_reaches = column.fill >= synapse.threshold
        comparison = f"({self.operands[column.column]} {'<' if fill_reaches else '>='} {real(synapse.threshold)})"
        return comparison if fill_reaches == isinstance(synapse, Below) else f"(!{comparison})"

    def _category(self, column: CategoryInput) -> str:
        return f"{self.name}_category({self.operands[column.column]}, {len(column.categories)})"
