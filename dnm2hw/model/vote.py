"""Rules that vote. Each branch is one ballot of a tally."""

from collections.abc import Iterable
from typing import ClassVar

import numpy as np
from msgspec import Struct

from dnm2hw.model.evaluate import Evaluation
from dnm2hw.model.priority import Priority
from dnm2hw.model.redundancy import essential
from dnm2hw.model.rules import Branch, RuleBody
from dnm2hw.model.synapse import Dendrite
from dnm2hw.model.tally import Tally
from dnm2hw.model.wording import Terms, label_text


class Ballot(Branch, Struct, frozen=True, forbid_unknown_fields=True):
    """A branch that adds `weights[c]` to the score of each class c. Most weights are zero."""

    weights: tuple[int, ...]
    dendrites: tuple[Dendrite, ...]

    @property
    def main_class(self) -> int:
        """The first class with the heaviest weight, of either sign."""
        return int(np.abs(self.weights).argmax())

    @property
    def inhibits(self) -> bool:
        """Whether that weight is negative."""
        return self.weights[self.main_class] < 0

    def favours(self, labels: np.ndarray) -> np.ndarray:
        """The classes with its largest weight. For a sum, 1 stands for a target above the mean, and 0 for the rest."""
        if len(self.weights) == 1:
            return labels == (self.weights[0] > 0)
        return (np.array(self.weights) == max(self.weights))[labels]

    def outcome(self, terms: Terms) -> str:
        """As in `+2 to worn, -1 to sound`."""
        return terms.weights_text(self.weights)


class Vote(RuleBody, Struct, frozen=True, forbid_unknown_fields=True, tag_field="kind", tag="vote"):
    """Scores start at `biases`. The largest wins, and a tie goes to the first class. A lone score is the answer."""

    branches: tuple[Ballot, ...]
    biases: tuple[int, ...]

    kind: ClassVar[str] = "vote"
    ordered: ClassVar[bool] = False

    @property
    def tally(self) -> Tally:
        """The branches' weights, and the biases."""
        return Tally(tuple(ballot.weights for ballot in self.branches), self.biases)

    def ballots(self, signals: Evaluation) -> Iterable[np.ndarray]:
        """Whether each branch fires."""
        signals.prepare(self.synapses)
        return (signals.unpack(signals.packed_branch(ballot.dendrites)) for ballot in self.branches)

    def simplified(self) -> Soma:
        """Equal branches are joined, and those that change no answer are dropped."""
        always = ((),)
        totals: dict[tuple[Dendrite, ...], tuple[int, ...]] = {always: self.biases}
        for ballot in self.branches:
            if dendrites := essential(ballot.dendrites):
                before = totals.get(dendrites, (0,) * len(self.biases))
                totals[dendrites] = tuple(a + b for a, b in zip(before, ballot.weights, strict=True))
        biases = totals.pop(always)
        if self.tally.is_sum:
            return Vote(tuple(Ballot(weights, when) for when, weights in totals.items() if any(weights)), biases)
        ballots = tuple(Ballot(weights, dendrites) for dendrites, weights in totals.items() if len(set(weights)) > 1)
        return Vote(ballots, biases) if ballots else Priority((), biases.index(max(biases)))

    def summary(self, label: str) -> str:
        """That the scores decide."""
        if self.tally.is_sum:
            return f"The estimate of {label_text(label)} is the sum of all lines that hold."
        return (
            f"Each rule that holds adds to the scores. The largest decides {label_text(label)}; "
            "a tie goes to the first class."
        )

    def fallback(self, terms: Terms) -> tuple[str, str]:
        """The biases."""
        return terms.weights_text(self.biases), "always"


Soma = Priority | Vote  # the bodies of rules
