"""The port of each column, and the part of that column which a path through a tree leaves open."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import msgspec
import numpy as np

from dnm2hw.errors import UserError
from dnm2hw.importing.ensemble import Ensemble
from dnm2hw.importing.rows import Examples
from dnm2hw.importing.tree import Tree
from dnm2hw.model import AtLeast, Below, CategoryInput, Dendrite, Format, In, Missing, NotIn, NumberInput, Present
from dnm2hw.model.inputs import MAX_WIDTH
from dnm2hw.sample.columns import NumberColumn, describe
from dnm2hw.settings import Settings
from dnm2hw.text import number

_HEADROOM_BITS = 2  # a port holds four times the largest reading
_OUTLIER = 64  # times the usual size, beyond which a reading saturates, so that it costs the thresholds no precision


class Interval(NamedTuple):
    """The readings from `low` to below `high`, and perhaps the gaps."""

    port: NumberInput
    low: float = -math.inf
    high: float = math.inf
    gaps: bool = True

    def split(self, tree: Tree, node: int) -> tuple[Interval, Interval]:
        """What goes left at `node`, and what goes right."""
        threshold, gap_left = _on_port(float(tree.boundary[node]), self.port.format), bool(tree.gap_left[node])
        return (
            self._replace(high=min(self.high, threshold), gaps=self.gaps and gap_left),
            self._replace(low=max(self.low, threshold), gaps=self.gaps and not gap_left),
        )

    def dendrites(self) -> list[Dendrite]:
        """Their OR holds just within it."""
        port, low, high, gaps = self
        ends = (AtLeast(port.column, low), Below(port.column, high))
        readings: list[Dendrite] = [tuple(end for end in ends if math.isfinite(end.threshold))] if low < high else []
        if not port.gap_code:
            return readings
        lowest = port.lowest * port.format.step
        if readings and low == -math.inf:  # the code for missing lies below every threshold too
            return readings if gaps else [(Present(port.column, lowest), *readings[0])]
        return [*readings, (Missing(port.column, lowest),)] if gaps else readings


class Members(NamedTuple):
    """Some of a column's categories. The last of the `codes` and of `chosen` is for any other, or a gap."""

    port: CategoryInput
    codes: np.ndarray  # the ensemble's
    chosen: np.ndarray

    def split(self, tree: Tree, node: int) -> tuple[Members, Members]:
        """What goes left at `node`, and what goes right."""
        left = self.codes < tree.boundary[node]
        if node in tree.listed:
            listed, go_left = tree.listed[node]
            left = np.isin(self.codes, listed) == go_left
        left[np.isnan(self.codes)] = tree.gap_left[node]
        return self._replace(chosen=self.chosen & left), self._replace(chosen=self.chosen & ~left)

    def dendrites(self) -> list[Dendrite]:
        """Their OR holds just within it."""
        others = self.chosen[-1]
        names = tuple(self.port.categories[code] for code in np.flatnonzero(self.chosen != others))
        if not names:
            return [()] if others else []
        return [((NotIn if others else In)(self.port.column, names),)]


Part = Interval | Members


@dataclass(frozen=True)
class _Splits:
    """All nodes that test one feature."""

    boundaries: np.ndarray
    gap_left: np.ndarray


def whole_columns(ensemble: Ensemble, examples: Examples, settings: Settings) -> dict[int, Part]:
    """For each feature that a tree tests: all of its column, on the port that the tests need."""
    nodes = [(tree.feature, tree.boundary, tree.gap_left, tree.left >= 0) for tree in ensemble.trees]
    features, boundaries, gap_left, inner = map(np.concatenate, zip(*nodes, strict=True))
    frame, single = examples.table.features, len(ensemble.trees) == 1
    parts: dict[int, Part] = {}
    for feature, column in enumerate(describe(frame, settings)):
        tests = inner & (features == feature)
        cells = frame.iloc[:, feature]
        if not tests.any():
            continue
        if isinstance(column, NumberColumn):
            splits = _Splits(boundaries[tests], gap_left[tests])
            whole = _stays_whole(column, splits, examples.types.get(column.name), single=single)
            port = _number_port(column, splits, whole=whole, float32=ensemble.float32)
            parts[feature] = Interval(_with_gaps(port, column, splits, has_gaps=bool(cells.hasnans)))
        else:
            codes = examples.codes[column.column]
            named = msgspec.structs.replace(column, categories=tuple(cells.cat.categories))
            parts[feature] = Members(named, codes, np.ones(len(codes), bool))
    return parts


def _on_port(boundary: float, format: Format) -> float:
    """The lowest value of a code that is not below `boundary`. It is infinite if all codes lie on one side."""
    if not format.least * format.step < boundary <= format.most * format.step:
        return math.inf if boundary > format.least * format.step else -math.inf
    return -(-boundary // format.step) * format.step + 0.0  # the sum turns -0.0 into 0.0


def _finite(boundaries: Sequence[float] | np.ndarray) -> np.ndarray:
    return np.unique(np.compress(np.isfinite(boundaries), boundaries))


def _stays_whole(column: NumberColumn, splits: _Splits, kind: str | None, *, single: bool) -> bool:
    """Whether a port of whole numbers will do. `kind` is that of the column's dtype, if it has one.

    A column of floats may hold a fraction another day, and a single tree must be exact on that too. So may one whose
    thresholds do not lie on whole numbers or halfway between them.
    """
    if not column.whole or (single and kind == "f"):
        return False
    halves = 2 * _finite(splits.boundaries)
    return kind in ("i", "u", "b") or bool(np.allclose(halves, np.rint(halves), rtol=1e-6, atol=1e-3))


def _number_port(column: NumberColumn, splits: _Splits, *, whole: bool, float32: bool) -> NumberInput:
    boundaries = _finite(splits.boundaries)
    if column.declared:
        return column.input([])
    if whole:
        thresholds = np.ceil(boundaries)
        spanned = np.unique(np.concatenate([column.distinct, thresholds - 1, thresholds]))
        return replace(column, distinct=spanned).input(thresholds.tolist())
    sizes = np.abs(column.distinct)
    needed = np.abs(boundaries).max(initial=0)
    largest = max(needed, min(sizes.max(), _OUTLIER * max(needed, np.median(sizes[sizes > 0]) if sizes.any() else 1)))
    top = int(np.clip(math.frexp(largest)[1] + _HEADROOM_BITS, -900, 900))
    finest = Format(MAX_WIDTH, True, math.ldexp(1, top - MAX_WIDTH + 1))
    codes = [round(_on_port(boundary, finest) / finest.step) for boundary in boundaries.tolist()]
    spare = min(MAX_WIDTH - 16, *((code & -code).bit_length() - 1 for code in codes if code), MAX_WIDTH)
    return NumberInput(column.name, Format(MAX_WIDTH - spare, True, finest.step * 2**spare), column.fill, None, float32)


def _with_gaps(port: NumberInput, column: NumberColumn, splits: _Splits, *, has_gaps: bool) -> NumberInput:
    """A gap becomes a number that takes its way at every node, if there is one. Failing that, it needs a code."""
    format = port.format
    thresholds = np.array([_on_port(boundary, format) for boundary in splits.boundaries.tolist()])
    least = thresholds[~splits.gap_left].max(initial=format.least * format.step)
    most = thresholds[splits.gap_left].min(initial=(format.most + 1) * format.step) - format.step
    if least <= most:
        return msgspec.structs.replace(port, fill=float(port.rounded(np.clip(np.array(port.fill), least, most))))
    if not has_gaps:
        return port
    format = port.wide or format
    lowest = (format.least + 1) * format.step
    if column.declared and (column.distinct[0] < lowest or (_finite(thresholds) <= lowest).any()):
        raise UserError(
            f"{port.column!r} has gaps, which take the lowest code of its port, but its readings reach down to "
            f"{number(column.distinct[0])}; declare a format that is signed, and one bit wider"
        )
    return msgspec.structs.replace(port, format=format, fill=lowest - format.step, wide=None, gap_code=True)
