"""A regression's estimates against the true values. It shows counts of rows in cells, since a point would be a row."""

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.ticker import NullLocator

from dnm2hw.report.assessment import Grid
from dnm2hw.report.figures.plotting import ACCENT, COLOURS, INK, Picture, label, new_figure
from dnm2hw.text import name, rounded

_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_SHADES = LinearSegmentedColormap.from_list("rows", ["#cfe1f1", ACCENT, INK], 12)


def estimates(grid: Grid, target: str, rows_are: str) -> Picture:
    """`target` is the name of the column that is estimated."""
    figure = new_figure(5.2, 4.2)
    axes = figure.subplots()
    places, counts = np.array(grid.cells)[:, :2], np.array(grid.cells)[:, 2]
    most = max(10, counts.max())
    squares = PolyCollection(list((places[:, None] + _CORNERS) * grid.step), cmap=_SHADES, norm=LogNorm(1, most))
    squares.set(array=counts, linewidth=0)
    axes.add_collection(squares)
    ends = (places.min() - 1) * grid.step, (places.max() + 2) * grid.step
    axes.plot(ends, ends, color=COLOURS[1], linewidth=1)
    axes.set(xlim=ends, ylim=ends, axisbelow=True)
    axes.set(xlabel=f"true {label(name(target))}", ylabel="the circuit's estimate")
    axes.locator_params(nbins=5)
    axes.grid()
    scale = figure.colorbar(squares, label="rows in a cell", ticks=10 ** np.arange(10), format="{x:,.0f}", aspect=30)
    scale.ax.yaxis.set_minor_locator(NullLocator())
    caption = f"The {rows_are}, counted in cells that are {rounded(grid.step)} wide. An exact estimate is on the line."
    return Picture("Predicted against true", caption, figure)
