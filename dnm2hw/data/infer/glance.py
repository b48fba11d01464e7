"""What cells look like before the table's decimal mark and the kinds of its columns are known."""

import re
from collections import Counter
from collections.abc import Sequence

from dnm2hw.data.cells import Notation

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


def used_width(rows: Sequence[Row]) -> int:
    """Less the empty cells that trailing separators leave."""
    return max(next(len(row) - back for back, cell in enumerate(reversed(row)) if cell) for row in rows)


class UsualRow:
    """What a table's rows are like. The later half of its first lines shows that, whatever stands above them."""

    def __init__(self, lines: Sequence[Row]) -> None:
        later = lines[len(lines) // 2 :]
        [(self.width, _)] = Counter(map(len, reversed(later))).most_common(1)
        later = [row for row in later if len(row) == self.width]
        rows = [row for row in later if any(map(is_number, row))] or later
        self.used, self.numeric = used_width(rows), numeric_places(rows)
        # Rows may be sorted, so a category is also any word that two different lines have.
        counts = Counter(cell for row in {*map(tuple, lines)} for cell in enumerate(row))
        words = {cell for row in rows for cell in enumerate(row)} | {cell for cell in counts if counts[cell] > 1}
        # D1 may be both a name and a byte in hex.
        self._words = {(at, cell) for at, cell in words if at not in self.numeric and (is_text(cell) or cell.isalpha())}
        forms = [set(map(_form, set(cells))) for cells in zip(*rows[-20:], strict=True)]
        self._forms = [
            usual if place in self.numeric or 2 * len(usual) <= len(rows[-20:]) else None  # None for free text
            for place, usual in enumerate(forms)
        ]

    def fits(self, line: Row) -> bool:
        """Whether it is surely a row: most columns are filled, each with a cell like its others."""
        cells = enumerate(zip(line, self._forms, strict=False))
        alike = [
            usual is None or _form(cell) in usual or (at, cell) in self._words for at, (cell, usual) in cells if cell
        ]
        has_numbers = not self.numeric or any(map(is_number, line))
        return len(line) == self.width and has_numbers and 2 * len(alike) > self.used and all(alike)

    def is_foreign(self, line: Row) -> bool:
        """Whether it is surely no row: it has no number, none of the categories, and words in place of numbers."""
        has_words = not self.numeric or any(is_word(line[place]) for place in self.numeric if place < len(line))
        return has_words and not any(map(is_number, line[: self.used])) and self._words.isdisjoint(enumerate(line))

    def has_room_for(self, line: Row) -> bool:
        """Whether it is as wide, give or take the cell for a row's name or a comment's mark."""
        return len(line) >= self.used - 1 and used_width([line]) <= self.width + 1

    def may_be_named(self, line: Row) -> bool:
        """Whether it is no row, and repeats no word."""
        return self.is_foreign(line) and len({*line} - {""}) == sum(map(bool, line))


def _form(cell: str) -> str:
    """Numbers are alike, and so are words in hex, and texts that differ only in their numbers, as dates do."""
    return re.sub(r"[\d.,+-]+", "0", cell) if is_text(cell) else "hex" * is_word(cell)
