"""What an alarm's threshold trades: false alarms for recall."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from dnm2hw.model import AlarmHead, OperatingPoint
from dnm2hw.report.assessment import Assessment, Rates
from dnm2hw.report.figures.plotting import ACCENT, COLOURS, MUTED, Picture, new_figure
from dnm2hw.text import rate

_SIZE = (5.2, 3.4)


class _Series(NamedTuple):
    """The rates on one set of rows, by threshold in rising order."""

    title: str
    colour: str
    points: Mapping[int, OperatingPoint | Rates]

    def figures(self, name: str) -> list[float]:
        """The `fpr` or the `recall` of each point, or none if the rows cannot tell it."""
        return [value for point in self.points.values() if (value := getattr(point, name)) is not None]


def threshold_pictures(head: AlarmHead, tested: Assessment | None) -> dict[str, Picture]:
    """Those that there are rows for, by the name of their file. An alarm with one setting has none."""
    if len(head.task.settings) < 2:
        return {}
    held = {point.threshold: point for point in head.task.settings}
    series = [_Series("held-out training rows", ACCENT, dict(sorted(held.items())))]
    if tested:
        series.append(_Series(tested.rows_are, COLOURS[2], dict(sorted(tested.rates.items()))))
    series = [one for one in series if one.figures("fpr")]
    pictures = {}
    if with_recall := [one for one in series if one.figures("recall")]:
        caption = "Each point is a threshold, and a lower one lies further to the right."
        pictures["roc"] = Picture("Recall against false positives", caption, _roc(head, with_recall))
    caption = "The alarm fires when the margin is at least the threshold."
    pictures["thresholds"] = Picture("False positives at each threshold", caption, _by_threshold(head, series))
    return pictures


def _roc(head: AlarmHead, series: Sequence[_Series]) -> Figure:
    figure = new_figure(*_SIZE)
    axes = figure.subplots()
    for one in series:
        _draw(axes, head, one, one.figures("fpr"), one.figures("recall"))
    axes.axvline(head.task.max_fpr, color=MUTED, linewidth=0.9, linestyle="--", label="stated rate")
    axes.set_xscale("symlog", linthresh=_least_decade(head, series), linscale=0.5)
    axes.set_xlim(*_mark_rates(axes.xaxis, _least_decade(head, series)))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel="false-positive rate", ylabel="recall", ylim=(-0.04, 1.05))
    return _finished(figure, axes)


def _by_threshold(head: AlarmHead, series: Sequence[_Series]) -> Figure:
    figure = new_figure(*_SIZE)
    axes = figure.subplots()
    for one in series:
        _draw(axes, head, one, list(one.points), one.figures("fpr"))
    axes.axhline(head.task.max_fpr, color=MUTED, linewidth=0.9, linestyle="--", label="stated rate")
    axes.set_yscale("symlog", linthresh=_least_decade(head, series), linscale=0.5)
    axes.set_ylim(*_mark_rates(axes.yaxis, _least_decade(head, series)))
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    axes.set(xlabel="threshold", ylabel="false-positive rate")
    return _finished(figure, axes)


def _draw(axes: Axes, head: AlarmHead, series: _Series, across: Sequence[float], up: Sequence[float]) -> None:
    axes.plot(across, up, "o-", color=series.colour, linewidth=1.1, markersize=3.5, label=series.title)
    if head.threshold in series.points:
        at = list(series.points).index(head.threshold)
        axes.plot(across[at], up[at], "o", color=COLOURS[1], markerfacecolor="none", markersize=11, label="this model")


def _least_decade(head: AlarmHead, series: Sequence[_Series]) -> float:
    """Below it the scale of rates is linear, so that it has a place for 0."""
    least = min([head.task.max_fpr, *(fpr for one in series for fpr in one.figures("fpr") if fpr)])
    return 10.0 ** math.floor(math.log10(least))


def _mark_rates(axis: Axis, least: float) -> tuple[float, float]:
    """Give `axis` a tick at each power of ten, and return its limits."""
    ticks = [0, *(10.0**power for power in range(round(math.log10(least)), 1))]
    axis.set_ticks(ticks, [rate(tick) for tick in ticks])
    axis.set_minor_locator(NullLocator())
    return -0.2 * least, 1.4


def _finished(figure: Figure, axes: Axes) -> Figure:
    axes.grid()
    handles, titles = axes.get_legend_handles_labels()
    entries = dict(zip(titles, handles, strict=True))  # each series has marked this model
    figure.legend(entries.values(), entries, loc="outside upper center", ncols=2)
    return figure
