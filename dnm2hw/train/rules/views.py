"""The tests that refinement may use, arranged so that one histogram scores many of them.

A view sorts the rows into bins by one column. Its comparator j holds for the rows in bins above j.
A literal is twice a comparator's index, plus one if it is inverted.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from dnm2hw.fabrics import Fabric
from dnm2hw.model import AtLeast, Below, CategoryInput, In, NotIn, Synapse
from dnm2hw.sample.columns import NumberColumn
from dnm2hw.sample.grid import thresholds
from dnm2hw.sample.rows import Sample
from dnm2hw.train.rules.prices import category_luts, comparator_luts

BINS = 64
_COMPARATORS = 3000  # about as many in all: a wide table gets coarser views
_ROUND_EDGES = 40
_TREE_CELLS = 300_000
_SINGLES = 32  # the commonest categories, which get a test of their own
_RANKINGS = 4  # the commonest classes, by whose share the categories are ranked
_WIDE_RANKINGS = 64  # the same, where some categories have no test of their own


@dataclass(frozen=True)
class NumberView:
    """A column of numbers, cut at thresholds."""

    source: int  # the column's place in the sample
    column: NumberColumn
    edges: np.ndarray  # float64 (comparators,): the thresholds, in order
    fabric: Fabric

    @cached_property
    def luts(self) -> np.ndarray:
        """The cost of each comparator."""
        return comparator_luts(self.column, self.edges, self.fabric)

    def bins(self, values: np.ndarray) -> np.ndarray:
        """The bin of each of the column's `values`."""
        return np.searchsorted(self.edges, values, side="right")

    def synapse(self, index: int, inverted: bool) -> Synapse:
        """The test that a comparator, or its inverse, stands for."""
        return (Below if inverted else AtLeast)(self.column.name, float(self.edges[index]))

    def distances(self, synapse: Synapse) -> np.ndarray:
        """Of each literal from `synapse`."""
        distances = np.full((len(self.edges), 2), np.inf)
        if isinstance(synapse, AtLeast | Below):
            distances[:, int(isinstance(synapse, Below))] = np.abs(self.edges / 2 - synapse.threshold / 2)
        return distances.ravel()


@dataclass(frozen=True)
class CategoryView:
    """A column of categories, in one order."""

    source: int  # the column's place in the sample
    column: CategoryInput
    ranks: np.ndarray  # the bin of each category, and last that of any other
    fabric: Fabric

    @cached_property
    def members(self) -> np.ndarray:
        """bool (comparators, categories + 1): the set that each comparator tests for."""
        return self.ranks > np.arange(self.ranks.max())[:, None]

    @cached_property
    def luts(self) -> np.ndarray:
        """The cost of each comparator."""
        return category_luts(self.column, self.members, self.fabric)

    def bins(self, values: np.ndarray) -> np.ndarray:
        """The bin of each of the column's `values`."""
        return self.ranks[values.astype(np.intp)]

    def synapse(self, index: int, inverted: bool) -> Synapse:
        """The test that a comparator, or its inverse, stands for."""
        members = self.members[index] ^ inverted
        listed = tuple(self.column.categories[i] for i in np.flatnonzero(members != members[-1]))
        return (NotIn if members[-1] else In)(self.column.column, listed)

    def distances(self, synapse: Synapse) -> np.ndarray:
        """Of each literal from `synapse`, in categories that differ."""
        assert isinstance(synapse, In | NotIn)
        wanted = np.append(np.isin(self.column.categories, synapse.categories), False) ^ isinstance(synapse, NotIn)
        return np.column_stack([(self.members != wanted).sum(1), (self.members == wanted).sum(1)]).ravel()


View = NumberView | CategoryView


class Views:
    """All views of a sample. Their comparators are numbered in one sequence."""

    def __init__(self, sample: Sample, fabric: Fabric, *, cheap_thresholds: float) -> None:
        """Some thresholds take fewer bits if they keep no margin. `cheap_thresholds` is the share of those to offer."""
        self.prices = fabric.prices
        most = int(np.clip(_COMPARATORS // len(sample.columns), 3, _ROUND_EDGES))
        exact = _tree_edges(sample)
        views: list[View] = []
        for source, column in enumerate(sample.columns):
            if isinstance(column, CategoryInput):
                views += _category_views(source, column, sample, fabric)
            else:
                edges = _edges(column, most, exact.get(source, []))
                if cheap_thresholds:
                    edges = _with_cheaper(column, edges, cheap_thresholds, fabric)
                views.append(NumberView(source, column, edges, fabric))
        self.views = [view for view in views if len(view.luts)]
        self.first = np.cumsum([0, *(len(view.luts) for view in self.views)])
        self.owner = np.repeat(np.arange(len(self.views)), np.diff(self.first))
        self._of_column: dict[str, list[int]] = {}
        for index, view in enumerate(self.views):
            self._of_column.setdefault(view.synapse(0, False).column, []).append(index)

    def __len__(self) -> int:
        return len(self.views)

    def bins(self, values: Callable[[int], np.ndarray]) -> np.ndarray:
        """By view and row, given the `values` of the column at each place."""
        values = lru_cache(1)(values)
        return np.array([view.bins(values(view.source)).astype(np.uint8) for view in self.views])

    def synapse(self, literal: int) -> Synapse:
        """The test that a literal stands for."""
        view = self.owner[literal >> 1]
        return self.views[view].synapse((literal >> 1) - self.first[view], bool(literal & 1))

    def nearest(self, synapse: Synapse) -> int | None:
        """The literal that is most like `synapse`, if its column has any."""
        indices = self._of_column.get(synapse.column)
        if not indices:
            return None
        distances = np.concatenate([self.views[index].distances(synapse) for index in indices])
        return int(2 * self.first[indices[0]] + distances.argmin())


def _edges(column: NumberColumn, most: int, exact: list[float]) -> np.ndarray:
    edges = thresholds(column, most)
    above = np.searchsorted(column.distinct, exact[: min(most, BINS - 1 - len(edges))], side="right")
    edges = np.union1d(edges, column.between(column.distinct[above - 1], column.distinct[above]))
    return edges[~np.isnan(edges)]


def _with_cheaper(column: NumberColumn, edges: np.ndarray, share: float, fabric: Fabric) -> np.ndarray:
    """Add a `share` of the roundest thresholds in the edges' gaps, the cheapest first, as far as there are bins."""
    above = np.searchsorted(column.distinct, edges)
    cheaper = np.setdiff1d(column.roundest(column.distinct[above - 1], column.distinct[above]), edges)
    by_cost = cheaper[np.argsort(comparator_luts(column, cheaper, fabric))]
    count = min(len(cheaper), BINS - 1 - len(edges))
    return np.union1d(edges, by_cost[: round(share * count)])


def _tree_edges(sample: Sample) -> dict[int, list[float]]:
    """For each column, the values just below a decision tree's cuts. They mark where round edges are too coarse."""
    distinct = {i: column.distinct for i, column in enumerate(sample.columns) if isinstance(column, NumberColumn)}
    sources = [source for source, values in distinct.items() if len(values) > 4]
    if not sources:
        return {}
    few = sample.at_most(max(2000, _TREE_CELLS // len(sources)))
    ranks = np.column_stack([np.searchsorted(distinct[source], few.values(source)) for source in sources])
    kind = DecisionTreeClassifier if few.classes else DecisionTreeRegressor
    tree = kind(max_leaf_nodes=32, random_state=0).fit(ranks, few.labels, few.weights).tree_
    cuts: dict[int, list[float]] = {}
    for feature, cut in zip(tree.feature, tree.threshold, strict=True):
        if feature >= 0:
            cuts.setdefault(sources[feature], []).append(distinct[sources[feature]][int(cut)])
    return cuts


def _category_views(source: int, column: CategoryInput, sample: Sample, fabric: Fabric) -> list[CategoryView]:
    codes, size = sample.values(source).astype(np.intp), len(column.categories) + 1
    counts = np.bincount(codes, minlength=size)
    seen = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    if len(seen) < 2:
        return []
    # Of two categories the rarer is tested, so that an unseen one goes with the commoner.
    rankings = [(np.arange(size) == code).astype(np.intp) for code in (seen[:_SINGLES] if len(seen) > 2 else seen[1:])]
    if len(seen) > 3 and not sample.classes:
        rankings.append(_ranking(codes, counts, sample.labels))
    elif len(seen) > 3:
        classes = np.argsort(-np.bincount(sample.labels), kind="stable")
        ranked = 1 if len(classes) == 2 else _RANKINGS if len(seen) <= _SINGLES else _WIDE_RANKINGS
        rankings += [_ranking(codes, counts, sample.labels == label) for label in classes[:ranked]]
    return [CategoryView(source, column, ranks, fabric) for ranks in rankings]


def _ranking(codes: np.ndarray, counts: np.ndarray, hits: np.ndarray) -> np.ndarray:
    """Each category's bin, by the share of its rows that are `hits`, or by their mean if those are numbers."""
    hit_counts = np.bincount(codes, hits, len(counts))
    shares = (hit_counts + 10 * hits.mean()) / (counts + 10)  # few rows say little
    ranks = np.unique(shares, return_inverse=True)[1]
    if ranks.max() < BINS // 2:
        return ranks
    # Neighbours share a bin, but a category that speaks for the class never shares with one that speaks against it.
    leaning = np.sign(hit_counts - counts * hits.mean())
    return np.unique(ranks * (BINS // 2) // (ranks.max() + 1) + leaning, return_inverse=True)[1]
