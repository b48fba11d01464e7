"""What training needs of the hardware tools. The API hands it in, so that training imports none of them."""

from collections.abc import Sequence
from typing import Protocol

from dnm2hw.model import LutNetwork, Model


class CircuitSize(Protocol):
    """What synthesis finds."""

    @property
    def luts(self) -> int:
        """What a budget bounds."""

    @property
    def flip_flops(self) -> int:
        """What a budget bounds too, in a model of signals."""

    @property
    def depth(self) -> int:
        """The most LUTs in a row."""


class Toolchain(Protocol):
    """Synthesis for the target of the settings. Several threads may use it at once."""

    def measure(self, model: Model) -> CircuitSize:
        """The size of the module that `emit` writes by default."""

    def map_to_luts(self, models: Sequence[Model]) -> list[LutNetwork]:
        """The rules of each model as a network that gives the same answers, on the formats of the model's ports."""
