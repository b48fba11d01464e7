"""The figures with axes: what LUTs buy, and how the optimiser converged."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, PercentFormatter

from dnm2hw.model import Model
from dnm2hw.report.plotting import ACCENT, COLOURS, label, new_figure
from dnm2hw.report.text import is_own, metric_name

_SIZE = (5.2, 3.2)


def curve(model: Model) -> Figure:
    figure = new_figure(*_SIZE)
    axes = figure.subplots()
    points = sorted(model.curve, key=lambda point: point.luts)
    marks = [
        ("counted by synthesis", [p for p in points if p.counted], {"color": ACCENT}),
        ("estimated", [p for p in points if not p.counted], {"color": ACCENT, "mfc": "white"}),
        ("this model", [p for p in points if is_own(p, model)], {"color": COLOURS[1], "mfc": "none", "ms": 13}),
    ]
    axes.plot([p.luts for p in points], [p.validation for p in points], color=ACCENT, linewidth=1.2)
    for meaning, marked, look in marks:
        if marked:
            axes.plot([p.luts for p in marked], [p.validation for p in marked], "o", label=meaning, **look)
    axes.set_xscale("symlog", linthresh=1, linscale=0.2)  # a constant circuit has 0 LUTs
    ticks = LogLocator(subs=(1, 2, 5)).tick_values(1, max(2, points[-1].luts))
    axes.set_xticks([0, *ticks[ticks >= 1]], [f"{tick:,.0f}" for tick in (0, *ticks[ticks >= 1])])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlim(points[0].luts * 0.7 - 0.4, points[-1].luts * 1.4 + 0.4)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel="LUTs", ylabel=f"validation {label(metric_name(model))}")
    axes.margins(y=0.08)
    axes.grid()
    axes.legend(loc="lower right")
    return figure


def convergence(points: Sequence[tuple[int, float]]) -> Figure:
    figure = new_figure(*_SIZE)
    axes = figure.subplots()
    spent, losses = zip(*points, strict=True)
    axes.step(spent, losses, where="post", marker="o", markevery=[-1], markersize=4)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set(xlabel="evaluations", ylabel="best training loss so far")
    axes.grid()
    return figure
