"""The figures of a front end: what it looks for in a window, and its share of the size."""

from collections.abc import Iterator, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dnm2hw.model import AtLeast, Below, Model
from dnm2hw.model.front_end import Count, Peak, Span, Trace, formats_of
from dnm2hw.model.front_end_wording import threshold_of
from dnm2hw.report.figures.plotting import ACCENT, COLOURS, MUTED, colour, label, new_figure

MOST_SHOWN = 10  # classes, and channels


def typical(model: Model, titles: Mapping[int, str]) -> Figure:
    """A panel for each channel and class, with a line for each threshold on samples or on their changes.

    `titles` has the classes to draw, by their index.
    """
    assert model.training and model.training.windows and model.window
    channels, classes = list(model.training.windows.typical.items())[:MOST_SHOWN], list(titles)[:MOST_SHOWN]
    figure = new_figure(min(11, max(5, 1 + 2.4 * len(classes))), 0.7 + 1.2 * len(channels))
    panels = figure.subplots(len(channels), len(classes), sharex=True, sharey="row", squeeze=False)
    thresholds = dict.fromkeys(_thresholds(model))
    for row, (channel, windows) in zip(panels, channels, strict=True):
        row[0].set_ylabel(label(channel, 14))
        for axes, index in zip(row, classes, strict=True):
            samples = windows[index]
            for trace, threshold, span in thresholds:
                if trace.level.channel != channel:
                    continue
                if trace.delay:
                    _mark_change(axes, threshold, trace.delay, span, float(np.median(samples)))
                else:
                    _mark(axes, threshold, span, both_signs=trace.magnitude)
            axes.plot(np.linspace(0, model.window - 1, len(samples)), samples, color=colour(index), linewidth=0.9)
    for axes, index in zip(panels[0], classes, strict=True):
        axes.set_title(label(titles[index], 14), fontsize="medium")
    figure.supxlabel("sample", fontsize="medium")
    return figure


def _thresholds(model: Model) -> Iterator[tuple[Trace, float, Span]]:
    """Those of the counts, and those that the body puts on a peak or on a single sample."""
    assert model.front_end
    formats = formats_of(model.inputs)
    for feature in model.front_end.features:
        if isinstance(feature, Count):
            yield from ((test.trace, threshold_of(test, formats), feature.span) for test in feature.conditions)
        elif isinstance(feature, Peak) or len(feature.span) == 1:
            tests = (probe.test for probe in model.soma.probes if probe.test.column == feature.name)
            yield from (
                (feature.trace, test.threshold, feature.span) for test in tests if isinstance(test, AtLeast | Below)
            )


def _mark(axes: Axes, threshold: float, span: Span, *, both_signs: bool) -> None:
    for level in (threshold, -threshold)[: 1 + both_signs]:
        axes.plot((span.start - 0.5, span.stop - 0.5), (level, level), color=MUTED, linewidth=0.7, linestyle="--")


def _mark_change(axes: Axes, threshold: float, delay: int, span: Span, level: float) -> None:
    """It ends in the middle of the span."""
    end = max(delay, (span.start + span.stop - 1) / 2)
    axes.plot((end - delay, end), (level - threshold / 2, level + threshold / 2), color=MUTED, linewidth=1.2)


def shares(sizes: dict[str, tuple[int, int]]) -> Figure:
    """A bar for each kind of cell, from its number in the front end and in the whole core."""
    figure = new_figure(6.5, 0.9 + 0.4 * len(sizes))
    axes = figure.subplots()
    wholes = np.array([whole for _, whole in sizes.values()])
    fronts = np.minimum([front for front, _ in sizes.values()], wholes)
    for name, widths, left, shade in (("front end", fronts, 0, ACCENT), ("body", wholes - fronts, fronts, COLOURS[1])):
        bars = axes.barh(list(sizes), widths, left=left, color=shade, label=name)
        axes.bar_label(bars, [f"{width:,}" if width else "" for width in widths], label_type="center", color="white")
    axes.invert_yaxis()
    figure.legend(loc="outside upper center", ncols=2)
    return figure
