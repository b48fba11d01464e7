"""A quick stand-in for the body, which judges a set of features on groups of rows that it did not learn from.

It is a vote of short conjunctions, grown greedily by boosting. A fit takes milliseconds, and the body's a minute.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dnm2hw.jit import compiled, kernel

BINS = 16
_FOLDS = 3
_LEARNED = 0.8  # the share of its rows that a fold learns from
_DEPTH = 3  # tests in a conjunction
_RATE = 0.7  # the share of each Newton step that is taken
_LONGEST_STEP = 2.5  # in a class's log odds
_DAMPING = 6.0  # rows' worth of curvature that every step is charged, so that a few rows cannot earn one
_SETTLED = 0.004  # a row whose probability is this near to the truth has nothing to teach


class Verdict(NamedTuple):
    """How a set of features does on held-out rows."""

    loss: float  # the mean squared error of the probabilities, which one odd group cannot blow up
    probabilities: np.ndarray  # float32 (classes, rows)


@dataclass(frozen=True)
class FeatureJudge:
    """Labelled rows, which are `dealt` into folds before use. A feature comes as `binned` gives it."""

    labels: np.ndarray  # int64 (rows,)
    weights: np.ndarray  # float32 (rows,), with a mean of 1
    groups: np.ndarray  # (rows,), numbered from 0
    classes: int
    ballots: int
    folds: np.ndarray | None = None  # int64 (rows,): the one in which each row is held out
    learned: np.ndarray | None = None  # float32 (rows,): each row's weight in the other folds

    def dealt(self, rng: np.random.Generator) -> "FeatureJudge":
        """With the groups in new folds, and other rows to learn from, so that no feature lives on one deal's luck."""
        mean_labels = np.rint(np.bincount(self.groups, self.labels) / np.bincount(self.groups))
        folds = (np.argsort(np.lexsort((rng.random(len(mean_labels)), mean_labels))) % _FOLDS)[self.groups]
        for label in np.unique(self.labels):  # a class within one fold could not be both learned and judged
            rows = np.flatnonzero(self.labels == label)
            if np.ptp(folds[rows]) == 0:
                folds[rows] = np.arange(len(rows)) * _FOLDS // len(rows)
        return replace(self, folds=folds, learned=self.weights * (rng.random(len(folds)) < _LEARNED))

    def verdict(self, features: list[np.ndarray]) -> Verdict:
        """Fit a vote for each fold, and score it on the rows that the fold holds out."""
        assert self.learned is not None
        bins = np.column_stack(features or [np.zeros(len(self.labels), np.uint8)])
        probabilities = np.empty((self.classes, len(self.labels)), np.float32)
        for fold in range(_FOLDS):
            held = self.folds == fold
            weights = np.where(held, np.float32(0), self.learned)
            probabilities[:, held] = _boost(bins, self.labels, weights, self.classes, self.ballots)[:, held]
        misses = np.square(self._truth - probabilities).sum(axis=0)
        return Verdict(float(misses @ self.weights) / len(misses), probabilities)

    def promises(self, verdict: Verdict, features: list[np.ndarray]) -> np.ndarray:
        """For each feature, what one threshold on it for each class would add to `verdict`, in held-out folds."""
        probabilities = verdict.probabilities
        slopes, curvatures = self._truth - probabilities, probabilities * (1 - probabilities) + np.float32(0.01)
        moments = np.ascontiguousarray((np.vstack([slopes, curvatures]) * self.weights).T)
        return _promises(np.array(features), moments, self.folds)

    @property
    def _truth(self) -> np.ndarray:
        return self.labels == np.arange(self.classes)[:, None]


@compiled()
def binned(totals: np.ndarray) -> np.ndarray:
    """Whole numbers as uint8 bins in the same order, each with about as many rows. A common value has its own."""
    least, shift = totals.min(), 0
    while (totals.max() - least) >> shift >= 1024:
        shift += 1
    places = (totals - least) >> shift
    counts = np.minimum(np.bincount(places), len(totals) // BINS + 1)
    middles = np.cumsum(counts) - (counts + 1) // 2
    return (middles * BINS // counts.sum()).astype(np.uint8)[places]


@kernel
def _gain(slope: float, curvature: float) -> float:
    return slope * slope / (curvature + _DAMPING)


@compiled(fastmath=True, error_model="numpy")
def _boost(bins: np.ndarray, labels: np.ndarray, weights: np.ndarray, classes: int, ballots: int) -> np.ndarray:
    """The probabilities, by class and row, of a vote that learns from the rows that have weight."""
    rows, features = bins.shape
    odds = np.empty((classes, rows), np.float32)
    masses = np.bincount(labels, weights, classes) + 1.0
    for label in range(classes):
        odds[label] = masses[label] / masses.sum()
    sums = np.ones(rows, np.float32)
    moments, inside = np.empty(rows, np.complex64), np.empty(rows, np.int64)  # slope and curvature add up as one
    histogram = np.empty((features, BINS), np.complex64)
    fires = np.empty(rows, np.bool_)
    hopes = np.full(classes, 1e30)  # each class's last gain; the most hopeful gets the next ballot
    by_feature = np.ascontiguousarray(bins.T)
    for _ in range(ballots):
        label, count = int(hopes.argmax()), 0
        for row in range(rows):
            probability = odds[label, row] / sums[row]
            miss = (labels[row] == label) - probability
            moments[row] = complex(weights[row] * miss, weights[row] * probability * (1 - probability))
            inside[count] = row
            count += (weights[row] > 0) & (abs(miss) > _SETTLED)
        fires[:] = True
        best, step = 0.0, 0.0
        for _ in range(_DEPTH):
            histogram[:] = 0
            for row in inside[:count]:
                moment = moments[row]
                for feature in range(features):
                    histogram[feature, bins[row, feature]] += moment
            whole, chosen, edge, above = histogram[0].sum(), -1, 0, False
            best *= 1.05  # a further test must be worth its LUTs
            for feature in range(features):
                below = np.complex64(0)
                for bin in range(BINS - 1):
                    below += histogram[feature, bin]
                    for side, part in ((False, below), (True, whole - below)):
                        if _gain(part.real, part.imag) > best:
                            best, step = _gain(part.real, part.imag), part.real / (part.imag + _DAMPING)
                            chosen, edge, above = feature, bin, side
            if chosen < 0:
                break
            for row in range(rows):
                fires[row] &= (by_feature[chosen, row] > edge) == above
            kept = 0
            for row in inside[:count]:
                inside[kept] = row
                kept += fires[row]
            count = kept
        growth = np.float32(np.expm1(min(max(_RATE * step, -_LONGEST_STEP), _LONGEST_STEP)))
        for row in range(rows):
            added = odds[label, row] * growth * fires[row]
            odds[label, row] += added
            sums[row] = max(sums[row] + added, odds[label, row])
        hopes *= 1 + 0.2 / classes
        hopes[label] = best
    return odds / odds.sum(axis=0)


@compiled(fastmath=True, error_model="numpy")
def _promises(bins: np.ndarray, moments: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """`bins` go by feature and row. `moments` has, for each row, the classes' slopes and then their curvatures."""
    classes, parts = moments.shape[1] // 2, _FOLDS
    promises = np.zeros(len(bins))
    below = np.empty((BINS, parts, 2 * classes), np.float32)
    for feature in range(len(bins)):
        below[:] = 0
        for row in range(len(folds)):
            sums, added = below[bins[feature, row], folds[row]], moments[row]
            for place in range(2 * classes):
                sums[place] += added[place]
        for bin in range(1, BINS):
            below[bin] += below[bin - 1]
        for label in range(classes):
            best = 0.0
            for bin in range(BINS - 1):
                best = max(best, _held_out_gain(below[bin], below[-1], label, label + classes))
            promises[feature] += best
    return promises


@kernel
def _held_out_gain(below: np.ndarray, whole: np.ndarray, slope: int, curvature: int) -> float:
    """What each fold gains from a step at this threshold, whose height the other folds set. Both go by fold."""
    all_slopes = all_curvatures = gain = 0.0
    for learning in (True, False):
        for fold in range(len(below)):
            # Each fold's own mean is taken out, so that a feature earns nothing by telling the folds apart.
            share = below[fold, curvature] / (whole[fold, curvature] + 1e-9)
            own_slope = below[fold, slope] - share * whole[fold, slope]
            own_curvature = below[fold, curvature] * (1 - share)
            if learning:
                all_slopes += own_slope
                all_curvatures += own_curvature
            else:
                height = _RATE * (all_slopes - own_slope) / (all_curvatures - own_curvature + _DAMPING)
                height = min(max(height, -_LONGEST_STEP), _LONGEST_STEP)
                gain += height * (own_slope - height * own_curvature / 2)
    return gain
