"""New rows that could have been in the table: each is a real row, mixed with its neighbours."""

from collections.abc import Iterator

import numpy as np
from sklearn.neighbors import NearestNeighbors

_NEIGHBOURS = 30
_NEAR_SHARE = 0.02  # of the rows, beyond which one is no neighbour however few there are
_CROWD = 8192  # neighbours are sought among about this many rows, which keeps the search linear
_SWAPPED = 0.25  # the share of cells that come from a neighbour
_JITTER = 0.5  # of each cell, as a share of its distance to another neighbour's
_SLIDE = 0.3  # of the whole row, along the line to a third
_BLOCK_CELLS = 1 << 21


def neighbours(features: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Rows near each row, itself among them."""
    count = min(len(features), 1 + int(np.clip(_NEAR_SHARE * len(features), _NEIGHBOURS / 3, _NEIGHBOURS)))
    near = np.empty((len(features), count), np.intp)
    for crowd in np.array_split(rng.permutation(len(features)), -(-len(features) // _CROWD)):
        search = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(features[crowd])
        near[crowd] = crowd[search.kneighbors(features[crowd], return_distance=False)]
    return near


def invent(
    points: np.ndarray, near: np.ndarray, anchors: np.ndarray, numeric: np.ndarray, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """A new point for each of the rows in `anchors`, in blocks."""
    for rows in np.array_split(anchors, 1 + len(anchors) * points.shape[1] // _BLOCK_CELLS):
        originals = points[rows]
        donors, guides, ends = (points[near[rows, rng.integers(1, near.shape[1], len(rows))]] for _ in range(3))
        boldness = 2 * rng.random((len(rows), 1), np.float32)  # tables differ in how far a row can stray
        mixed = np.where(rng.random(originals.shape, np.float32) < _SWAPPED * boldness, donors, originals)
        jitter = (guides - originals) * rng.standard_normal(originals.shape, np.float32) * (_JITTER * boldness)
        slide = (ends - originals) * (_SLIDE * rng.standard_normal((len(rows), 1), np.float32))
        yield mixed + (jitter + slide) * numeric
