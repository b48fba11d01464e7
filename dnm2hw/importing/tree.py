"""One decision tree, as arrays with an entry for each node. The root is node 0."""

from typing import NamedTuple, Self

import numpy as np
import treelite

from dnm2hw.errors import UserError

_CATEGORICAL = 2  # treelite's type of node
_AT_MOST = 3  # and its comparison `<=`; the only other one that these libraries use is `<`
_NEVER = 1e38  # a threshold beyond this only parts the gaps from the readings


class Tree(NamedTuple):
    """A reading goes left if it is below the node's boundary, whichever comparison the library made."""

    left: np.ndarray  # -1 at a leaf
    right: np.ndarray
    feature: np.ndarray
    boundary: np.ndarray  # the least float64 that goes right
    gap_left: np.ndarray  # whether a missing value goes left
    listed: dict[int, tuple[np.ndarray, bool]]  # for a split on categories: their codes, and whether these go left
    values: np.ndarray  # by node and output; only those of leaves count

    @classmethod
    def of(cls, model: treelite.Model, index: int, *, float32: bool) -> Self:
        """`float32` says that the library rounds each reading to one before it compares."""
        field = model.get_tree_accessor(index).get_field
        left, right = field("cleft").copy(), field("cright").copy()
        children = np.concatenate([left[left >= 0], right[left >= 0]])
        if not np.array_equal(np.sort(children), np.arange(1, len(left))):
            raise UserError(f"the nodes of tree {index + 1} do not form a tree")
        codes, starts, ends = (field(f"category_list{part}") for part in ("", "_begin", "_end"))
        go_right = field("category_list_right_child")
        listed = {
            node: (codes[starts[node] : ends[node]].copy(), not go_right[node])
            for node in np.flatnonzero(field("node_type") == _CATEGORICAL).tolist()
        }
        values = field("leaf_value").astype(np.float64)[:, None]
        if len(vectors := field("leaf_vector")):
            outputs = np.arange(len(vectors) // np.count_nonzero(left < 0))
            places = field("leaf_vector_begin").astype(np.intp)[:, None] + outputs
            values = vectors.astype(np.float64).take(places, mode="clip")
        if not np.isfinite(values[left < 0]).all():
            raise UserError(f"a leaf of tree {index + 1} is not a finite number")
        boundary = boundaries(field("threshold").astype(np.float64), field("cmp") == _AT_MOST, float32=float32)
        return cls(left, right, field("split_index").copy(), boundary, field("default_left") != 0, listed, values)

    @property
    def leaves(self) -> np.ndarray:
        """Their nodes."""
        return np.flatnonzero(self.left < 0)


def boundaries(thresholds: np.ndarray, inclusive: np.ndarray, *, float32: bool) -> np.ndarray:
    """The least float64 that fails each test: `x <= threshold` where `inclusive`, and else `x < threshold`."""
    endless = np.abs(thresholds) > _NEVER
    least = np.where(endless, 0.0, np.where(inclusive, np.nextafter(thresholds, np.inf), thresholds))
    if float32:
        above = least.astype(np.float32)
        above = np.where(above < least, np.nextafter(above, np.float32(np.inf)), above)
        # All from halfway to the float32 before it rounds to that one. Halfway itself rounds to the even one.
        halfway = (above.astype(np.float64) + np.nextafter(above, np.float32(-np.inf))) / 2
        least = np.where(halfway.astype(np.float32) == above, halfway, np.nextafter(halfway, np.inf))
    return np.where(endless, np.copysign(np.inf, thresholds), least)
