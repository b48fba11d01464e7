"""Rules in order of priority. Classes are indices into the model's `classes`."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np
from msgspec import Struct

from dnm2hw.model.checks import require
from dnm2hw.model.evaluate import Evaluation
from dnm2hw.model.inputs import Input
from dnm2hw.model.redundancy import essential
from dnm2hw.model.rules import Branch, RuleBody
from dnm2hw.model.synapse import Dendrite
from dnm2hw.model.wording import Terms, label_text


class Rule(Branch, Struct, frozen=True, forbid_unknown_fields=True):
    """A branch that names a class."""

    label: int
    dendrites: tuple[Dendrite, ...]

    @property
    def main_class(self) -> int:
        """The class that it names."""
        return self.label

    def favours(self, labels: np.ndarray) -> np.ndarray:
        """Only the class that it names."""
        return labels == self.label

    def outcome(self, terms: Terms) -> str:
        """The name of its class."""
        return terms.answer_text(self.label)


class Priority(RuleBody, Struct, frozen=True, forbid_unknown_fields=True, tag_field="kind", tag="priority"):
    """The first branch that fires names the class, else `default` does."""

    branches: tuple[Rule, ...]
    default: int

    kind: ClassVar[str] = "priority"
    ordered: ClassVar[bool] = True

    @property
    def answers(self) -> list[int]:
        """The class of each rule, and then the default."""
        return [*(rule.label for rule in self.branches), self.default]

    def labels(self, signals: Evaluation) -> np.ndarray:
        """The class of the first rule that fires, else the default."""
        return self._first_to_fire(signals, self.answers)

    def cases(self, signals: Evaluation) -> np.ndarray:
        """The index of the first rule that fires, or the number of rules if none does."""
        return self._first_to_fire(signals, range(len(self.branches) + 1))

    def case_labels(self, classes: int) -> Sequence[int]:
        """Its `answers`."""
        return self.answers

    def _first_to_fire(self, signals: Evaluation, answers: Sequence[int]) -> np.ndarray:
        """The answer of the first rule that fires, else the last answer. It is built one bit at a time."""
        signals.prepare(self.synapses)
        planes = [signals.never.copy() for _ in range(max(answers).bit_length())]
        undecided = ~signals.never
        always = ((),)
        for dendrites, answer in zip([*(rule.dendrites for rule in self.branches), always], answers, strict=True):
            caught = signals.packed_branch(dendrites) & undecided
            undecided ^= caught
            for bit, plane in enumerate(planes):
                if answer >> bit & 1:
                    plane |= caught
        return signals.numbers(planes)

    def validate(self, columns: Mapping[str, Input], classes: int) -> None:
        """Each rule, and the default, must also name a class that exists."""
        super().validate(columns, classes)
        for label in self.answers:
            require(0 <= label < classes, f"the soma names class {label}, but they run from 0 to {classes - 1}")

    def simplified(self) -> Priority:
        """Neighbours of one class are joined, and whatever can never decide is dropped."""
        rules: list[Rule] = []
        default = self.default
        for rule in self.branches:
            dendrites = rule.dendrites
            if rules and rules[-1].label == rule.label:
                dendrites = rules.pop().dendrites + dendrites
            dendrites = essential(dendrites, [dendrite for earlier in rules for dendrite in earlier.dendrites])
            if () in dendrites:
                default = rule.label
                break
            if dendrites:
                rules.append(Rule(rule.label, dendrites))
        if rules and rules[-1].label == default:
            rules.pop()
        return Priority(tuple(rules), default)

    def summary(self, label: str) -> str:
        """That the order decides."""
        if not self.branches:
            return f"No column affects {label_text(label)}."
        return f"The first rule that holds decides {label_text(label)}."

    def fallback(self, terms: Terms) -> tuple[str, str]:
        """The default class."""
        return terms.answer_text(self.default), "otherwise" if self.branches else "always"
