"""What the two bodies of rules share.

Dendrites reach the soma in branches. A branch fires when any of its dendrites does, so that it takes one place in
the order, or one input of an adder, however many dendrites it has.
"""

from abc import abstractmethod
from collections.abc import Mapping, Set
from typing import ClassVar

import numpy as np

from dnm2hw.errors import UserError
from dnm2hw.model.body import Body, Probe
from dnm2hw.model.evaluate import Evaluation
from dnm2hw.model.inputs import CategoryInput, Input
from dnm2hw.model.synapse import Dendrite, In, NotIn, comparator
from dnm2hw.model.wording import Terms, dendrite_name, dendrite_text

_OUTCOME_WIDTH = 24  # a longer outcome pushes its own line along, and no other


class Branch:
    """The OR of some dendrites, and what follows when it fires."""

    __slots__ = ()

    @property
    @abstractmethod
    def dendrites(self) -> tuple[Dendrite, ...]:
        """Any one of them fires the branch."""

    @property
    @abstractmethod
    def main_class(self) -> int:
        """The class that it bears on most."""

    @property
    def inhibits(self) -> bool:
        """Whether it speaks against its `main_class`."""
        return False

    @abstractmethod
    def favours(self, labels: np.ndarray) -> np.ndarray:
        """For each of these classes, whether the branch speaks for it."""

    @abstractmethod
    def outcome(self, terms: Terms) -> str:
        """In words, the class that it names or what it adds to the scores."""


class RuleBody(Body):
    """Synapses, dendrites and branches, which a soma joins."""

    __slots__ = ()

    ordered: ClassVar[bool]  # whether a branch that fires hides all later ones

    @property
    @abstractmethod
    def branches(self) -> tuple[Branch, ...]:
        """In the order of the file."""

    @abstractmethod
    def fallback(self, terms: Terms) -> tuple[str, str]:
        """In words, what the soma does without a dendrite, and when."""

    @property
    def dendrites(self) -> list[Dendrite]:
        """Those of all branches, in order."""
        return [dendrite for branch in self.branches for dendrite in branch.dendrites]

    @property
    def columns(self) -> Set[str]:
        """Those that its synapses test."""
        return {synapse.column for synapse in self.synapses}

    @property
    def size(self) -> dict[str, int]:
        """Each use of a synapse counts. A test and its opposite share one comparator."""
        return {
            "dendrites": len(self.dendrites),
            "synapses": sum(map(len, self.dendrites)),
            "comparators": len({comparator(synapse)[0] for synapse in self.synapses}),
        }

    @property
    def probes(self) -> list[Probe]:
        """One for each synapse of each dendrite."""
        probes = []
        end = 0
        for branch in self.branches:
            start = 0 if self.ordered else end
            end += len(branch.dendrites)
            for dendrite in branch.dendrites:
                for place, synapse in enumerate(dendrite):
                    others = dendrite[:place] + dendrite[place + 1 :]
                    probes.append(Probe(synapse, others, range(start, end)))
        return probes

    def categories_used(self, column: CategoryInput) -> Set[str]:
        """Those that a synapse lists."""
        tests = (test for test in self.synapses if isinstance(test, In | NotIn) and test.column == column.column)
        return {category for test in tests for category in test.categories}

    def supports(self, signals: Evaluation, truth: np.ndarray) -> np.ndarray:
        """The rows on which each dendrite fired, those that it reached, and those that it got right."""
        counts = []
        undecided = np.ones(len(truth), bool)
        for branch in self.branches:
            favoured = branch.favours(truth)
            for fired in map(signals.dendrite, branch.dendrites):
                reached = fired & undecided
                counts.append([np.count_nonzero(rows) for rows in (fired, reached, reached & favoured)])
            if self.ordered:
                undecided &= ~signals.branch(branch.dendrites)
        return np.array(counts, np.int64).reshape(-1, 3)

    def validate(self, columns: Mapping[str, Input], classes: int) -> None:
        """Each synapse must suit its column."""
        for synapse in self.synapses:
            if synapse.column not in columns:
                raise UserError(f"a synapse tests {synapse.column!r}, which is no input")
            synapse.validate(columns[synapse.column])

    def describe(self, label: str, terms: Terms) -> list[str]:
        """The summary, one line for each dendrite, and one for the fallback."""
        rows: list[tuple[str, str, str]] = []
        for branch in self.branches:
            for place, dendrite in enumerate(branch.dendrites):
                outcome, word = ("", "or") if place else (branch.outcome(terms), "if")
                rows.append((dendrite_name(len(rows)), outcome, f"{word} {dendrite_text(dendrite)}"))
        margin = len(dendrite_name(len(rows)))
        rows.append(("-", *self.fallback(terms)))
        width = max((len(outcome) for _, outcome, _ in rows if len(outcome) <= _OUTCOME_WIDTH), default=0)
        lines = [f"  {tag:<{margin}}  {outcome:<{width}}  {when}" for tag, outcome, when in rows]
        return [self.summary(label), *lines]
