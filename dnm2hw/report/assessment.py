"""How a model does on some rows whose true answers are known. An assessment holds totals, never a row."""

from msgspec import Struct

from dnm2hw.files import Fingerprint
from dnm2hw.metrics import Confusion
from dnm2hw.model import Support
from dnm2hw.report.sampling import Basis, Interval


class Repeats(Struct, frozen=True):
    """Test rows that repeat training rows. A circuit that learned its rows by heart gets them right, too."""

    repeated: int  # test rows that equal a training row in every feature
    new: int  # the other test rows
    new_accuracy: float | None = None  # of a classifier
    new_rmse: float | None = None  # of a regression


class Rates(Struct, frozen=True):
    """How an alarm does at one threshold. A rate is None where there are no rows for it."""

    fpr: float | None
    recall: float | None
    fpr_interval: Interval | None
    recall_interval: Interval | None


class Grid(Struct, frozen=True):
    """Counts of rows in square cells, by true value and by estimate. Cell i reaches from i steps to i + 1."""

    step: float
    cells: tuple[tuple[int, int, int], ...]  # the two numbers of each cell that has rows, and how many it has


class Residuals(Struct, frozen=True):
    """How far a regression's answers lie from the true values, in the data's own units."""

    rows: int
    rmse: float
    r2: float | None  # None if the true values are all the same
    training_mean: float | None  # None if the training rows are not known, as is the next
    baseline_rmse: float | None  # of always answering that mean
    mae: float | None = None  # the model file keeps neither this nor the grid of its training rows
    grid: Grid | None = None


class Assessment(Struct, frozen=True, omit_defaults=True):
    """The totals of a model's answers on one set of rows."""

    rows_are: str  # such as "test rows"
    classes: tuple[str, ...] = ()  # the model's, then any that training never saw
    counts: tuple[tuple[int, ...], ...] = ()  # of rows, by true class and then by answer
    supports: tuple[Support, ...] = ()  # one for each dendrite, if the body has any
    repeats: Repeats | None = None  # known only where the training rows were at hand
    residuals: Residuals | None = None  # of a regression, which has no classes
    rates: dict[int, Rates] = {}  # of an alarm, by threshold
    intervals: dict[str, Interval | None] = {}  # by figure; rows that the circuit was fitted to have none
    basis: Basis | None = None  # of the intervals
    files: tuple[Fingerprint, ...] = ()  # none if the rows came from the same files as the training rows

    @property
    def rows(self) -> int:
        """How many there were."""
        return self.residuals.rows if self.residuals else self.confusion.rows

    @property
    def confusion(self) -> Confusion:
        """The scores that follow from `counts`."""
        return Confusion.from_counts(self.counts)

    @property
    def has_rivals(self) -> bool:
        """Whether the rows are of several classes, without which a dendrite's precision says nothing."""
        return sum(map(any, self.counts)) > 1
