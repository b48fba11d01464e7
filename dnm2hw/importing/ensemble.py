"""A library's model: its trees, and the names of what goes in and comes out. A single tree is an ensemble too."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import treelite
from scipy.special import softmax

from dnm2hw.errors import UserError
from dnm2hw.importing.tree import Tree

MOST_NODES = 2_000_000
_REGRESSION, _RANKING = 1, 3  # treelite's types of task


class Term(NamedTuple):
    """What one tree adds to one score."""

    tree: int
    score: int
    values: np.ndarray  # by node


@dataclass(frozen=True, kw_only=True)
class Ensemble:
    """Its scores are sums over the trees. A regression has one, and so have two classes: the second's lead.

    A matrix of rows has a column for each feature, with NaN for a gap and a code for a category.
    """

    model: treelite.Model
    library: str
    float32: bool  # whether the library rounds each reading to a float32 before it compares
    names: tuple[str, ...] = ()  # of the features, if they have any
    categories: Mapping[int, tuple[str, ...]] = field(default_factory=dict)  # by feature: the names of its codes
    classes: tuple[str, ...] = ()  # if the library keeps their names
    missing: tuple[str, ...] = ()  # numbers that stand for a gap

    def __post_init__(self) -> None:
        if self._header("task_type") == _RANKING:
            raise UserError("a ranking model cannot be imported; only those for classes or numbers can")
        if (targets := self._header("num_target")) > 1:
            raise UserError(f"a multi-output model cannot be imported, and this one has {targets} targets")
        if not self.model.num_tree:
            raise UserError("the model has no trees")

    def _header(self, name: str) -> Any:
        value = self.model.get_header_accessor().get_field(name)
        return value if isinstance(value, str) else value[0].item()

    @property
    def class_count(self) -> int:
        """0 for a regression."""
        return 0 if self._header("task_type") == _REGRESSION else max(2, self._header("num_class"))

    @property
    def link(self) -> str | None:
        """The function that a regression applies to its sum, unless there is none."""
        name = self._header("postprocessor")
        return None if self.class_count or name == "identity" else name.replace("_", " ")

    @cached_property
    def trees(self) -> list[Tree]:
        """In the library's order."""
        indices = range(self.model.num_tree)
        nodes = sum(self.model.get_tree_accessor(index).get_field("num_nodes")[0].item() for index in indices)
        if nodes > MOST_NODES:
            raise UserError(f"the trees have {nodes:,} nodes, and at most {MOST_NODES:,} can be read")
        trees = [Tree.of(self.model, index, float32=self.float32) for index in indices]
        tested = np.concatenate([tree.feature[tree.left >= 0] for tree in trees])
        if ((tested < 0) | (tested >= self.model.num_feature)).any():
            raise UserError("a tree tests a feature that the model does not have")
        return trees

    @cached_property
    def coded(self) -> set[int]:
        """The features that hold categories."""
        return {*self.categories, *(int(tree.feature[node]) for tree in self.trees for node in tree.listed)}

    @cached_property
    def terms(self) -> list[Term]:
        """A score is the sum of its terms, and a constant."""
        outputs = self._header("num_class")
        firsts = np.clip(self.model.get_header_accessor().get_field("class_id"), 0, None).tolist()
        averaged = sum(tree.values.shape[1] for tree in self.trees) / outputs
        terms = []
        for index, (tree, first) in enumerate(zip(self.trees, firsts, strict=True)):
            values = tree.values / (averaged if self._header("average_tree_output") else 1)
            if outputs == 2:
                terms.append(Term(index, 0, values @ np.array([-1, 1])[first : first + values.shape[1]]))
            else:
                terms += [Term(index, first + place, column) for place, column in enumerate(values.T)]
        return terms

    def scores(self, matrix: np.ndarray) -> np.ndarray:
        """By row and score."""
        scores = self._outputs(matrix, raw=True)
        return np.diff(scores) if scores.shape[1] == 2 else scores

    def answers(self, scores: np.ndarray) -> np.ndarray:
        """For these `scores`, the index of each row's class, or its number before any `link`."""
        if scores.shape[-1] > 1:
            return scores.argmax(axis=-1)
        return (scores[..., 0] > 0).astype(np.intp) if self.class_count else scores[..., 0]

    def opinion(self, matrix: np.ndarray) -> np.ndarray:
        """By row: the probability of each class, or a regression's number."""
        outputs = self._outputs(matrix, raw=bool(self.class_count))
        if not self.class_count or self._header("postprocessor") == "identity_multiclass":  # a forest's shares
            return outputs
        return softmax(np.pad(outputs, ((0, 0), (self.class_count - outputs.shape[1], 0))), axis=1)

    def leaves(self, matrix: np.ndarray) -> np.ndarray:
        """By tree and row, the node at which the row ends."""
        return treelite.gtil.predict_leaf(self.model, self._rounded(matrix), nthread=1).T.astype(np.int32, order="C")

    def _outputs(self, matrix: np.ndarray, *, raw: bool) -> np.ndarray:
        outputs = treelite.gtil.predict(self.model, self._rounded(matrix), nthread=1, pred_margin=raw)
        return outputs[:, 0].astype(np.float64)

    def _rounded(self, matrix: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            return matrix.astype(np.float32) if self.float32 else matrix
