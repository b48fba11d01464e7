"""A detector's rows to learn from: normal ones, and disturbed copies that a teacher labels by their distance."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.extmath import randomized_svd

from dnm2hw.data.table import Table
from dnm2hw.model import CategoryInput
from dnm2hw.sample.columns import Column, NumberColumn, describe, name_of
from dnm2hw.sample.rows import Sample
from dnm2hw.settings import Settings
from dnm2hw.train.alarms.fences import limits_of
from dnm2hw.train.distill.invent import invent, neighbours
from dnm2hw.train.distill.space import Space
from dnm2hw.train.select.folds import clusters_of

_DISTURBED = 16_000  # rows, at an effort of 1
_FEWEST_NORMAL, _MOST_NORMAL = 8000, 30_000  # a smaller table gets mixed rows too, and a larger one is sampled
_COPIES = 40  # of a normal row, at most, since more teach nothing new
_MOST_CELLS = 4_000_000
_REMEMBERED = 4000  # normal rows, to which the teacher measures its distances
_NEIGHBOURS = 5
_NORMAL_WEIGHT = 0.03  # divided by the rate: how many times the normal rows outweigh the anomalies
_LENIENCE = 3  # times the rate: the share of the normal rows that the teacher would call unusual
_LEAST_SCALE, _MOST_SCALE = 0.7, 5.0  # of a disturbance, in the spread of the normal rows
_DIRECTIONS = 8
_ODDS = 0.25, 0.1, 0.3, 0.35  # of the ways to disturb a row


class DistanceTeacher:
    """A point is an anomaly if it lies farther from its nearest normal ones than nearly all of those do."""

    def __init__(self, space: Space, normal: np.ndarray, rate: float) -> None:
        self._space = space
        self._search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, len(normal) - 1), algorithm="brute")
        distances, _ = self._search.fit(space.features(normal)).kneighbors()
        self._farthest = np.quantile(distances.mean(axis=1), 1 - min(0.5, _LENIENCE * rate))

    def labels(self, points: np.ndarray) -> np.ndarray:
        """1 for an anomaly."""
        distances, _ = self._search.kneighbors(self._space.features(points))
        return (distances.mean(axis=1) > self._farthest).astype(np.intp)


def with_unusual_rows(normal: Table, settings: Settings, rate: float, rng: np.random.Generator) -> Table:
    """A table of both classes, weighted for `rate`. An invented row shares the group of the row that it came from."""
    columns = describe(normal.features, Settings())
    size = min(np.sqrt(settings.effort), _MOST_CELLS / (_MOST_NORMAL * len(columns)) * 2)
    whole = Sample.of(normal, columns)
    chosen = np.sort(rng.permutation(len(whole))[: max(2000, int(_MOST_NORMAL * size))])
    sample, space = whole.take(chosen), Space(whole)
    points = space.points(sample.values, len(sample))
    teacher = DistanceTeacher(space, points[rng.permutation(len(points))[:_REMEMBERED]], rate)

    def anchors(count: float) -> np.ndarray:
        return np.resize(rng.permutation(len(points)), int(np.clip(count, 1, _COPIES * len(points))))

    mixed_from, disturbed_from = anchors(_FEWEST_NORMAL * size - len(points)), anchors(max(500, _DISTURBED * size))
    mixed = np.vstack([*invent(points, neighbours(space.features(points), rng), mixed_from, space.numeric, rng)])
    invented = np.vstack([mixed, _Disturber(points, space, rng).disturbed(disturbed_from)])
    values = [_possible(column, space, source, invented[:, source]) for source, column in enumerate(columns)]
    labels = teacher.labels(space.points(values.__getitem__, len(invented)))

    # The teacher only vetoes: a mixed row that it finds unusual is dropped, and so is a disturbed one that it does not.
    meant = np.arange(len(invented)) >= len(mixed)
    kept = labels == meant
    origins = np.concatenate([np.arange(len(points)), np.concatenate([mixed_from, disturbed_from])[kept]])
    labels = np.concatenate([np.zeros(len(points), np.intp), labels[kept]])
    features = {
        name_of(column): _cells(column, np.concatenate([sample.values(source), values[source][kept]]))
        for source, column in enumerate(columns)
    }
    weights = sample.weights[origins]
    weights = weights / np.bincount(labels, weights)[labels] * np.where(labels, 1, max(1, _NORMAL_WEIGHT / rate))
    return replace(
        normal,
        features=pd.DataFrame(features),
        labels=labels,
        weights=weights / weights.max(),
        groups=clusters_of(whole)[chosen][origins],
        ordered=False,
        recordings=None,
    )


@dataclass(frozen=True)
class _Disturber:
    """Nothing is known of the real anomalies, so rows go wrong in several ways, in few columns or in many."""

    points: np.ndarray  # the normal rows
    space: Space
    rng: np.random.Generator

    def disturbed(self, anchors: np.ndarray) -> np.ndarray:
        """A point for each of the rows in `anchors`."""
        rng, (count, width) = self.rng, (len(anchors), self.points.shape[1])
        ways = self._noisy, self._anywhere, self._exaggerated, self._shifted
        changed = np.empty((count, width), np.float32)
        way_of = rng.choice(len(ways), count, p=_ODDS)
        for index, way in enumerate(ways):
            changed[way_of == index] = way(self.points[anchors[way_of == index]])
        for source in np.flatnonzero(~self.space.numeric):  # any category, or the code of an unseen one
            column = self.space.columns[source]
            assert isinstance(column, CategoryInput)
            changed[:, source] = rng.integers(len(column.categories) + 1, size=count)
        touched = rng.random((count, width)) < rng.random((count, 1))
        touched[np.ix_(way_of >= 2, self.space.numeric)] = True  # the last two ways move the numbers together
        touched[np.arange(count), rng.integers(width, size=count)] = True
        return np.where(touched, changed, self.points[anchors])

    def _scales(self, rows: np.ndarray) -> np.ndarray:
        return np.exp(self.rng.uniform(np.log(_LEAST_SCALE), np.log(_MOST_SCALE), (len(rows), 1)))

    def _noisy(self, rows: np.ndarray) -> np.ndarray:
        return rows + self._scales(rows) * self.rng.standard_normal(rows.shape)

    def _exaggerated(self, rows: np.ndarray) -> np.ndarray:
        """Along the directions in which normal rows vary, but farther."""
        ahead, behind = self.points[self.rng.integers(len(self.points), size=(2, len(rows)))]
        return rows + self._scales(rows) * (ahead - behind)

    def _shifted(self, rows: np.ndarray) -> np.ndarray:
        """Along a few of the main directions, the lesser of which count for more than they do in normal rows."""
        few = np.arcsinh(self.points[:: 1 + len(self.points) // _REMEMBERED] * self.space.numeric)
        _, lengths, directions = randomized_svd(few - few.mean(axis=0), _DIRECTIONS, random_state=0)
        spreads = np.sqrt(lengths[0] * lengths / len(few))
        steps = self.rng.standard_normal((len(rows), len(spreads))) * spreads
        steps *= self.rng.random(steps.shape) < self.rng.random((len(rows), 1))
        return rows + self._scales(rows) * (steps @ directions)

    def _anywhere(self, rows: np.ndarray) -> np.ndarray:
        least, most = self.points.min(axis=0), self.points.max(axis=0)
        return least + (most - least) * self.rng.uniform(-0.1, 1.1, rows.shape)


def _possible(column: Column, space: Space, source: int, coordinates: np.ndarray) -> np.ndarray:
    """Values of the column's kind. They stay within its fences, beyond which there is nothing to learn."""
    if not isinstance(column, NumberColumn):
        return coordinates
    low, high = limits_of(column)
    least, most = column.distinct[[0, -1]]
    with np.errstate(over="ignore"):
        numbers = coordinates.astype(np.float64) * space.units[source] + space.centres[source]
    numbers = np.clip(numbers, np.fmin(low, least), np.fmax(high - column.finest, most))
    return np.rint(numbers) if column.whole else numbers


def _cells(column: Column, values: np.ndarray) -> np.ndarray | pd.Categorical:
    if isinstance(column, NumberColumn):
        return values
    codes = values.astype(np.intp)
    return pd.Categorical.from_codes(np.where(codes < len(column.categories), codes, -1), list(column.categories))
