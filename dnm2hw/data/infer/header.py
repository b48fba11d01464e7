"""What the first lines of a file say: where the table starts, and whether it has names."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from dnm2hw.data.cells import Notation, fold, tidy
from dnm2hw.data.infer.decimal_mark import decimal_mark
from dnm2hw.data.infer.glance import (
    MAX_PREAMBLE,
    Row,
    is_number,
    is_row,
    is_text,
    is_word,
    numeric_places,
    used_width,
)
from dnm2hw.data.infer.second_header import radixes_in, second_headers
from dnm2hw.data.limits import check_size
from dnm2hw.data.options import Layout
from dnm2hw.data.schema import Schema
from dnm2hw.data.source import Grid, Record
from dnm2hw.errors import UserError

LABEL_NAMES = ("class", "label", "target")
SAMPLE_LINES = 200  # that are looked at
_ENOUGH = 5  # rows, to tell what is usual in a column


class Start(NamedTuple):
    """Where a table begins, and how."""

    header: Row | None
    width: int
    line: int  # the rows come after this one
    decimal: str | None
    passed_over: list[Record]
    radix: Sequence[str] = ()  # of each column, where a row gives them


def find_start(sample: Sequence[Record], layout: Layout, expected: Schema | None, separator: str = "") -> Start:
    """Judge the first lines. `separator` is empty for a worksheet, and `expected` is given for new rows."""
    check_size(0, max((len(cells) for _, cells in sample), default=0), "the table")
    records = [(line, row) for line, cells in sample if any(row := [*map(tidy, cells)])]
    if not records:
        raise UserError("the table is empty")
    second = [] if layout.header is False else second_headers(records, layout)
    records = [record for record in records if record not in second]
    lines, rows = zip(*records, strict=True)
    width = Counter(len(row) for row in reversed(rows[len(rows) // 2 :])).most_common(1)[0][0]
    named_at = [at for at, row in enumerate(rows[:MAX_PREAMBLE]) if _has_names(row, expected)]
    if layout.skip_lines is not None:
        top = 0
    elif second:
        top = sum(line < second[0][0] for line in lines) - 1
    elif named_at:
        top = named_at[0]
    elif layout.header is False:
        top = _below_titles(rows, width)
    else:
        top = _below_wide_titles(lines, rows, _below_titles(rows, width))
    first, body = rows[top], [row for row in rows[top + 1 :] if len(row) == width]
    named = layout.header
    if named is None:
        named = bool(second) or top in named_at
        named = named or not _has_categories(first, expected) and _is_header(first, body, lines[top])
        if named and expected and top not in named_at and _may_be_row(first, body, expected):
            raise _header_or_row(lines[top])
    above = [(line, [*map(tidy, cells)]) for line, cells in sample if line < lines[top]]
    if named:
        if any(is_number(cell) for _, row in second for cell in row):  # settings, under names of their own
            first = first[: used_width(body)]
        header = _header(first, body, width)
        radix = next((radix for _, row in second if (radix := radixes_in(row))), ())
        line = max([lines[top], *(line for line, _ in second)])
        titles = _titles(above, body, layout)
        return Start(header, len(header), line, layout.decimal or decimal_mark(body, separator), titles + second, radix)
    body, line = [first, *body], lines[top]
    while above and _is_sparse_row(above[-1][1], body, in_text=bool(separator)):
        line, row = above.pop()
        body = [row, *body] if any(row) else body
    if expected and (doubtful := [at for at, row in above if len(row) == width and any(row)]):
        # A wrong guess would shift every label that is predicted.
        raise UserError(f"line {doubtful[-1]} may be a title or a row; give --skip-lines, with 0 if there is no title")
    titles = _titles(above, body, layout)
    if len(body) > _ENOUGH:
        width = used_width(body)
    return Start(None, width, line - 1, layout.decimal or decimal_mark(body, separator), titles)


def _is_sparse_row(row: Row, body: Sequence[Row], *, in_text: bool) -> bool:
    """Whether a line above a table without a header belongs to it. A title starts with a word of its own."""
    width = len(body[-1])
    if not any(row):  # a worksheet has empty rows wherever nothing was typed
        return in_text and len(row or [""]) == width
    return len(row) == width and (not is_word(row[0]) or any(row[0] == other[0] for other in body))


def _titles(above: Sequence[Record], body: Sequence[Row], layout: Layout) -> list[Record]:
    """Titles and notes have words that the table has not. Any other line with numbers is data, and is never dropped."""
    titles = [(line, row) for line, row in above if any(row)]
    known = {cell for row in body for cell in row}
    for line, row in [] if layout.skip_bad_lines else titles:
        if any(map(is_number, row)) and all(cell in known or not is_word(cell) for cell in row):
            raise UserError(
                f"line {line} holds numbers, but does not fit the table below it; mend the line, "
                f"or pass over all above the table with --skip-lines {above[-1][0]}"
            )
    return titles


def grid_of(
    form: str, start: Start, records: Callable[[], Iterable[Record]], counts: Iterable[int], layout: Layout
) -> Grid:
    """The source of a table that begins at `start`."""
    notation = Notation(start.decimal, tuple(layout.missing))
    grid = Grid(form, start.header, start.width, records, counts, notation, layout)
    grid.passed_over = start.passed_over
    grid.radix = dict(zip(grid.names, start.radix, strict=False))
    return grid


def _may_be_row(first: Row, body: Sequence[Row], expected: Schema) -> bool:
    """For a line that looks like a header, but lacks the expected names. Only a word above numbers rules a row out."""
    if body and len(first) != len(body[0]):
        return False
    if numeric := numeric_places(body):
        return not any(is_word(first[place]) or is_number(first[place]) for place in numeric)
    return expected.was_unnamed() and any(expected.needed.values())  # other models refuse such a header anyway


def _header_or_row(line: int) -> UserError:
    return UserError(f"line {line} may be the header or a row; give --header or --no-header")


def _header(first: Row, body: Sequence[Row], width: int) -> Row:
    """A name for each column, empty where the file gives none."""
    header = first[: used_width([first, *body] if len(first) == width else [first])]
    if header[0].startswith("# "):  # NumPy writes it as a comment
        return [header[0][2:], *header[1:]]
    if header[0] == "#" and len(header) == width + 1:
        return header[1:]
    if body and len(first) == used_width(body) - 1 > 1 and len({row[0] for row in body}) == len(body):
        return ["", *header]  # R writes a name before each row, and nothing for it in the header
    return header


def _has_names(row: Row, expected: Schema | None) -> bool:
    return expected is not None and set(map(fold, expected.needed or expected.features[:1])) <= set(map(fold, row))


def _has_categories(row: Row, expected: Schema | None) -> bool:
    if expected is None or not set(row).isdisjoint(expected.features):
        return False
    return any(not set(row).isdisjoint(categories or ()) for categories in expected.needed.values())


def _below_titles(rows: Sequence[Row], width: int) -> int:
    """The index of the header, or of the first row if there is none. Titles and notes fill fewer cells than either."""
    body = [row for row in rows if len(row) == width]
    numeric = numeric_places(body)
    full = max(sum(map(bool, row)) for row in body)
    fullest, most = 0, 0
    for at, row in enumerate(rows[:MAX_PREAMBLE]):
        cells = [row[place] for place in numeric] if len(row) == width else []
        has_numbers = any(map(is_number, cells))
        if has_numbers and 2 * most > full:
            return fullest  # a header that leaves some columns unnamed
        filled = sum(map(bool, row)) if len(row) >= width - 1 and used_width([row]) <= width + 1 else 0
        if filled >= full and used_width([row]) <= width or has_numbers and not any(map(is_word, cells)):
            return at
        if filled >= most:
            fullest, most = at, filled
    return fullest


def _below_wide_titles(lines: Sequence[int], rows: Sequence[Row], top: int) -> int:
    """Text above the table can be as wide as it. A row of names further down gives that away."""
    body = [row for row in rows[top:] if len(row) == len(rows[top])]
    numeric = numeric_places(body)
    names_at, used = top, used_width(body)
    for at, row in enumerate(rows[top + 1 : MAX_PREAMBLE], top + 1):
        if len(row) != len(rows[top]) or not all(map(is_word, row[:used])):
            continue
        columns = [Counter(cells) for cells in zip(*body, strict=True)][:used]
        has_categories = any(_ENOUGH * len(column) <= len(body) for column in columns)
        if (numeric or has_categories) and all(column[cell] == 1 for cell, column in zip(row, columns, strict=False)):
            if lines[at] > lines[at - 1] + 1 or any(fold(cell) in LABEL_NAMES for cell in row):
                names_at = at
            elif at == top + 1 and not numeric:
                raise UserError(f"either line {lines[top]} or line {lines[at]} is the header; give --skip-lines")
            elif (
                numeric
                and any(map(is_text, row))
                and not any(is_row(other, numeric, len(row)) for other in rows[top:at])
            ):
                names_at = at  # the last of the text above the first row
    return names_at


def _is_header(first: Row, body: Sequence[Row], line: int) -> bool:
    if not body:
        return not any(map(is_number, first))
    if len(first) != len(body[0]):
        return True
    numeric = numeric_places(body)
    numbers = [first[place] for place in numeric if is_number(first[place])]
    has_words = any(is_word(first[place]) for place in numeric)
    # In a column of few texts, a category comes again and a name does not.
    texts = [(first[place], {row[place] for row in body}) for place in set(range(len(first))) - set(numeric)]
    recurs = [cell in below for cell, below in texts if cell and 2 * len(below) <= len(body) + 1]
    if not has_words and (any(recurs) or not numbers):
        return not numbers and 2 * sum(recurs) <= len(recurs)
    if any(fold(cell) in LABEL_NAMES for cell in first) or not numbers and not (recurs and all(recurs)):
        return True
    # What is left is a row, perhaps with a stray word, or a header of positions, years or wavelengths.
    if len(numbers) > 1 and numbers == [*map(str, range(len(numbers)))] and len(body) >= _ENOUGH:
        return len(numbers) > 4 or all(row[-1] != first[-1] for row in body)
    rising = len(numbers) > 1 and all(map(str.isdecimal, numbers)) and numbers == sorted(set(numbers), key=float)
    if has_words or recurs and rising:
        raise _header_or_row(line)
    return False
