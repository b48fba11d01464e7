"""The body is the logic between a model's columns and its head. The file keeps it under the key `soma`.

A body ends in one of two ways: it names the class itself, or it casts ballots into a `Tally`. A new kind is a tagged
struct with this interface. It joins `AnyBody` in model.py, and registers its gates in netlist/bodies.py, its
specification in verification/proof/bodies.py, and its pictures in report/bodies.py.
"""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Literal, NamedTuple

import numpy as np

from dnm2hw.model.evaluate import Evaluation
from dnm2hw.model.inputs import CategoryInput, Format, Input
from dnm2hw.model.synapse import Dendrite, Synapse
from dnm2hw.model.tally import Tally
from dnm2hw.model.wording import Terms


class Probe(NamedTuple):
    """A test of one column that should be able to change the answer. Verification looks for rows on which it does."""

    test: Synapse
    given: Dendrite = ()  # what must hold meanwhile
    rivals: range = range(0)  # those of the body's `dendrites` that hide the change if they fire


class Body:
    """What every kind of body offers. The defaults suit one that has no dendrites."""

    __slots__ = ()

    # What it is

    @property
    @abstractmethod
    def kind(self) -> str:
        """Its tag in the model file, such as `vote`."""

    @property
    def form(self) -> Literal["rules", "luts"]:
        """Whether it is readable rules, or a network of learned LUTs."""
        return "rules"

    @property
    @abstractmethod
    def columns(self) -> Set[str]:
        """The columns that it reads."""

    @property
    @abstractmethod
    def size(self) -> dict[str, int]:
        """How many it has of each of its parts, by their plural noun. The part that best tells its size is first."""

    @property
    def is_constant(self) -> bool:
        """Whether it has no parts, and so gives every row the same answer."""
        return not any(self.size.values())

    @property
    def tally(self) -> Tally | None:
        """The vote that its ballots enter, or None if it names the class itself."""
        return None

    @property
    def dendrites(self) -> list[Dendrite]:
        """Its dendrites, if it has any, in the order in which texts and pictures number them."""
        return []

    @property
    def synapses(self) -> list[Synapse]:
        """The distinct synapses of its dendrites, in order of first use."""
        return list(dict.fromkeys(synapse for dendrite in self.dendrites for synapse in dendrite))

    @property
    def probes(self) -> list[Probe]:
        """Where an error in its gates would escape random rows."""
        return []

    @property
    def formats(self) -> Mapping[str, Format]:
        """For each column of numbers whose bits it reads, the format that it reads them in."""
        return {}

    def categories_used(self, column: CategoryInput) -> Set[str]:
        """The categories of `column` that it tells apart from an unseen one, and that a build folder must name."""
        return set(column.categories)

    # What it answers. A body with a tally gives `ballots`, and one without gives `labels`.

    def ballots(self, signals: Evaluation) -> Iterable[np.ndarray]:
        """For each ballot of its tally, a bool for each row."""
        return ()

    def labels(self, signals: Evaluation) -> np.ndarray:
        """The index of each row's class, or else the one score of a tally that is a sum."""
        assert self.tally, "a body without a tally gives its labels itself"
        return self.tally.answers(self.ballots(signals), signals.rows)

    def scores(self, signals: Evaluation) -> np.ndarray:
        """Its tally's scores, by score and then by row."""
        assert self.tally, "only a body with a tally has scores"
        return self.tally.scores(self.ballots(signals), signals.rows)

    # What evidence is kept of it

    def cases(self, signals: Evaluation) -> np.ndarray:
        """Without a tally, the rows fall into cases that each have their own probabilities. This is each row's."""
        return self.labels(signals)

    def case_labels(self, classes: int) -> Sequence[int]:
        """The class that it answers in each case."""
        return range(classes)

    def supports(self, signals: Evaluation, truth: np.ndarray) -> np.ndarray:
        """For each of its `dendrites`, the three counts of a `Support`. `truth` has each row's class."""
        return np.zeros((0, 3), np.int64)

    # What it does with itself

    @abstractmethod
    def validate(self, columns: Mapping[str, Input], classes: int) -> None:
        """Raise a `UserError` unless it suits these `columns` and `classes`. The head checks the tally."""

    @abstractmethod
    def simplified(self) -> Body:
        """A body that is no larger, and gives the same answer to every input."""

    @abstractmethod
    def summary(self, label: str) -> str:
        """A sentence that says how it decides the column `label`."""

    @abstractmethod
    def describe(self, label: str, terms: Terms) -> list[str]:
        """Its `summary` and then its details, as lines of harmless text. No line starts with a user's text."""
