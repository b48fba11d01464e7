"""What training needs of the hardware tools. The API hands it in, so that training imports none of them."""

from typing import Protocol

from dnm2hw.fabrics import Fabric
from dnm2hw.model import Model


class Toolchain(Protocol):
    """Synthesis for one fabric. Several threads may use it at once."""

    @property
    def fabric(self) -> Fabric:
        """The logic whose LUTs are counted, and whose prices guide the search."""

    def count_luts(self, model: Model) -> int:
        """The LUTs of the model's comb module, which a budget bounds."""
