"""What the terminal, `--json` and the page ask of a head."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np
from msgspec.structs import replace

from dnm2hw.model import Evidence, Model, Support, Values
from dnm2hw.model.evaluate import in_blocks
from dnm2hw.report.assessment import Assessment, Repeats
from dnm2hw.report.curve import Measure
from dnm2hw.report.listing import Listing
from dnm2hw.report.sampling import Sampling, sampling_of
from dnm2hw.report.tile import Tile
from dnm2hw.text import counted, name, percent

if TYPE_CHECKING:
    from dnm2hw.data import Table
    from dnm2hw.report.figures.plotting import Picture


class Answered(NamedTuple):
    """Rows that the circuit was not fitted to, with its answers."""

    table: Table
    answers: np.ndarray  # as `Model.classify` gives them
    sampling: Sampling
    new: np.ndarray | None  # which of them repeat no training row, if that is known


@dataclass(frozen=True)
class HeadView(ABC):
    """All that depends on the kind of answer. Its figures are of the `tested` rows, or else of the `trained` ones."""

    model: Model
    trained: Assessment | None = None
    tested: Assessment | None = None
    neuron_accuracy: float | None = None  # of the papers' neuron before pruning, on the same rows as the figures

    task: ClassVar[str]  # as the option spells it
    quality: ClassVar[str]  # what more LUTs buy
    ballots_heading: ClassVar[str] = "Votes"  # over the weights of rules
    tally_title: ClassVar[str]  # on the block that joins the ballots, in the schematic
    windows_title: ClassVar[str] = "A typical window of each class"
    matters: ClassVar[str] = "the share of training rows whose answer changes when it is taken from another row"

    @property
    def row(self) -> str:
        """The noun for what gets one answer."""
        return "window" if self.model.window else "row"

    # Assessing

    @abstractmethod
    def from_evidence(self, evidence: Evidence) -> Assessment:
        """What the model's own `evidence` says of its training rows."""

    @abstractmethod
    def totals(self, table: Table, answers: np.ndarray, rows_are: str) -> Assessment:
        """The least that can be said of the circuit's `answers` for `table`."""

    @abstractmethod
    def _estimated(self, totals: Assessment, rows: Answered) -> Assessment:
        """The `totals` of `rows`, with their intervals and whatever else only such rows can tell."""

    @abstractmethod
    def _supports(self, table: Table) -> np.ndarray:
        """For each dendrite, the counts of its `Support`."""

    def fitted(self, train: Table) -> Assessment:
        """The totals of the training rows."""
        return self.totals(train, self.model.classify(train.features), f"training {self.row}s")

    def assess(self, table: Table, rows_are: str, train: Table | None = None) -> Assessment:
        """The whole assessment on rows that training did not use. With `train`, it tells of repeated rows."""
        model = self.model
        answers = model.classify(table.features)
        sampling = sampling_of(model, table, ordered=(train or table).ordered)
        new = None if train is None or model.window else _are_new(table, train)
        totals = replace(
            self.totals(table, answers, rows_are),
            supports=tuple(Support(*counts) for counts in self._supports(table).tolist()),
            repeats=None if new is None else Repeats(int(np.sum(~new)), int(new.sum())),
            basis=sampling.basis,
            files=table.files,
        )
        return self._estimated(totals, Answered(table, answers, sampling, new))

    def _count_supports(self, table: Table, rows: np.ndarray, truth: np.ndarray) -> np.ndarray:
        """Those of the `rows` that a mask marks. `truth` is as `Body.supports` takes it, for all rows."""
        model, truth = self.model, truth[rows]
        counts = np.zeros((len(model.soma.dendrites), 3), np.int64)
        if len(counts) and len(truth):
            values = model.body_values(model.values(table.features[rows]))
            for block, signals in in_blocks(model.body_inputs, values, len(truth)):
                counts += model.soma.supports(signals, truth[block])
        return counts

    # Showing the model

    @property
    def heading(self) -> str:
        """At the top of the page."""
        return "A classifier" if self.model.label == "class" else f"A circuit for {name(self.model.label)}"

    @property
    @abstractmethod
    def title(self) -> str:
        """What kind of model it is, for the page's header."""

    @property
    @abstractmethod
    def measure(self) -> Measure:
        """What the curve's points were validated by."""

    @abstractmethod
    def reasons(self, row: Values, of_body: Iterable[str]) -> Iterator[str]:
        """The paragraphs that say why one `row` got its answer, with those `of_body` among them."""

    @property
    def kinds_of_windows(self) -> Sequence[str]:
        """What each of the typical windows in the model's record stands for."""
        return self.model.classes

    def agreement(self, share: float) -> str:
        """What is said of a network's rules, if they have this `Origin.agreement` with it."""
        return f"give its answer on {percent(share)} of the training rows"

    # Showing its figures, if it has an assessment

    @property
    def assessments(self) -> list[Assessment]:
        """Those that there are. The one that says most about new rows comes first."""
        return [assessment for assessment in (self.tested, self.trained) if assessment]

    @property
    def shown(self) -> Assessment:
        """The rows that the figures are of."""
        return self.assessments[0]

    @abstractmethod
    def headline(self, assessment: Assessment) -> tuple[Measure, float | None]:
        """The one figure by which two circuits are compared."""

    @abstractmethod
    def listings(self) -> Iterator[Listing]:
        """Its figures as tables."""

    def page_listings(self) -> Iterator[Listing]:
        """Those, and any that only the page has room for."""
        return self.listings()

    @abstractmethod
    def json(self) -> dict[str, object]:
        """The members that `train --json` has for this head. Whatever needs test rows is None without them."""

    @abstractmethod
    def tiles(self) -> Iterator[Tile]:
        """The page's headline figures."""

    @abstractmethod
    def pictures(self) -> dict[str, Picture]:
        """The figures of the page's section on accuracy, by the name of their file."""

    def text(self) -> str:
        """What `train` prints."""
        first, *others = self.listings()
        if self.tested:
            return "\n".join([str(first), *map(str, others), self.confidence_note])
        return "\n".join(map(str, [first._replace(heading=f"{first.heading}; none were held out for a test"), *others]))

    @property
    def confidence_note(self) -> str:
        """What the intervals mean and what they assume, or why there are none."""
        if not self.tested:
            return (
                "The circuit was fitted to the training rows, so expect less on new ones. No confidence interval "
                "would be honest here; --data scores it on other rows, and gives them."
            )
        if not (basis := self.tested.basis):
            return "These totals were kept without confidence intervals; --data gives them."
        units = {"stretch": f"{basis.count:,} {'stretch' if basis.count == 1 else 'stretches'} of time"}
        drawn = units.get(basis.unit, counted(basis.count, basis.unit))
        allowance = " taken as independent" if basis.unit == "row" else f", within which {self.row}s may be alike"
        return f"In brackets are 95% confidence intervals, from {drawn}{allowance}."

    def _heading(self, figures: str) -> str:
        """As in `Test accuracy, on 45 rows`."""
        return f"{'Test' if self.tested else 'Training'} {figures}, on {counted(self.shown.rows, self.row)}"

    @property
    def _on_rows(self) -> str:
        return f"on {self.shown.rows:,} {self.shown.rows_are}"


def repeats_note(repeats: Repeats) -> str:
    """What stands beside a figure of the new rows."""
    if not repeats.new:
        return "all test rows repeat training rows"
    return f"on {counted(repeats.new, 'row')}; the other {repeats.repeated:,} repeat training rows"


def _are_new(test: Table, train: Table) -> np.ndarray:
    from pandas.util import hash_pandas_object  # here, since pandas is slow to load and a model's page needs none

    known, tested = (hash_pandas_object(table.features[list(train.features)], index=False) for table in (train, test))
    return ~tested.isin(known).to_numpy()
