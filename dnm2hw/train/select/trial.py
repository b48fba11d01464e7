"""One entry in the sweep of sizes."""

from dataclasses import dataclass

import numpy as np

from dnm2hw.model import Soma
from dnm2hw.train.select.plan import Route


@dataclass(frozen=True)
class SizeTrial:
    """A route at one size, in every fold."""

    route: Route
    size: float  # the LUTs that it was allowed
    somas: tuple[Soma, ...]  # each fold's circuit
    luts: float  # the estimate for the first fold's
    price: float | None  # of a LUT, at which the first fold's search ended
    answers: np.ndarray  # for the held-out rows of all folds, in the order of `Folds.held`
    no_training_error: bool = False  # on the real rows that it learned from, in every fold

    @property
    def soma(self) -> Soma:
        """The first fold's circuit, which stands for the trial on the curve."""
        return self.somas[0]
