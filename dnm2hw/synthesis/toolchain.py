"""The toolchain that training is handed. It loads Amaranth and Yosys at first use, since only a budget needs them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from dnm2hw.fabrics import DEFAULT_TARGET, FABRICS, Fabric

if TYPE_CHECKING:
    from collections.abc import Sequence

    from dnm2hw.model import LutNetwork, Model
    from dnm2hw.synthesis.count import LogicSize


@dataclass(frozen=True)
class Yosys:
    """Synthesis for one target. Several threads may use it at once."""

    target: str = DEFAULT_TARGET

    @property
    def fabric(self) -> Fabric:
        """The target's logic."""
        return FABRICS[self.target]

    def measure(self, model: Model) -> LogicSize:
        """What `synth` reports for the comb module with narrow ports, or for a model of signals, its whole core."""
        from dnm2hw.synthesis.count import measure_logic

        return measure_logic(model, self.target)

    def map_to_luts(self, models: Sequence[Model]) -> list[LutNetwork]:
        """The bodies of these rule models, as networks of the target's LUTs that give the same answers."""
        from dnm2hw.synthesis.mapping import map_to_luts

        return map_to_luts(models, self.fabric.lut_inputs)
