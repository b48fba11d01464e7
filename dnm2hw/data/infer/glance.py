"""What cells look like before the table's decimal mark and the kinds of its columns are known."""

import re
from collections.abc import Sequence

from dnm2hw.data.cells import Notation

MAX_PREAMBLE = 50  # lines with text above the table, beyond which it takes --skip-lines
EITHER_MARK = (Notation("."), Notation(","))
Row = list[str]


def is_word(cell: str) -> bool:
    """Whether it is no gap, and no number with either decimal mark."""
    return not cell.replace(".", "", 1).lstrip("-").isdecimal() and all(
        notation.number(cell) is None for notation in EITHER_MARK
    )


def is_text(cell: str) -> bool:
    """Whether it is no gap, and no number in any radix."""
    return is_word(cell) and not re.fullmatch("[0-9a-fA-F]+", cell)


def is_number(cell: str) -> bool:
    """Unlike a gap, it has a digit."""
    return bool(re.search(r"\d", cell)) and not is_word(cell)


def numeric_places(body: Sequence[Row]) -> list[int]:
    """The positions of the columns that hold mostly numbers."""
    columns = zip(*body[-20:], strict=True)
    return [at for at, cells in enumerate(columns) if sum(map(is_number, cells)) > sum(map(is_word, cells))]


def is_row(row: Row, numeric: Sequence[int], width: int) -> bool:
    """Whether it has numbers, and no text, where the table has numbers."""
    return len(row) == width and any(row[at] for at in numeric) and not any(is_text(row[at]) for at in numeric)


def used_width(rows: Sequence[Row]) -> int:
    """Less the empty cells that trailing separators leave."""
    return max(next(len(row) - back for back, cell in enumerate(reversed(row)) if cell) for row in rows)
