"""A sheet to draw diagrams on, in points from its top left corner.

A diagram of 500 dendrites has thousands of parts, and matplotlib takes a millisecond or more for each artist. So all
shapes of one look become one path, and all text is one artist in a monospaced font, which needs no measuring.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from rich.cells import cell_len

from dnm2hw.report.figures.plotting import INK, MONOSPACE

Point = tuple[float, float]
Points = Sequence[Point] | np.ndarray
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
TEXT_SIZE = 8.5
_CELL = 0.602  # the width of a character, as a share of the font's size


def text_width(text: str, size: float = TEXT_SIZE) -> float:
    """The width of `text` in points, in the monospaced font at this `size`."""
    return cell_len(text) * _CELL * size


class _Style(NamedTuple):
    fill: str
    stroke: str
    width: float


class _Text(NamedTuple):
    start: Point  # of the baseline
    text: str
    colour: str
    size: float
    angle: float


class Sketch:
    """A drawing that is built up part by part. Lines lie under shapes, and shapes under text."""

    def __init__(self) -> None:
        self._paths: dict[_Style, list[Path]] = defaultdict(list)
        self._texts: list[_Text] = []

    def line(self, points: Points, colour: str = INK, width: float = 0.8) -> None:
        """Draw an open line through `points`."""
        self._paths[_Style("none", colour, width)].append(Path(points))

    def shape(self, outline: Points, fill: str, stroke: str = "none") -> None:
        """Draw a closed polygon, with the colours of its inside and its edge."""
        self._paths[_Style(fill, stroke, 0.8)].append(Path(np.vstack([outline, outline[0]]), closed=True))

    def box(self, corner: Point, width: float, height: float, fill: str, stroke: str = "none") -> None:
        """Draw a rectangle from its top left `corner`."""
        x, y = corner
        self.shape([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], fill, stroke)

    def circle(self, centre: Point, radius: float, fill: str, stroke: str = "none") -> None:
        """Draw a circle, with the colours of its inside and its edge."""
        unit = Path.unit_circle()
        self._paths[_Style(fill, stroke, 0.8)].append(Path(np.asarray(unit.vertices) * radius + centre, unit.codes))

    def text(
        self, at: Point, text: str, colour: str = INK, *, side: float = LEFT, size: float = TEXT_SIZE, angle: float = 0
    ) -> None:
        """Write `text`, with `at` halfway up the letters at its `side`. `angle` is in degrees, anticlockwise."""
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        back, down = side * text_width(text, size), 0.35 * size
        start = (at[0] - back * cos + down * sin, at[1] + back * sin + down * cos)
        self._texts.append(_Text(start, text, colour, size, angle))

    def figure(self, width: float, height: float) -> Figure:
        """The finished drawing, on a sheet of this size in points."""
        figure = Figure((width / 72, height / 72))
        to_canvas = Affine2D().translate(0, -height).scale(1 / width, -1 / height) + figure.transFigure
        for (fill, stroke, thickness), paths in self._paths.items():
            patch = PathPatch(Path.make_compound_path(*paths), fc=fill, ec=stroke, lw=thickness, transform=to_canvas)
            patch.set(capstyle="round", joinstyle="round", zorder=1 if fill == "none" else 2)
            figure.add_artist(patch)
        figure.add_artist(_Texts(self._texts)).set(transform=to_canvas, zorder=3)
        return figure


class _Texts(Artist):
    def __init__(self, texts: Sequence[_Text]) -> None:
        super().__init__()
        self.texts = texts

    def draw(self, renderer: RendererBase) -> None:
        fonts = {size: FontProperties(MONOSPACE, size=size) for size in {text.size for text in self.texts}}
        pen = renderer.new_gc()
        _, height = renderer.get_canvas_width_height()
        for start, text, colour, size, angle in self.texts:
            x, y = self.get_transform().transform(start)
            pen.set_foreground(colour)
            renderer.draw_text(pen, x, height - y if renderer.flipy() else y, text, fonts[size], angle)
        pen.restore()
