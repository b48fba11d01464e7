"""The teacher: a blend of models, which labels any rows and invents new ones. None of it reaches the circuit."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from dnm2hw.sample.rows import Sample
from dnm2hw.train.distill.invent import invent, neighbours
from dnm2hw.train.distill.models import ClassModel, NumberModel, TeacherModel
from dnm2hw.train.distill.shift import DIRECTIONS, shifted
from dnm2hw.train.distill.space import Space

_MOST_CELLS, _MOST_ROWS = 50_000_000, 60_000  # that a teacher learns from
_MIXED_CELLS = 12_000_000  # beyond these, no more real rows are mixed than there are rows to invent
_SHIFTED = 0.9  # the largest share of invented images that are shifted real ones


class LabelledRows(NamedTuple):
    """A block of rows to learn from, which a teacher may have made up."""

    values: list[np.ndarray]  # for each column, (rows,): numbers in the data's units, or category codes
    labels: np.ndarray  # (rows,)
    weights: np.ndarray  # (rows,): what is lost if the row gets another class


@dataclass(frozen=True)
class Teacher:
    """The `models` that learned from `sample`, each with its share of the blend."""

    sample: Sample
    space: Space
    models: Sequence[TeacherModel]
    shares: np.ndarray  # they sum to 1
    class_weights: np.ndarray
    pixels: np.ndarray | None = None  # where the columns are an image: the place of each pixel among them

    def probabilities(self, values: Callable[[int], np.ndarray], rows: int) -> np.ndarray:
        """By row and class, given the `values` of the column at each place."""
        features = self.space.features(self.space.points(values, rows))
        blended = zip(self.models, self.shares, strict=True)
        return np.asarray(sum(share * model.probabilities(features, self.sample.classes) for model, share in blended))

    def label(self, values: Callable[[int], np.ndarray], rows: int) -> tuple[np.ndarray, np.ndarray]:
        """Each row's best class under the class weights, and its lead over the second best."""
        return self.sample.best_answers(self.class_weights * self.probabilities(values, rows))

    def invent(self, count: int, rng: np.random.Generator) -> Iterator[LabelledRows]:
        """`count` new rows like the real ones, in blocks, since a wide table's would fill the memory."""
        moved = 0 if self.pixels is None else min(int(_SHIFTED * count), len(DIRECTIONS) * len(self.sample))
        return chain(self._shift(moved, rng), self._mix(count - moved, rng))

    def _shift(self, count: int, rng: np.random.Generator) -> Iterator[LabelledRows]:
        """Real images, shifted. They keep their labels."""
        if self.pixels is None:
            return
        sample = self.sample.weighted(self.class_weights / self.sample.weights.mean())
        directions, rows = np.divmod(rng.permutation(len(DIRECTIONS) * len(sample))[:count], len(sample))
        for index, direction in enumerate(DIRECTIONS):
            for block in sample.take(np.sort(rows[directions == index])).blocks():
                yield LabelledRows(shifted(block, self.pixels, direction), block.labels, block.weights)

    def _mix(self, count: int, rng: np.random.Generator) -> Iterator[LabelledRows]:
        """Real rows, mixed with their neighbours. Each weighs the lead of its best class over the second best."""
        space = self.space
        studied = _studied(self.sample).at_most(max(count, _MIXED_CELLS // len(space.columns)))
        points = space.points(studied.values, len(studied))
        anchors, stands_for = _anchors(studied, count)
        done = 0
        for block in invent(points, neighbours(space.features(points), rng), anchors, space.numeric, rng):
            by_column = np.ascontiguousarray(block.T)
            values = [space.values(coordinates, source) for source, coordinates in enumerate(by_column)]
            labels, leads = self.label(values.__getitem__, len(block))
            yield LabelledRows(values, labels, leads * stands_for[done : done + len(block)])
            done += len(block)


def fit_model(kind: str, sample: Sample, space: Space, seed: int) -> TeacherModel:
    """One model for a teacher of `sample`."""
    rows = _studied(sample)
    features = space.features(space.points(rows.values, len(rows)))
    return (ClassModel if rows.classes else NumberModel)(kind, features, rows.labels, rows.weights, seed)


def _studied(sample: Sample) -> Sample:
    return sample.at_most(min(_MOST_ROWS, _MOST_CELLS // len(sample.columns)))


def _anchors(sample: Sample, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows to invent around, evenly but more often in a rare class, and the weights that undo that."""
    boost = sample.masses[sample.strata] ** -0.5
    reach = np.cumsum(sample.weights * boost)
    anchors = np.searchsorted(reach, (np.arange(count) + 0.5) / count * reach[-1])
    return anchors, 1 / boost[anchors] / np.mean(1 / boost[anchors])
