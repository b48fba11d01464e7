"""What the first lines of a file say: where the table starts, whether it has names, and its decimal mark."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from dnm2hw.data.limits import check_size
from dnm2hw.data.options import Layout
from dnm2hw.data.source import Record
from dnm2hw.errors import UserError
from dnm2hw.model.cells import Notation, fold, tidy

LABEL_NAMES = ("class", "label", "target")
_MAX_PREAMBLE = 50  # lines with text above the table, beyond which it takes --skip-lines
_EITHER_MARK = (Notation("."), Notation(","))

Row = list[str]


class Start(NamedTuple):
    header: Row | None
    width: int
    line: int  # the rows come after this one
    decimal: str | None


def find_start(sample: Sequence[Record], layout: Layout, expected: Sequence[str], separator: str = "") -> Start:
    """`expected` are names that a header would hold, where a model tells us."""
    check_size(0, max((len(cells) for _, cells in sample), default=0), "the table")
    records = [(line, row) for line, cells in sample if any(row := [*map(tidy, cells)])]
    if not records:
        raise UserError("the table is empty")
    rows = [row for _, row in records]
    width = Counter(len(row) for row in reversed(rows[len(rows) // 2 :])).most_common(1)[0][0]
    if layout.skip_lines is not None:
        top = 0
    else:
        top = next((at for at, row in enumerate(rows[:_MAX_PREAMBLE]) if _holds(row, expected)), -1)
        top = _below_titles(rows, width) if top < 0 else top
    first, body = rows[top], [row for row in rows[top + 1 :] if len(row) == width]
    named = layout.header
    if named is None:
        named = _holds(first, expected) or _is_header(first, body, records[top][0])
    if not named:
        body.insert(0, first)
        width = max(len(_trimmed(row)) for row in body) if len(body) > 5 else width
        return Start(None, width, records[top][0] - 1, layout.decimal or _decimal(body, separator))
    header = _trimmed(first)
    if header[0].startswith("# "):  # as NumPy writes it
        header[0] = header[0][2:]
    elif header[0] == "#" and len(header) == width + 1:
        del header[0]
    if len(first) == width - 1 > 1 and all(row[-1] for row in body[:1]) and _are_row_names(body):
        header.insert(0, "")
    header += [""] * (max((len(_trimmed(row)) for row in body), default=0) - len(header)) * (len(first) == width)
    return Start(header, len(header), records[top][0], layout.decimal or _decimal(body, separator))


def _trimmed(row: Row) -> Row:
    return row[: max(place + 1 for place, cell in enumerate(row) if cell)]


def _holds(row: Row, expected: Sequence[str]) -> bool:
    return bool(expected) and set(map(fold, expected)) <= set(map(fold, row))


def _is_word(cell: str) -> bool:
    return not cell.replace(".", "", 1).lstrip("-").isdecimal() and all(
        notation.number(cell) is None for notation in _EITHER_MARK
    )


def _is_number(cell: str) -> bool:
    """Unlike a gap, it has a digit."""
    return bool(re.search(r"\d", cell)) and not _is_word(cell)


def _numeric(body: Sequence[Row]) -> list[int]:
    """The positions of the columns that hold mostly numbers."""
    columns = zip(*body[-20:], strict=True)
    return [at for at, cells in enumerate(columns) if sum(map(_is_number, cells)) > sum(map(_is_word, cells))]


def _below_titles(rows: Sequence[Row], width: int) -> int:
    """The index of the header, or of the first row if there is none. Titles and notes fill fewer cells."""
    body = [row for row in rows if len(row) == width]
    numeric = _numeric(body)
    used = max(sum(map(bool, row)) for row in body)
    best, most = 0, 0
    for at, row in enumerate(rows[:_MAX_PREAMBLE]):
        filled = sum(map(bool, row)) if len(row) >= width - 1 and len(_trimmed(row)) <= width + 1 else 0
        is_data = len(row) == width and any(_is_number(row[place]) for place in numeric)
        if filled >= used and len(_trimmed(row)) <= width:
            return best if is_data and 2 * most > used else at
        if is_data and (2 * most > used or not any(_is_word(row[place]) for place in numeric)):
            return best if 2 * most > used else at
        if filled >= most:
            best, most = at, filled
    return best


def _is_header(first: Row, body: Sequence[Row], line: int) -> bool:
    if not body or len(first) != len(body[0]):
        return not any(map(_is_number, first)) or bool(body)
    numeric = _numeric(body)
    numbers = [first[place] for place in numeric if _is_number(first[place])]
    words = sum(_is_word(first[place]) for place in numeric)
    if words and not numbers:
        return True
    # In a column of text, a name does not come again and a category does.
    texts = [(first[place], {row[place] for row in body}) for place in set(range(len(first))) - set(numeric)]
    recurs = [cell in below for cell, below in texts if cell and 2 * len(below) <= len(body) + 1]
    if not numbers:
        return 2 * sum(recurs) <= len(recurs)
    if any(recurs) and not words:
        return False
    counting = len(first) > 2 and numbers == [str(place) for place in range(len(numbers))] and len(numbers) > 1
    if any(fold(cell) in LABEL_NAMES for cell in first) or counting and (words or recurs or len(numbers) > 3):
        return True
    values = [_EITHER_MARK[0].number(cell) or 0 for cell in numbers]
    if words or recurs and len(values) > 1 and values == sorted(set(values)):
        raise UserError(f"line {line} may be the header or a row, as it holds numbers; give --header or --no-header")
    return False


def _are_row_names(body: Sequence[Row]) -> bool:
    """R writes a name before each row, and nothing for it in the header."""
    return len({row[0] for row in body}) == len(body)


def _decimal(body: Sequence[Row], separator: str) -> str | None:
    """The mark that some number shows beyond doubt: 1,5 does, and 1,500 does not."""
    marked = {cell for row in body for cell in row if "," in cell or "." in cell}
    if not any("," in cell for cell in marked) and separator != ";":
        return None
    readings = Counter(tuple(each.number(cell) is not None for each in _EITHER_MARK) for cell in marked)
    if readings[True, False] or readings[False, True]:
        return "." if readings[True, False] >= readings[False, True] else ","
    doubtful = sorted(filter(_is_number, marked))
    if not doubtful:
        return None
    marks = {mark for cell in doubtful for mark in re.findall("[.,]", cell)}
    # Beside semicolons the mark is a decimal one, unless it comes and goes as one for thousands does.
    mixed = any(not marked.isdisjoint(cells) and any(map(str.isdigit, cells)) for cells in zip(*body, strict=False))
    if separator == ";" and len(marks) == 1 and not mixed:
        return marks.pop()
    raise UserError(f"in {doubtful[0]!r} the mark may set off decimals or thousands; give --decimal . or --decimal ,")
