"""A front end's features as the body sees them: a flag for each threshold where that will do, or else a number."""

from typing import NamedTuple

from dnm2hw.model import Model, NumberInput
from dnm2hw.model.front_end import Feature, Peak, Sum
from dnm2hw.netlist.columns import Column
from dnm2hw.netlist.gates import FALSE, TRUE, Bit, Gates, Word, invert
from dnm2hw.netlist.ports import Port


class Flag(NamedTuple):
    """A register that is set once a feature's total is at least `threshold` or, with `below`, is less than it."""

    threshold: int
    below: bool


class FeatureColumn(Column):
    """It hands out the pins of registers. The front end then builds those that the body has used.

    Attributes:
        total: The name of the register that has it as a number.
        first: Its value before any sample. That register holds the XOR with this, so that it starts at zero.
        flags: By the names of their registers.
    """

    def __init__(self, gates: Gates, number: int, feature: Feature, column: NumberInput) -> None:
        super().__init__(gates, Port(f"feature_{number}", column.format.width, column.format.signed, 0), column, column)
        self.feature = feature
        self.total = f"{self.name}_total"
        self.first = feature.bounds[feature.lowest] if isinstance(feature, Peak) else 0
        self.flags: dict[str, Flag] = {}

    @property
    def word(self) -> Word:
        """Its bits."""
        return self.flipped(self._gates.port(self.total, self.input.format.width))

    def flipped(self, word: Word) -> Word:
        """The XOR of `word` with `first`."""
        return tuple(invert(bit, bool(self.first >> place & 1)) for place, bit in enumerate(word))

    def at_least(self, code: int) -> Bit:
        """A count, a peak or a single sample passes a threshold at most once in a window, so a flag can tell that."""
        feature, (least, most) = self.feature, self.feature.bounds
        if isinstance(feature, Sum) and len(feature.span) > 1:
            return super().at_least(code)
        if not least < code <= most:
            return TRUE if code <= least else FALSE
        starts_above = self.first >= code
        name = f"{self.name}_{'fell_below' if starts_above else 'reached'}_{code}".replace("-", "minus_")
        self.flags[name] = Flag(code, starts_above)
        return invert(self._gates.port(name, 1)[0], starts_above)


def feature_columns(gates: Gates, model: Model) -> dict[str, FeatureColumn]:
    """One for each feature of the model's front end, by name."""
    assert model.front_end
    pairs = enumerate(zip(model.front_end.features, model.front_end.columns(model.inputs), strict=True), 1)
    return {feature.name: FeatureColumn(gates, number, feature, column) for number, (feature, column) in pairs}
