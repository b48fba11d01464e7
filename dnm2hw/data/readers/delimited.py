"""CSV, TSV and their kin."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from dnm2hw.data.cells import Notation, fold, tidy
from dnm2hw.data.infer.header import SAMPLE_LINES, decimal_mark, find_start
from dnm2hw.data.readers.reader import HEAD_SIZE, MAX_LINE, Content, Reader
from dnm2hw.data.readers.source import Grid, Record
from dnm2hw.data.schema import Schema
from dnm2hw.errors import UserError

# A tie goes to the first, which is the less likely inside a cell.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_DECIMAL = re.compile(r"[+-]?\d+,\d+([eE][+-]?\d+)?")


def _read(content: Content) -> Grid:
    layout, expected = content.layout, content.expected
    skipped = layout.skip_lines or 0
    head, size = [], 0
    for line in islice(content.lines(), skipped, None):
        head.append(line)
        size += len(line)
        if len(head) >= SAMPLE_LINES or size > HEAD_SIZE and len(head) >= 12 or size > MAX_LINE:
            break
    if any(re.search(r"[\x01-\x08]|\0[^\0]\0[^\0]\0", line) for line in head[:3]):
        raise UserError("this is no table of a known form; if it is text, give --encoding")
    separator = layout.separator or _separator(head, expected)
    start = find_start(list(_records(head, separator, skipped, strict=False)), layout, expected, separator)

    def records() -> Iterator[Record]:
        return _records(islice(content.lines(), start.line, None), separator, start.line)

    fields = f"separated by {_SEPARATORS.get(separator, repr(separator))}" if start.width > 1 else "in one column"
    form = f"text ({content.encoding}) {fields}"
    decimal = start.decimal
    if decimal is None and separator == ";":  # the first mark may lie far down, where 999 is followed by 1.000
        marked = (line for line in islice(content.lines(), start.line, None) if _has_mark(line))
        rows = _records(islice(marked, SAMPLE_LINES), separator, 0, strict=False)
        decimal = decimal_mark([[*map(tidy, cells)] for _, cells in rows], separator)
    notation = Notation(decimal, tuple(layout.missing))
    return Grid(form, start.header, start.width, records, content.line_counts(start.line), notation)


def _has_mark(line: str) -> bool:
    return ("." in line or "," in line) and bool(re.search(r"\d[.,]\d", line))


def _records(lines: Iterable[str], separator: str, skipped: int, *, strict: bool = True) -> Iterator[Record]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    else:  # a strict reader allows no space after a closing quote
        padding = re.compile(f'(?<=[^"]") +(?={re.escape(separator)}|$)')
        lines = (padding.sub("", line) if '" ' in line else line for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = skipped
    try:
        for cells in reader:
            line = skipped + reader.line_num
            yield line, cells
    except csv.Error as error:
        raise UserError(f"line {line + 1} cannot be split into cells; look for a stray quote there ({error})") from None


def _separator(head: Sequence[str], expected: Schema | None) -> str:
    """The one that cuts most lines into the same number of cells."""
    if expected and head and [fold(head[0])] == [*map(fold, expected.needed)]:
        return "\t"  # one column, whose cells may hold any of the others

    def regularity(separator: str) -> float:
        try:
            widths = Counter(len(cells) for _, cells in _records(head, separator, 0, strict=False) if any(cells))
        except UserError:  # cut this way, a cell is absurdly long
            return 0
        return max((count / widths.total() for width, count in widths.items() if width > 1), default=0)

    scores = {separator: regularity(separator) for separator in _SEPARATORS}
    with_commas = [word for line in head for word in line.split() if "," in word]
    if scores[" "] >= scores[","] and 2 * sum(map(bool, map(_DECIMAL.fullmatch, with_commas))) > len(with_commas):
        scores[","] = 0  # between spaces, as in 1,5 2,25, they are decimal commas
    scores[" "] /= 2  # cells and titles hold spaces too
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else ","


READER = Reader("CSV and other delimited text", lambda content: not content.members, _read)
