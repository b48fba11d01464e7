"""A study's convergence curves and box plots, with one panel for each table."""

import math
from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from dnm2hw.report.figures.plotting import COLOURS, INK, colour, label, new_figure

_ACROSS = 3


def convergence(points: pd.DataFrame) -> Figure:
    """Each optimizer's mean best loss against evaluations, from a frame like `Study.convergence`."""
    figure = _sheet(points, 3.0)
    names = list(points.optimizer.unique())
    lines = {}
    for axes, panel_rows in _panels(figure, points):
        for name, curve in panel_rows.sort_values("evaluations").groupby("optimizer"):
            place = names.index(name)
            dashes = "-" if place < len(COLOURS) else "--"
            (lines[place],) = axes.plot(curve.evaluations, curve.loss, dashes, color=colour(place), linewidth=1.2)
        axes.set(xlabel="evaluations", ylabel="best training loss")
    if names:
        figure.legend([line for _, line in sorted(lines.items())], map(label, names), loc="outside right upper")
    return figure


def boxes(runs: pd.DataFrame) -> Figure:
    """The spread of each optimizer's test accuracy, from a frame like `Study.runs`."""
    names = list(runs.optimizer.unique())
    kinds = [kind for kind in ("neuron", "circuit") if f"{kind}_accuracy" in runs]
    figure = _sheet(runs, 1.2 + 0.17 * len(names) * len(kinds))
    for axes, panel_rows in _panels(figure, runs):
        for place, kind in enumerate(kinds):
            scores = [panel_rows.loc[panel_rows.optimizer == name, f"{kind}_accuracy"].dropna() for name in names]
            height = 0.8 / len(kinds)
            axes.boxplot(
                scores,
                positions=[row - 0.4 + (place + 0.5) * height for row in range(len(names))],
                widths=0.8 * height,
                orientation="horizontal",
                manage_ticks=False,
                patch_artist=True,
                boxprops={"facecolor": colour(place), "linewidth": 0.5},
                medianprops={"color": INK},
                flierprops={"markersize": 2, "markeredgecolor": colour(place)},
            )
        axes.set_yticks(range(len(names)), map(label, names))
        axes.set(ylim=(len(names) - 0.5, -0.5), xlabel="test accuracy")
    if kinds:
        figure.legend([Patch(color=colour(place)) for place in range(len(kinds))], kinds, loc="outside right upper")
    return figure


def _sheet(rows: pd.DataFrame, height: float) -> Figure:
    tables = max(1, rows.data.nunique())
    return new_figure(1.5 + 4 * min(tables, _ACROSS), height * math.ceil(tables / _ACROSS))


def _panels(figure: Figure, rows: pd.DataFrame) -> Iterator[tuple[Axes, pd.DataFrame]]:
    tables = rows.groupby("data", sort=False)
    for place, (name, panel_rows) in enumerate(tables, 1):
        axes = figure.add_subplot(math.ceil(len(tables) / _ACROSS), min(len(tables), _ACROSS), place)
        axes.set_title(label(str(name)))
        yield axes, panel_rows
