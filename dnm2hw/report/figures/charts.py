"""The figures with axes: what LUTs buy, and how the optimiser converged."""

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from dnm2hw.model import CurvePoint, Model
from dnm2hw.report.figures.plotting import ACCENT, COLOURS, label, new_figure
from dnm2hw.report.terminal.text import is_own, metric_name

_SIZE = (5.2, 3.2)


def curve(model: Model) -> Figure:
    figure = new_figure(*_SIZE)
    axes = figure.subplots()
    points = sorted(model.curve, key=lambda point: point.luts)
    marks: list[tuple[str, list[CurvePoint], dict[str, Any]]] = [
        ("counted by synthesis", [p for p in points if p.counted], {"color": ACCENT}),
        ("estimated", [p for p in points if not p.counted], {"color": ACCENT, "mfc": "white"}),
        ("this model", [p for p in points if is_own(p, model)], {"color": COLOURS[1], "mfc": "none", "ms": 13}),
    ]
    axes.plot([p.luts for p in points], [p.validation for p in points], color=ACCENT, linewidth=1.2)
    for meaning, marked, look in marks:
        if marked:
            axes.plot([p.luts for p in marked], [p.validation for p in marked], "o", label=meaning, **look)
    axes.set_xscale("symlog", linthresh=1, linscale=0.2)  # a constant circuit has 0 LUTs
    ticks = [0, *(step * 10**power for power in range(7) for step in (1, 2, 5))]
    axes.set_xticks(ticks, [f"{tick // 1000}k" if tick >= 1000 else str(tick) for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlim(points[0].luts / 1.6 - 0.4, points[-1].luts * 1.6 + 0.4)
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
