"""The whole core: a body that was trained on features, joined to the front end that makes them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import NamedTuple

from msgspec import json
from msgspec.structs import replace

from dnm2hw.data.table import Table
from dnm2hw.model import FrontEnd, LutNetwork, Model, NumberInput
from dnm2hw.model.front_end import formats_of
from dnm2hw.train.toolchain import CircuitSize, Toolchain
from dnm2hw.train.windows.prices import PriceList, Size


class _BodySize(NamedTuple):
    luts: int
    flip_flops: int
    depth: int


@dataclass(frozen=True)
class WholeCore:
    """As a `Toolchain`, it charges a body with all that the whole core takes beyond `reserved`.

    So a body that keeps to its share of the budget makes a core that keeps to all of it, in LUTs and in flip-flops.
    """

    table: Table
    ports: Sequence[NumberInput]
    front_end: FrontEnd  # with every feature that the body is offered
    reserved: int
    toolchain: Toolchain
    keeps_ports: bool  # even those that no feature reads
    _sizes: dict[bytes, CircuitSize] = field(default_factory=dict)

    def whole(self, body: Model) -> Model:
        """`body`, with the features and channels that it reads."""
        used = tuple(feature for feature in self.front_end.features if feature.name in body.soma.columns)
        front_end, table = replace(self.front_end, features=used), self.table
        return replace(
            body,
            features=tuple(table.features),
            columns=table.columns,
            radix=dict(table.radix),
            units=dict(table.units),
            inputs=tuple(port for port in self.ports if self.keeps_ports or port.column in front_end.channels),
            front_end=front_end,
        )

    def front_end_size(self, model: Model) -> Size:
        """An estimate, for a `whole` model."""
        assert model.front_end
        prices = PriceList(formats_of(self.ports), model.front_end.window)
        return Size(*map(ceil, prices.total(map(prices.parts, model.front_end.features))))

    def size(self, body: Model) -> CircuitSize:
        """Of the whole core, by synthesis."""
        key = json.encode(body.soma)
        if key not in self._sizes:
            self._sizes[key] = self.toolchain.measure(self.whole(body))
        return self._sizes[key]

    def measure(self, model: Model) -> CircuitSize:
        """The size that the body `model` is charged with."""
        size = self.size(model)
        return _BodySize(max(0, max(size.luts, size.flip_flops) - self.reserved), size.flip_flops, size.depth)

    def map_to_luts(self, models: Sequence[Model]) -> list[LutNetwork]:
        """As for any body."""
        return self.toolchain.map_to_luts(models)
