"""A vote of short conjunctions, grown greedily by boosting. A fit takes milliseconds, and the body's a minute.

`bins` go by row and feature, unless a function says otherwise. A vote learns from the rows that have weight, and
answers for all. A row's slope and curvature of the loss are one complex `moment`, so that they add up as one.
"""

import numpy as np

from dnm2hw.jit import compiled, kernel

BINS = 16
FOLDS = 3
_DEPTH = 3  # tests in a conjunction
_RATE = 0.7  # the share of each Newton step that is taken
_LONGEST_STEP = 2.5  # in a class's log odds, or in standard deviations of a number
_DAMPING = 6.0  # rows' worth of curvature that every step is charged, so that a few rows cannot earn one
_SETTLED = 0.004  # a row whose probability is this near to the truth has nothing to teach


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


@kernel
def _grow(
    bins: np.ndarray,
    by_feature: np.ndarray,
    moments: np.ndarray,
    inside: np.ndarray,
    histogram: np.ndarray,
    fires: np.ndarray,
) -> tuple[float, float]:
    """The gain and the step of a conjunction for the rows `inside`, which it uses up. It marks where it `fires`."""
    rows, features = bins.shape
    fires[:] = True
    best, step, count = 0.0, 0.0, len(inside)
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
    return best, min(max(_RATE * step, -_LONGEST_STEP), _LONGEST_STEP)


@compiled(fastmath=True, error_model="numpy")
def boost_classes(bins: np.ndarray, labels: np.ndarray, weights: np.ndarray, classes: int, ballots: int) -> np.ndarray:
    """The probabilities, by class and row."""
    rows, features = bins.shape
    odds = np.empty((classes, rows), np.float32)
    masses = np.bincount(labels, weights, classes) + 1.0
    for label in range(classes):
        odds[label] = masses[label] / masses.sum()
    sums = np.ones(rows, np.float32)
    moments, inside = np.empty(rows, np.complex64), np.empty(rows, np.int64)
    histogram, fires = np.empty((features, BINS), np.complex64), np.empty(rows, np.bool_)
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
        gain, step = _grow(bins, by_feature, moments, inside[:count], histogram, fires)
        growth = np.float32(np.expm1(step))
        for row in range(rows):
            added = odds[label, row] * growth * fires[row]
            odds[label, row] += added
            sums[row] = max(sums[row] + added, odds[label, row])
        hopes *= 1 + 0.2 / classes
        hopes[label] = gain
    return odds / odds.sum(axis=0)


@compiled(fastmath=True, error_model="numpy")
def boost_values(bins: np.ndarray, values: np.ndarray, weights: np.ndarray, ballots: int) -> np.ndarray:
    """An estimate for each row, of `values` that have a mean of 0 and a spread of 1."""
    rows, features = bins.shape
    estimates, moments = np.zeros(rows, np.float32), np.empty(rows, np.complex64)
    histogram, fires = np.empty((features, BINS), np.complex64), np.empty(rows, np.bool_)
    by_feature, learned = np.ascontiguousarray(bins.T), np.flatnonzero(weights)
    for _ in range(ballots):
        bias = np.sum(weights * (values - estimates)) / (weights.sum() + _DAMPING)  # it costs the circuit nothing
        for row in range(rows):
            estimates[row] += bias
            moments[row] = complex(weights[row] * (values[row] - estimates[row]), weights[row])
        step = np.float32(_grow(bins, by_feature, moments, learned.copy(), histogram, fires)[1])
        for row in range(rows):
            estimates[row] += step * fires[row]
    return estimates


@compiled(fastmath=True, error_model="numpy")
def promises(bins: np.ndarray, moments: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """`bins` go by feature and row. `moments` has, for each row, the outputs' slopes and then their curvatures."""
    classes, parts = moments.shape[1] // 2, FOLDS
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
