"""Tables as CSV and Markdown, in which users' names stay text."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from dnm2hw.text import plain, starts_like_formula


def csv(frame: pd.DataFrame) -> str:
    """`frame` as CSV, with no cell that a spreadsheet would run as a formula."""
    return frame.map(_no_formula).to_csv(index=False, lineterminator="\n")


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A Markdown table, padded so that it also reads well in a terminal."""
    cells = [[escaped(cell) for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths, strict=True))} |" for row in cells)


def escaped(text: str) -> str:
    """`text` with Markdown's special characters escaped. An underscore within a word is not special."""
    return re.sub(r"[\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", plain(text))


def _no_formula(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(cell, str):
        return cell
    text = plain(cell)
    return f"'{text}" if starts_like_formula(text) else text
