"""An alarm or a detector: how often it fires falsely, what it catches, and how its threshold moves both."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, cast

import numpy as np
from msgspec.structs import replace

from dnm2hw.metrics import share
from dnm2hw.model import AlarmHead, OperatingPoint, RuleBody, Values
from dnm2hw.model.evaluate import in_blocks
from dnm2hw.model.wording import fence_name, synapse_text
from dnm2hw.report.assessment import Assessment, Rates
from dnm2hw.report.curve import Measure
from dnm2hw.report.heads.classes import ClassView
from dnm2hw.report.heads.view import Answered
from dnm2hw.report.listing import Column, Listing, in_brackets
from dnm2hw.report.reasons import paragraph, reasons_for
from dnm2hw.report.tile import Tile
from dnm2hw.text import counted, name, percent, rate

if TYPE_CHECKING:
    from dnm2hw.report.figures.plotting import Picture


class AlarmView(ClassView):
    """Every class but the positive one is negative, also one that training never saw."""

    quality = "Recall"
    tally_title = "adders and threshold"

    _adjectives = "negative", "positive"
    _none = "there are no positive rows to catch"

    @property
    def head(self) -> AlarmHead:
        """That of the model."""
        return cast(AlarmHead, self.model.head)

    @property
    def _positive(self) -> str:
        return name(self.model.classes[self.head.task.positive])

    @property
    def _negative_row(self) -> str:
        return f"{self._adjectives[0]} {self.row}"

    @property
    def _positive_row(self) -> str:
        return f"{self._adjectives[1]} {self.row}"

    @property
    def _margin(self) -> str:
        return f"the score of {self._positive} less that of {name(self.model.classes[1 - self.head.task.positive])}"

    @property
    def _settings(self) -> list[OperatingPoint]:
        """The strictest comes first."""
        return sorted(self.head.task.settings, key=lambda point: -point.threshold)

    def _estimated(self, totals: Assessment, rows: Answered) -> Assessment:
        head, positive = self.head, rows.table.labels == self.head.task.positive

        def rates(fired: np.ndarray) -> Rates:
            fpr, recall = (share(fired[among].sum(), among.sum()) for among in (~positive, positive))
            return Rates(fpr, recall, rows.sampling.share(fired, ~positive), rows.sampling.share(fired, positive))

        by_threshold = {}
        if self.model.soma.tally:
            margins = self._margins(self.model.values(rows.table.features), len(rows.table))
            by_threshold = {point.threshold: rates(margins >= point.threshold) for point in self._settings}
        by_threshold[head.threshold] = rates(rows.answers == head.task.positive)
        return replace(super()._estimated(totals, rows), rates=by_threshold)

    def _margins(self, values: Values, rows: int) -> np.ndarray:
        """A row beyond a fence has an infinite one."""
        margins = np.empty(rows)
        for block, signals in in_blocks(self.model.body_inputs, self.model.body_values(values), rows):
            margins[block] = np.where(self.head.fenced(signals), np.inf, self.head.margins(self.model.soma, signals))
        return margins

    def _counts(self, assessment: Assessment) -> tuple[int, int]:
        """Of the negative rows, and of the positive ones."""
        positives = int(assessment.confusion.support[self.head.task.positive])
        return assessment.rows - positives, positives

    def _rates(self, assessment: Assessment) -> Rates:
        """At the model's own threshold."""
        confusion, positive = assessment.confusion, self.head.task.positive
        false_alarms = confusion.answered[positive] - confusion.counts[positive, positive]
        counted_only = Rates(share(false_alarms, self._counts(assessment)[0]), confusion.recall(positive), None, None)
        return assessment.rates.get(self.head.threshold, counted_only)

    @property
    def title(self) -> str:
        return f"an alarm on {self._positive}, for at most {rate(self.head.task.max_fpr)} false alarms"

    @property
    def measure(self) -> Measure:
        return Measure("recall", f"recall at {rate(self.head.task.max_fpr)}")

    def _scores_paragraph(self, row: Values) -> str:
        (margin,) = self.head.margins(self.model.soma, self.model.signals(row, 1))
        return (
            f"The margin, {self._margin}, is {margin}. "
            f"That is {'at least' if margin >= self.head.threshold else 'below'} the threshold, {self.head.threshold}."
        )

    def headline(self, assessment: Assessment) -> tuple[Measure, float | None]:
        return Measure("recall", "recall"), self._rates(assessment).recall

    def listings(self) -> Iterator[Listing]:
        yield self._at_threshold()
        if self._settings:
            yield self._thresholds(with_intervals=False)

    def page_listings(self) -> Iterator[Listing]:
        yield self._at_threshold()
        if self._settings:
            yield self._thresholds(with_intervals=True)

    def _at_threshold(self) -> Listing:
        rates, (negatives, positives) = self._rates(self.shown), self._counts(self.shown)
        stated = f"of {counted(negatives, self._negative_row)}; {self._against_stated(rates)}"
        caught = f"of {counted(positives, self._positive_row)}"
        rows = [
            ("false-positive rate", rate(rates.fpr), in_brackets(rates.fpr_interval, rate), stated),
            ("recall", percent(rates.recall), in_brackets(rates.recall_interval), caught if positives else self._none),
        ]
        if positives:
            confusion, positive = self.shown.confusion, self.head.task.positive
            raised = f"of {counted(confusion.answered[positive], 'alarm')}"
            precision = percent(confusion.precision(positive))
            rows.append(("precision", precision, self._interval(f"precision {positive}"), raised))
        if (repeats := self.shown.repeats) and repeats.repeated:
            rows.append(("repeated", f"{repeats.repeated:,}", "", "of these rows repeat training rows"))
        return Listing(self._heading("rates"), rows, "<><<")

    def _against_stated(self, rates: Rates) -> str:
        stated = rate(self.head.task.max_fpr)
        return f"significantly above the stated {stated}" if self._exceeds(rates) else f"the stated rate is {stated}"

    def _exceeds(self, rates: Rates) -> bool:
        return rates.fpr_interval is not None and rates.fpr_interval[0] > self.head.task.max_fpr

    def _thresholds(self, *, with_intervals: bool) -> Listing:
        task, settings = self.head.task, self._settings
        columns = [
            Column("threshold", [str(point.threshold) for point in settings]),
            Column("false positives", [rate(point.fpr) for point in settings]),
            Column("at most", [rate(point.fpr_bound) for point in settings]),
        ]
        held = counted(task.held_negatives, self._negative_row)
        if task.held_positives:
            columns.append(Column("recall", [percent(point.recall) for point in settings]))
            held += f" and {counted(task.held_positives, self._positive_row)}"
        columns += (column for column in self._tested_columns() if column.title or with_intervals)
        thresholds = [point.threshold for point in settings]
        return Listing.of_columns(
            f"Thresholds, on {held} held out in training",
            columns,
            f'It fires when {self._margin} reaches the threshold. "At most" holds with 95% confidence.',
            thresholds.index(self.head.threshold) if self.head.setting else None,
        )

    def _tested_columns(self) -> Iterator[Column]:
        """Each figure that the tested rows can give for every setting, and then its interval, which has no title."""
        known = self.tested.rates if self.tested else {}
        if not all(point.threshold in known for point in self._settings):
            return
        tested = [known[point.threshold] for point in self._settings]
        if tested[0].fpr is not None:
            yield Column("test false positives", [rate(rates.fpr) for rates in tested])
            yield Column("", [in_brackets(rates.fpr_interval, rate) for rates in tested], "<")
        if tested[0].recall is not None:
            yield Column("test recall", [percent(rates.recall) for rates in tested])
            yield Column("", [in_brackets(rates.recall_interval) for rates in tested], "<")

    def json(self) -> dict[str, object]:
        task, setting = self.head.task, self.head.setting
        trained, tested = (assessment and self._rates(assessment) for assessment in (self.trained, self.tested))
        return super().json() | {
            "positive": self.model.classes[task.positive],
            "max_fpr": task.max_fpr,
            "threshold": self.head.threshold,
            "fpr_bound": setting and setting.fpr_bound,
            "train_fpr": trained and trained.fpr,
            "train_recall": trained and trained.recall,
            "test_fpr": tested and tested.fpr,
            "test_recall": tested and tested.recall,
            "thresholds": list(map(self._setting_json, self._settings)),
        }

    def _setting_json(self, point: OperatingPoint) -> dict[str, object]:
        tested = self.tested.rates.get(point.threshold) if self.tested else None
        return {
            "threshold": point.threshold,
            "fpr": point.fpr,
            "fpr_bound": point.fpr_bound,
            "recall": point.recall,
            "test_fpr": tested and tested.fpr,
            "test_recall": tested and tested.recall,
        }

    def _intervals_json(self) -> dict[str, object]:
        rates = self._rates(self.shown)
        return super()._intervals_json() | {"test_fpr": rates.fpr_interval, "test_recall": rates.recall_interval}

    def tiles(self) -> Iterator[Tile]:
        """Without test rows, the held-out ones say more than those that the circuit was fitted to."""
        rates, (negatives, positives) = self._rates(self.shown), self._counts(self.shown)
        if not self.tested and (setting := self.head.setting):
            bound = f"(at most {rate(setting.fpr_bound)})"
            yield Tile("False positives", rate(setting.fpr), "on held-out training rows", interval=bound)
            if setting.recall is not None:
                yield Tile("Recall", percent(setting.recall), "on held-out training rows")
            return
        negative, positive = (f"{adjective} {self.shown.rows_are}" for adjective in self._adjectives)
        note = f"on {negatives:,} {negative}; {self._against_stated(rates)}"
        interval = in_brackets(rates.fpr_interval, rate)
        yield Tile("False positives", rate(rates.fpr), note, "bad" if self._exceeds(rates) else "", interval)
        if positives:
            interval = in_brackets(rates.recall_interval)
            yield Tile("Recall", percent(rates.recall), f"on {positives:,} {positive}", interval=interval)

    def pictures(self) -> dict[str, Picture]:
        from dnm2hw.report.figures.alarms import threshold_pictures  # here, since matplotlib is slow to load

        confusion = super().pictures() if self.shown.has_rivals else {}
        return threshold_pictures(self.head, self.tested) | confusion


class DetectorView(AlarmView):
    """Test rows without a label are normal ones."""

    task = "anomaly"
    tally_title = "adders, threshold and fences"
    windows_title = "A typical normal window"

    _adjectives = "normal", "anomalous"
    _none = "no row is marked as an anomaly"

    @property
    def heading(self) -> str:
        return "An anomaly detector"

    @property
    def title(self) -> str:
        return f"at most {rate(self.head.task.max_fpr)} false alarms"

    @property
    def measure(self) -> Measure:
        return Measure("recall", "recall of invented anomalies")

    @property
    def kinds_of_windows(self) -> Sequence[str]:
        """The anomalies were invented, and a blend of them shows nothing."""
        return self.model.classes[:1]

    def reasons(self, row: Values, of_body: Iterable[str]) -> Iterator[str]:
        """What was unusual comes first. Where a fence holds, the body decides nothing."""
        model, signals = self.model, self.model.signals(row, 1)
        fences = [
            (fence_name(at), synapse_text(fence), "is beyond the normal values")
            for at, fence in enumerate(self.head.fences)
            if signals.synapse(fence)[0]
        ]
        is_anomaly, body = model.decide(row, 1)[0], model.soma
        rules = reasons_for(model, body, row, self.head.task.positive) if isinstance(body, RuleBody) else []
        if is_anomaly and (unusual := [*fences, *rules]):
            yield paragraph("What was unusual", unusual)
        if fences:
            yield "A fence raises the alarm by itself, whatever the rest of the circuit says."
        else:
            yield from super().reasons(row, of_body)
