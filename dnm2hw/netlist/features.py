"""A front end's features as the body sees them: a sum as its register, and all else as a flag for each threshold."""

from functools import reduce
from typing import NamedTuple

from dnm2hw.errors import UserError
from dnm2hw.model import Model, NumberInput
from dnm2hw.model.front_end import Feature, Peak, Sum
from dnm2hw.netlist.columns import Column
from dnm2hw.netlist.gates import FALSE, TRUE, Bit, Gates, Word, invert
from dnm2hw.netlist.ports import Port

_MOST_BITS_FROM_FLAGS = 10


class Flag(NamedTuple):
    """A register that is set once a feature's total is at least `threshold` or, with `below`, is less than it."""

    threshold: int
    below: bool


class FeatureColumn(Column):
    """A feature whose total is a binary number in the register `total`.

    Attributes:
        flags: By register, those that a subclass has handed out.
    """

    def __init__(self, gates: Gates, number: int, feature: Feature, column: NumberInput) -> None:
        super().__init__(gates, Port(f"feature_{number}", column.format.width, column.format.signed, 0), column, column)
        self.feature = feature
        self.total = f"{self.name}_total"
        self.flags: dict[str, Flag] = {}

    @property
    def word(self) -> Word:
        """The total."""
        return self._gates.port(self.total, self.input.format.width)


class _Flagged(FeatureColumn):
    """A count, a peak or a single sample. Each threshold is passed at most once in a window, so a flag tells it."""

    def at_least(self, code: int) -> Bit:
        least, most = self.feature.bounds
        if not least < code <= most:
            return TRUE if code <= least else FALSE
        starts_above = self.feature.lowest if isinstance(self.feature, Peak) else code <= 0
        name = f"{self.name}_{'fell_below' if starts_above else 'reached'}_{code}".replace("-", "minus_")
        self.flags[name] = Flag(code, starts_above)
        return invert(self._gates.port(name, 1)[0], starts_above)

    @property
    def word(self) -> Word:
        """A bit changes at each multiple of its weight. Only the flags of the bits that are read get built."""
        format = self.input.format
        if format.width > _MOST_BITS_FROM_FLAGS:
            raise UserError(
                f"the body reads single bits of {self.feature.name!r}, which has {format.width}; "
                f"that needs a feature of at most {_MOST_BITS_FROM_FLAGS} bits"
            )
        changes = (range(format.least + (1 << place), format.most + 1, 1 << place) for place in range(format.width))
        return tuple(
            reduce(self._gates.xor, map(self.at_least, codes), format.least >> place & 1)
            for place, codes in enumerate(changes)
        )


def feature_columns(gates: Gates, model: Model) -> dict[str, FeatureColumn]:
    """One for each feature of the model's front end, by name."""
    assert model.front_end
    columns = {}
    pairs = zip(model.front_end.features, model.front_end.columns(model.inputs), strict=True)
    for number, (feature, column) in enumerate(pairs, 1):
        flagged = not isinstance(feature, Sum) or len(feature.span) == 1
        columns[feature.name] = (_Flagged if flagged else FeatureColumn)(gates, number, feature, column)
    return columns
