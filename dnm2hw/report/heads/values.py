"""A regression: how far its estimates lie from the truth, beside always answering the mean."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from dnm2hw.model import Evidence, Values
from dnm2hw.report.assessment import Assessment, Grid, Residuals
from dnm2hw.report.curve import Measure
from dnm2hw.report.heads.view import Answered, HeadView, repeats_note
from dnm2hw.report.listing import Listing, in_brackets
from dnm2hw.report.sampling import Interval, Sampling
from dnm2hw.report.tile import Tile
from dnm2hw.text import rounded

if TYPE_CHECKING:
    from dnm2hw.data import Table
    from dnm2hw.report.figures.plotting import Picture

_R2 = Measure("r2", "R²", is_share=False)
_MOST_CELLS = 48  # along each side of the grid


class ValueView(HeadView):
    """Its figures are those of the gates, whose answers are whole numbers of steps."""

    task = "regress"
    quality = "R²"
    ballots_heading = "Adds"
    tally_title = "adders"
    windows_title = "A typical window for each third of the targets"
    matters = "how far the estimate moves when it is taken from another row, as a share of the estimates' variance"

    def from_evidence(self, evidence: Evidence) -> Assessment:
        errors = evidence.errors
        assert errors
        residuals = Residuals(errors.rows, errors.rmse, _r2(errors.rmse, errors.spread), errors.mean, errors.spread)
        return Assessment(f"training {self.row}s", supports=evidence.dendrites, residuals=residuals)

    def totals(self, table: Table, answers: np.ndarray, rows_are: str) -> Assessment:
        truth, estimates = table.labels, self.model.head.names(answers)
        rmse, mean = _rms(estimates - truth), self._training_mean
        residuals = Residuals(
            rows=len(truth),
            rmse=rmse,
            r2=_r2(rmse, _rms(_deviations(truth))),
            training_mean=mean,
            baseline_rmse=None if mean is None else _rms(truth - mean),
            mae=float(np.abs(estimates - truth).mean()),
            grid=_grid(truth, estimates),
        )
        return Assessment(rows_are, residuals=residuals)

    @property
    def _training_mean(self) -> float | None:
        return _residuals(self.trained).training_mean if self.trained else None

    def _estimated(self, totals: Assessment, rows: Answered) -> Assessment:
        truth, sampling = rows.table.labels, rows.sampling
        errors, every = self.model.head.names(rows.answers) - truth, np.ones(len(truth))
        intervals = {
            "rmse": _rms_interval(sampling, errors, every),
            "mae": sampling.ratio(np.abs(errors), every),
            "r2": _r2_interval(sampling, errors, _deviations(truth)),
        }
        if (mean := self._training_mean) is not None:
            intervals["baseline"] = _rms_interval(sampling, truth - mean, every)
        if (repeats := totals.repeats) and repeats.new:
            assert rows.new is not None
            intervals["new rmse"] = _rms_interval(sampling, errors, rows.new)
            repeats = replace(repeats, new_rmse=_rms(errors[rows.new]))
        return replace(totals, intervals=intervals, repeats=repeats)

    def _supports(self, table: Table) -> np.ndarray:
        above = _deviations(table.labels) > 0
        return self._count_supports(table, np.ones(len(table), bool), above.astype(np.intp))

    @property
    def title(self) -> str:
        return f"a regression, in steps of {self.model.head.answer_text(1)}"

    @property
    def measure(self) -> Measure:
        is_taught = self.model.training and self.model.training.settings.get("teacher")
        return _R2._replace(title="R² against the teacher") if is_taught else _R2

    def reasons(self, row: Values, of_body: Iterable[str]) -> Iterator[str]:
        yield from of_body
        (code,) = self.model.decide(row, 1).tolist()
        text = self.model.head.answer_text
        yield f"The sum is {text(code)}, which the port carries as {code} steps of {text(1)}."

    @property
    def kinds_of_windows(self) -> Sequence[str]:
        return "lowest third", "middle third", "highest third"

    def agreement(self, share: float) -> str:
        return f"follow its estimates on the training rows with an R² of {_R2.text(share)}"

    def headline(self, assessment: Assessment) -> tuple[Measure, float | None]:
        return _R2, _residuals(assessment).r2

    def listings(self) -> Iterator[Listing]:
        residuals = _residuals(self.shown)
        rows = [("RMSE", rounded(residuals.rmse), self._interval("rmse"), "the root of the mean squared error")]
        if (repeats := self.shown.repeats) and repeats.repeated:
            rows.append(("new rows", rounded(repeats.new_rmse), self._interval("new rmse"), repeats_note(repeats)))
        if residuals.training_mean is not None:
            always = f"the RMSE of always answering the mean, {rounded(residuals.training_mean)}"
            rows.append(("baseline", rounded(residuals.baseline_rmse), self._interval("baseline"), always))
        if residuals.mae is not None:
            rows.append(("MAE", rounded(residuals.mae), self._interval("mae"), "the mean absolute error"))
        rows.append(("R²", _R2.text(residuals.r2), self._r2_text, "1 is exact, and 0 no better than the mean"))
        yield Listing(self._heading("error"), rows, "<><<")

    def json(self) -> dict[str, object]:
        trained, tested = (assessment and assessment.residuals for assessment in (self.trained, self.tested))
        repeats = self.shown.repeats
        keys = {"test_rmse": "rmse", "test_r2": "r2", "test_mae": "mae"}
        keys |= {"new_test_rmse": "new rmse", "baseline_rmse": "baseline"}
        return {
            "train_rmse": trained and trained.rmse,
            "train_r2": trained and trained.r2,
            "test_rmse": tested and tested.rmse,
            "test_r2": tested and tested.r2,
            "test_mae": tested and tested.mae,
            "repeated_test_rows": repeats and repeats.repeated,
            "new_test_rmse": repeats and repeats.new_rmse,
            "baseline_rmse": tested and tested.baseline_rmse,
            "intervals": tested and {key: self.shown.intervals.get(figure) for key, figure in keys.items()},
        }

    def tiles(self) -> Iterator[Tile]:
        residuals, prefix = _residuals(self.shown), "" if self.tested else "Training "
        yield Tile(f"{prefix}RMSE", rounded(residuals.rmse), self._on_rows, interval=self._interval("rmse"))
        if residuals.training_mean is not None:
            always = f"always the mean, {rounded(residuals.training_mean)}"
            yield Tile("Baseline RMSE", rounded(residuals.baseline_rmse), always, interval=self._interval("baseline"))
        yield Tile(f"{prefix}R²", _R2.text(residuals.r2), self._on_rows, interval=self._r2_text)

    def pictures(self) -> dict[str, Picture]:
        from dnm2hw.report.figures.estimates import estimates  # here, since matplotlib is slow to load

        grid = _residuals(self.shown).grid
        return {"estimates": estimates(grid, self.model.label, self.shown.rows_are)} if grid else {}

    def _interval(self, figure: str) -> str:
        return in_brackets(self.shown.intervals.get(figure), rounded)

    @property
    def _r2_text(self) -> str:
        return in_brackets(self.shown.intervals.get("r2"), _R2.text)


def _residuals(assessment: Assessment) -> Residuals:
    assert assessment.residuals
    return assessment.residuals


def _r2(rmse: float, spread: float) -> float | None:
    r2 = 1 - (rmse / spread) * (rmse / spread) if spread else math.nan
    return r2 if math.isfinite(r2) else None


def _deviations(values: np.ndarray) -> np.ndarray:
    """From their mean. They are exactly 0 if all values are the same, however that mean rounds."""
    shifted = values - values[0]
    return shifted - shifted.mean()


def _unit(values: np.ndarray) -> float:
    """In which their squares neither overflow nor vanish."""
    return float(np.abs(values).max()) or 1.0


def _rms(values: np.ndarray) -> float:
    return math.sqrt(np.square(values / _unit(values)).mean()) * _unit(values)


def _rms_interval(sampling: Sampling, values: np.ndarray, among: np.ndarray) -> Interval | None:
    unit = _unit(values)
    squares = sampling.ratio(np.square(values / unit) * among, among)
    return squares and (math.sqrt(squares[0]) * unit, math.sqrt(squares[1]) * unit)


def _r2_interval(sampling: Sampling, errors: np.ndarray, deviations: np.ndarray) -> Interval | None:
    unit = max(_unit(errors), _unit(deviations))
    unexplained = sampling.ratio(np.square(errors / unit), np.square(deviations / unit))
    return unexplained and (1 - unexplained[1], 1 - unexplained[0])


def _grid(truth: np.ndarray, estimates: np.ndarray) -> Grid:
    """Its step is a power of two, so that no edge gives away a row's value."""
    both = np.stack([truth, estimates], axis=1)
    step = 2.0 ** math.ceil(math.log2((np.ptp(both) or _unit(both)) / _MOST_CELLS))
    cells = np.floor(both / step).astype(np.int64)
    least, side = int(cells.min()), int(np.ptp(cells)) + 1
    counts = np.bincount((cells - least) @ (side, 1), minlength=side * side).reshape(side, side)
    return Grid(step, tuple((x + least, y + least, int(counts[x, y])) for x, y in np.argwhere(counts).tolist()))
