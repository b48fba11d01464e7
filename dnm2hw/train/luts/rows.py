"""Making the problem of a LUT search from real rows, invented ones, and some beyond the training range."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from dnm2hw.sample.columns import NumberColumn
from dnm2hw.train.bits import aligned, bits_of
from dnm2hw.train.distill.teacher import LabelledRows
from dnm2hw.train.luts.offer import Offer
from dnm2hw.train.luts.problem import LutProblem
from dnm2hw.train.squared_error import classes_and_targets

_ROW_BLOCK = 512
_MOST_LUTS = 1 << 15  # that the noise must reach beyond the sources
_BEYOND = 0.06  # rows beyond the range for each ordinary one
_BEYOND_WEIGHT = 0.5  # of such a row, beside an average one
_AT_THE_END = 0.25  # the share of those that lie at the port's very end, where all larger readings saturate

# The labels and the weights of so many rows, given the values of the column at each place
Labeller = Callable[[Callable[[int], np.ndarray], int], tuple[np.ndarray, np.ndarray]]


def make_lut_problem(offer: Offer, blocks: Iterable[LabelledRows], classes: int) -> LutProblem:
    """The rows are shuffled, so that any run of them is a fair sample."""
    packed, labels, weights = [], [], []
    for block in blocks:
        packed.append(np.packbits(offer.flags(block.values.__getitem__, len(block.labels)), axis=0, bitorder="little"))
        labels.append(block.labels)
        weights.append(block.weights)
    count, rng = sum(map(len, labels)), np.random.default_rng(0)
    order = np.resize(rng.permutation(count), -(-count // _ROW_BLOCK) * _ROW_BLOCK)

    values = aligned((len(offer), len(order) // 64), np.uint64)
    for first in range(0, len(offer), 8):
        eight_sources = np.concatenate([block[first // 8] for block in packed])[order]
        for bit, target in enumerate(values[first : first + 8]):
            target[:] = bits_of(eight_sources & (1 << bit) != 0)
    shuffled_labels, targets = classes_and_targets(np.concatenate(labels)[order], classes)
    shuffled_weights = aligned(len(order), np.float32)
    all_weights = np.concatenate(weights)
    shuffled_weights[:count] = all_weights[order[:count]] / all_weights.sum()
    places = np.arange((classes - 1).bit_length())[:, None]
    return LutProblem(
        sources=offer.sources(),
        values=values,
        labels=shuffled_labels,
        targets=targets,
        label_bits=bits_of(shuffled_labels >> places & 1 == 1),
        weights=shuffled_weights,
        noise=rng.random(2 * len(order) + len(offer) + _MOST_LUTS, np.float32),
        classes=classes,
    )


def with_rows_beyond(
    blocks: Iterable[LabelledRows], offer: Offer, label: Labeller, rng: np.random.Generator
) -> Iterator[LabelledRows]:
    """The `blocks`, and copies of some of their rows in which a column lies outside its training range.

    A threshold answers there as at the end of the range, but a LUT that reads single bits need not. So each such row
    gets the label that it would have at that end.
    """
    ends = _open_ends(offer)
    for block in blocks:
        yield block
        if not ends:
            continue
        rows = rng.integers(len(block.labels), size=1 + int(_BEYOND * len(block.labels)))
        at_end = [values[rows] for values in block.values]
        beyond = [values.copy() for values in at_end]
        chosen = rng.integers(len(ends), size=len(rows))
        for index, (place, end, port_end, step) in enumerate(ends):
            moved = np.flatnonzero(chosen == index)
            steps = abs(port_end - end) / step
            # Half are spread evenly, and half evenly in magnitude, since a wide port's codes are mostly far away.
            reach = np.where(
                rng.random(len(moved)) < 0.5, steps * rng.random(len(moved)), steps ** rng.random(len(moved))
            )
            reach[rng.random(len(moved)) < _AT_THE_END] = steps
            at_end[place][moved] = end
            beyond[place][moved] = end + np.sign(port_end - end) * np.ceil(reach) * step
        labels, leads = label(at_end.__getitem__, len(rows))
        yield LabelledRows(beyond, labels, leads * _BEYOND_WEIGHT * block.weights.mean() / max(leads.mean(), 1e-9))


def _open_ends(offer: Offer) -> list[tuple[int, float, float, float]]:
    """Where a port has codes beyond the training range: the column's place, the range's end, the port's, and a step."""
    ends = []
    for place, column in offer.columns.values():
        if isinstance(column, NumberColumn):
            format = offer.formats[column.name]
            least, most = format.least * format.step, format.most * format.step
            if least + format.step <= column.distinct[0]:
                ends.append((place, float(column.distinct[0]), least, format.step))
            if most > column.distinct[-1]:
                ends.append((place, float(column.distinct[-1]), most, format.step))
    return ends
