"""What the first lines of a file say: where the table starts, and whether it has names."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from dnm2hw.data.cells import Notation, fold, tidy
from dnm2hw.data.infer.decimal_mark import decimal_mark
from dnm2hw.data.infer.glance import Row, UsualRow, is_number, is_word, numeric_places, used_width
from dnm2hw.data.infer.second_header import is_second_header, radixes_in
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
    titles: list[Record]
    second_headers: Sequence[Record] = ()


def find_start(sample: Sequence[Record], layout: Layout, expected: Schema | None, separator: str = "") -> Start:
    """Judge the first lines. `separator` is empty for a worksheet, and `expected` is given for new rows."""
    check_size(0, max((len(cells) for _, cells in sample), default=0), "the table")
    records = [(line, row) for line, cells in sample if any(row := [*map(tidy, cells)])]
    if not records:
        raise UserError("the table is empty")
    lines, rows = zip(*records, strict=True)
    top = 0 if layout.skip_lines is not None else _top(lines, rows, layout, expected)
    usual = UsualRow(rows[top:])
    second = [] if layout.header is False else _second_headers(records[top + 1 :], usual, layout)
    first, width = rows[top], usual.width
    body = [row for row in rows[top + 1 + len(second) :] if len(row) == width]
    named = layout.header
    if named is None:
        has_names = _names_in(first, expected) > 0
        named = (
            has_names or bool(second) or not _has_categories(first, expected) and _is_header(first, body, lines[top])
        )
        if named and expected and not has_names and _may_be_row(first, body, expected):
            raise _header_or_row(lines[top])
    above = [(line, [*map(tidy, cells)]) for line, cells in sample if line < lines[top]]
    if named:
        if any(is_number(cell) for _, row in second for cell in row):  # settings, under names of their own
            first = first[: usual.used]
        header, decimal = _header(first, body, width), layout.decimal or decimal_mark(body, separator)
        return Start(header, len(header), lines[top + len(second)], decimal, _titles(above, body, layout), second)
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


def _top(lines: Sequence[int], rows: Sequence[Row], layout: Layout, expected: Schema | None) -> int:
    """The index of the header: the last of the fullest lines of names above the rows. Else that of the first row."""
    known = [_names_in(row, expected) for row in rows]
    if any(known):
        return known.index(max(known))
    usual = UsualRow(rows)
    end = next((at for at, row in enumerate(rows) if usual.fits(row)), len(rows))
    filled = [sum(map(bool, row[: usual.used])) for row in rows]
    wide = [at for at in range(end) if 2 * filled[at] > usual.used and not rows[at][0].startswith("; ")]
    with_units = {
        at for at in wide if at + 1 < end and filled[at] >= filled[at + 1] and is_second_header(rows[at + 1], usual)
    }
    wide = [at for at in wide if at - 1 not in with_units and (at in with_units or usual.has_room_for(rows[at]))]
    # A line that stops short, and has a blank one below it, is a title.
    wide = [at for at in wide if used_width([rows[at]]) >= usual.used or lines[at] + 1 in lines]
    names = [at for at in wide if at in with_units or usual.may_be_named(rows[at])]
    if not names or layout.header is False:
        return next((at for at in wide if len(rows[at]) >= usual.used), end % len(rows))
    top = max(reversed(names), key=lambda at: (filled[at], _names_label(rows[at])))
    has_rival = top - 1 in names and lines[top - 1] == lines[top] - 1 and len(rows[top - 1]) == len(rows[top])
    below_settings = top > 1 and usual.used == 2 and usual.numeric  # each is a name and a value
    if has_rival and filled[top - 1] == usual.used and not (below_settings or _names_label(rows[top])):
        raise UserError(f"either line {lines[top - 1]} or line {lines[top]} is the header; give --skip-lines")
    return top


def _names_label(row: Row) -> bool:
    return any(fold(cell) in LABEL_NAMES for cell in row)


def _second_headers(below: Sequence[Record], usual: UsualRow, layout: Layout) -> list[Record]:
    """Units or radixes, and any text below them. Where the user has pointed out the header, a line of names too."""
    second: list[Record] = []
    for line, row in below:
        is_note = second and usual.is_foreign(row) or layout.skip_lines is not None and usual.may_be_named(row)
        if not (is_second_header(row, usual) or usual.numeric and is_note):
            break
        second.append((line, row))
    return second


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
                f"or pass over all above the table with --skip-lines {above[-1][0]} or --skip-bad-lines"
            )
    return titles


def grid_of(
    form: str, start: Start, records: Callable[[], Iterable[Record]], counts: Iterable[int], layout: Layout
) -> Grid:
    """The source of a table that begins at `start`."""
    notation = Notation(start.decimal, tuple(layout.missing))
    grid = Grid(form, start.header, start.width, records, counts, notation, layout)
    grid.passed_over = [*start.titles, *start.second_headers]
    for _, row in reversed(start.second_headers):
        grid.radix |= zip(grid.names, radixes_in(row), strict=False)
        grid.captions |= zip(grid.names, row, strict=False)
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
    if len(header) > 1 and len(set(header)) == 1:  # one word for all, as sigrok's "logic" is
        return [""] * len(header)
    if header[0].startswith("# "):  # NumPy writes it as a comment
        return [header[0][2:], *header[1:]]
    if header[0] == "#" and len(header) == width + 1:
        return header[1:]
    if body and len(first) == used_width(body) - 1 > 1 and len({row[0] for row in body}) == len(body):
        return ["", *header]  # R writes a name before each row, and nothing for it in the header
    return header


def _names_in(row: Row, expected: Schema | None) -> int:
    """How many of training's names it has, if it has all that are needed."""
    cells = set(map(fold, row)) if expected else set()
    if expected is None or not cells.issuperset(map(fold, expected.needed or expected.features[:1])):
        return 0
    return len(cells.intersection(map(fold, (*expected.columns, *expected.features, expected.label))))


def _has_categories(row: Row, expected: Schema | None) -> bool:
    if expected is None or not set(row).isdisjoint(expected.features):
        return False
    return any(not set(row).isdisjoint(categories or ()) for categories in expected.needed.values())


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
    if _names_label(first) or not numbers and not (recurs and all(recurs)):
        return True
    # What is left is a row, perhaps with a stray word, or a header of positions, years or wavelengths.
    if len(numbers) > 1 and numbers == [*map(str, range(len(numbers)))] and len(body) >= _ENOUGH:
        return len(numbers) > 4 or all(row[-1] != first[-1] for row in body)
    rising = len(numbers) > 1 and all(map(str.isdecimal, numbers)) and numbers == sorted(set(numbers), key=float)
    if has_words or recurs and rising:
        raise _header_or_row(line)
    return False
