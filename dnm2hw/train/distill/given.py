"""A teacher that the user gave."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dnm2hw.model import CategoryInput
from dnm2hw.sample.columns import name_of
from dnm2hw.sample.predictor import Predictor
from dnm2hw.sample.rows import NumberSample, Sample
from dnm2hw.train.distill.teacher import Teacher

_GIVEN_SHARE = 0.55  # over a half, so that where the predictor is sure of a class, it has the last word

Cells = Callable[[int], np.ndarray]  # the values of the column at each place


@dataclass(frozen=True, kw_only=True)
class GivenTeacher(Teacher):
    """The user's `predictor`, together with models that have learned its answers to the real rows."""

    predictor: Predictor

    def probabilities(self, values: Cells, rows: int) -> np.ndarray:
        """By row and class, given the `values` of the column at each place."""
        own = super().probabilities
        return advised(self.predictor, self.sample, values, rows, lambda: own(values, rows))


def advised(
    predictor: Predictor, sample: Sample, values: Cells, rows: int, own: Callable[[], np.ndarray]
) -> np.ndarray:
    """The opinion of `predictor` on rows like those of `sample`. Our `own` settles the classes that it doubts.

    Trees above all are erratic between the real rows, and a circuit would spend its LUTs on those accidents.
    """
    opinions = predictor.opinion(_features(sample, values, rows))
    if isinstance(sample, NumberSample):
        return sample.scale.steps(opinions)
    return _GIVEN_SHARE * opinions + (1 - _GIVEN_SHARE) * own()


def _features(sample: Sample, values: Cells, rows: int) -> pd.DataFrame:
    """As the sample's table holds them. A column that the circuit has no port for takes the cells of any real rows."""
    real = sample.table.features
    cells = {}
    for place, column in enumerate(sample.columns):
        name = name_of(column)
        cells[name] = values(place)
        if isinstance(column, CategoryInput):
            codes = np.array([*real[name].cat.categories.get_indexer(column.categories), -1])
            cells[name] = pd.Categorical.from_codes(codes[cells[name].astype(np.intp)], dtype=real[name].dtype)
    others = {name: real[name].values[np.arange(rows) % len(real)] for name in real if name not in cells}
    return pd.DataFrame(cells | others, columns=real.columns)
