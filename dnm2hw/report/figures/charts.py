"""The figures with axes: what LUTs buy, and how the optimiser converged."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from dnm2hw.model import CurvePoint, Model
from dnm2hw.report.curve import Measure, chosen_point
from dnm2hw.report.figures.plotting import ACCENT, COLOURS, label, new_figure

_SIZE = (5.2, 3.2)


def curve(model: Model, measure: Measure) -> Figure:
    """The validation score of each point of the model's curve against its LUTs."""
    figure = new_figure(*_SIZE)
    axes = figure.subplots()
    points = sorted(model.curve, key=lambda point: point.luts)
    chosen = chosen_point(model)
    has_networks = any(point.model.form == "luts" for point in points)
    for form, title, shade in ("rules", "rules, " * has_networks, ACCENT), ("luts", "LUT networks, ", COLOURS[2]):
        series = [point for point in points if point.model.form == form]
        axes.plot([point.luts for point in series], [point.validation for point in series], color=shade, linewidth=1.2)
        _mark(axes, [point for point in series if point.counted], f"{title}counted by synthesis", shade, fill=shade)
        _mark(axes, [point for point in series if not point.counted], f"{title}estimated", shade, fill="white")
    _mark(axes, [chosen] if chosen else [], "this model", COLOURS[1], fill="none", size=13)
    axes.set_xscale("symlog", linthresh=1, linscale=0.2)  # a constant circuit has 0 LUTs
    ticks = [0, *(step * 10**power for power in range(7) for step in (1, 2, 5))]
    axes.set_xticks(ticks, [f"{tick // 1000}k" if tick >= 1000 else str(tick) for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlim(points[0].luts / 1.6 - 0.4, points[-1].luts * 1.6 + 0.4)
    if measure.is_share:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel="LUTs", ylabel=f"validation {label(measure.title)}")
    axes.margins(y=0.08)
    axes.grid()
    axes.legend(loc="best")
    return figure


def _mark(axes: Axes, points: Sequence[CurvePoint], meaning: str, colour: str, fill: str, size: float = 6) -> None:
    if points:
        luts, scores = [point.luts for point in points], [point.validation for point in points]
        axes.plot(luts, scores, "o", label=meaning, color=colour, markerfacecolor=fill, markersize=size)


def convergence(points: Sequence[tuple[int, float]]) -> Figure:
    """The best loss against the evaluations spent, from pairs like `Training.convergence`."""
    figure = new_figure(*_SIZE)
    axes = figure.subplots()
    spent, losses = zip(*points, strict=True)
    axes.step(spent, losses, where="post", marker="o", markevery=[-1], markersize=4)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set(xlabel="evaluations", ylabel="best training loss so far")
    axes.grid()
    return figure
