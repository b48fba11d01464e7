"""What all figures share: their look, how users' text enters them, and how they become files."""

import io
import math
import warnings
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from dnm2hw.errors import UserError
from dnm2hw.files import write_atomically
from dnm2hw.model import Branch
from dnm2hw.progress import log
from dnm2hw.text import shortened

FORMATS = ("svg", "png")
INK, MUTED, FAINT, PAPER, ACCENT = "#1c2430", "#5f6b7a", "#d9dee5", "#f3f5f8", "#1f6fb2"
COLOURS = (ACCENT, "#d1620a", "#13876b", "#b5487f", "#6f55b8", "#9a7b00", "#c23b3b", "#1592a8", "#5d7f1f", "#7a5a48")

_PNG_DPI = 160
_PNG_PIXELS = 40e6  # a larger drawing gets a lower resolution
_CJK_FONTS = ("Noto Sans CJK JP", "Noto Sans CJK SC", "Hiragino Sans", "PingFang SC", "Microsoft YaHei")
_FALLBACKS = sorted(set(_CJK_FONTS) & set(fontManager.get_font_names()))
MONOSPACE = ["DejaVu Sans Mono", *_FALLBACKS, "monospace"]
_STYLE = {
    "font.family": ["DejaVu Sans", *_FALLBACKS, "sans-serif"],
    "font.sans-serif": ["DejaVu Sans"],
    "font.monospace": ["DejaVu Sans Mono"],
    "font.size": 9,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "grid.color": FAINT,
    "legend.frameon": False,
    "svg.fonttype": "none",  # text stays text, which a browser can search and show in any script
    "svg.hashsalt": "dnm2hw",  # the same bytes every time
}


class Picture(NamedTuple):
    """A figure, with the words that stand above it on the page."""

    title: str
    caption: str
    figure: Figure


def style() -> AbstractContextManager[None]:
    """Draw within this, and the user's own matplotlib settings have no effect."""
    return matplotlib.style.context(["default", _STYLE])


def new_figure(width: float, height: float) -> Figure:
    """An empty figure for plots with axes. Sizes are in inches."""
    return Figure((width, height), layout="constrained")


def colour(label: int) -> str:
    """The colour of the class with this index, in every figure and on the page."""
    return COLOURS[label % len(COLOURS)]


def branch_colour(branch: Branch) -> str:
    """That of the class that `branch` affects most, or grey if it lowers that class's score."""
    return MUTED if branch.inhibits else colour(branch.main_class)


def label(text: str, limit: int = 40) -> str:
    """A user's text for matplotlib's axes, which would read what lies between dollar signs as a formula."""
    return shortened(text, limit).replace("$", r"\$")


def render(figure: Figure, kind: str) -> bytes:
    """The content of a file of `figure`, whose `kind` is svg or png."""
    if kind not in FORMATS:
        raise UserError(f"a figure is saved as {' or '.join(FORMATS)}, not as {kind!r}")
    dpi = min(_PNG_DPI, math.sqrt(_PNG_PIXELS / figure.get_size_inches().prod()))
    metadata = dict.fromkeys(("Creator", "Date", "Format", "Type") if kind == "svg" else ("Software",))
    content = io.BytesIO()
    with style(), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph")
        figure.savefig(content, format=kind, dpi=dpi, metadata=metadata)
    if kind == "png" and any("Glyph" in str(warning.message) for warning in caught):
        log.warning("matplotlib has no font for some characters, which the PNG shows as boxes; an SVG keeps them")
    return content.getvalue()


def save(figure: Figure, path: Path) -> None:
    """Write `figure` to `path`, in the format that its suffix names."""
    write_atomically(path, render(figure, path.suffix.removeprefix(".").lower()))
