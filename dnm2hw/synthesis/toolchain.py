"""The toolchain that training is handed."""

from dataclasses import dataclass

from dnm2hw.fabrics import DEFAULT_TARGET, FABRICS, Fabric
from dnm2hw.model import Model


@dataclass(frozen=True)
class Yosys:
    """Counts the LUTs of one fabric by synthesis."""

    fabric: Fabric = FABRICS[DEFAULT_TARGET]

    def count_luts(self, model: Model) -> int:
        """The size of the model's circuit."""
        from dnm2hw.synthesis.count import count_luts  # only a budget needs Amaranth and Yosys

        return count_luts(model, self.fabric)
