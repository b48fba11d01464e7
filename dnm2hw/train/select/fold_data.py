"""What a circuit can learn from some rows: the rows as they are, or those and a teacher's labels for many more."""

from collections.abc import Sequence

import numpy as np

from dnm2hw.model import Priority
from dnm2hw.sample.rows import Sample
from dnm2hw.train.distill.invent import invent, neighbours
from dnm2hw.train.distill.space import Space
from dnm2hw.train.distill.teacher import Member
from dnm2hw.train.rules.circuit import from_soma
from dnm2hw.train.rules.problem import Problem, pose
from dnm2hw.train.rules.search import Found
from dnm2hw.train.rules.views import Views

_TEACHER_CELLS, _TEACHER_ROWS = 50_000_000, 60_000
_REAL_WEIGHT = 0.4  # of a real row, whose label may be noise, beside an invented one of which the teacher is sure


class Course:
    def __init__(self, sample: Sample, space: Space, *, thrifty: bool) -> None:
        self.sample, self.space = sample, space
        self.views = Views(sample, thrifty=thrifty)
        self._bins = self.views.bins(sample.values)
        self._studied = sample.at_most(min(_TEACHER_ROWS, _TEACHER_CELLS // len(sample.columns)))

    def plain(self, class_weights: np.ndarray) -> Problem:
        sample = self.sample.weighted(class_weights)
        return pose(self.views, self._bins, sample.labels, sample.weights, sample.classes)

    def blanks(self, *, vote: bool) -> list[Found]:
        """Empty circuits. A search seldom changes the default class, so each gets its turn, the commonest first."""
        order = np.argsort(-np.bincount(self.sample.labels, self.sample.weights), kind="stable")[:4].tolist()
        return [Found(from_soma(Priority((), label), self.views, self.sample.classes, vote=vote)) for label in order]

    def member(self, kind: str, seed: int) -> Member:
        rows = self._studied
        return Member(kind, self.space.features(self._points()), rows.labels, rows.weights, seed)

    def taught(
        self, teacher: Sequence[tuple[Member, float]], class_weights: np.ndarray, count: int, rng: np.random.Generator
    ) -> Problem:
        """With `count` invented rows. Each weighs what the teacher expects to lose if it gets the second-best class."""
        space, points, real = self.space, self._points(), self.sample.at_most(max(2000, count // 2))
        anchors, stands_for = _anchors(self._studied, count)
        bins, labels, margins = [self._bins[:, np.searchsorted(self.sample.rows, real.rows)]], [real.labels], []
        for block in invent(points, neighbours(space.features(points), rng), anchors, space.numeric, rng):
            values = [space.values(own, source) for source, own in enumerate(np.ascontiguousarray(block.T))]
            features = space.features(space.points(values.__getitem__, len(block)))
            stakes = class_weights * sum(share * each.probabilities(features, real.classes) for each, share in teacher)
            bins.append(self.views.bins(values.__getitem__))
            labels.append(stakes.argmax(axis=1))
            margins.append(np.diff(np.partition(stakes, -2, axis=1)[:, -2:], axis=1)[:, 0])
        own = _REAL_WEIGHT * real.weighted(class_weights).weights / real.weights.mean()
        weights = np.concatenate([own, np.concatenate(margins) * stands_for])
        del points
        bins = [np.hstack(bins)]  # frees the blocks; the pop lets `pose` free the whole, which is large on a wide table
        return pose(self.views, bins.pop(), np.concatenate(labels), weights, real.classes)

    def _points(self) -> np.ndarray:
        return self.space.points(self._studied.values, len(self._studied))


def _anchors(sample: Sample, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows to invent around, evenly but more often in a rare class, and the weights that undo that."""
    boost = np.bincount(sample.labels, sample.weights)[sample.labels] ** -0.5
    reach = np.cumsum(sample.weights * boost)
    anchors = np.searchsorted(reach, (np.arange(count) + 0.5) / count * reach[-1])
    return anchors, 1 / boost[anchors] / np.mean(1 / boost[anchors])
