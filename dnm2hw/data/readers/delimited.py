"""CSV, TSV and their kin."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from io import TextIOWrapper
from itertools import islice
from typing import IO

import chardet

from dnm2hw.data.cells import Notation, fold, tidy
from dnm2hw.data.conform import Schema
from dnm2hw.data.infer.header import decimal_mark, find_start
from dnm2hw.data.options import Layout
from dnm2hw.data.readers.source import Grid, Record
from dnm2hw.errors import UserError
from dnm2hw.progress import log

Opener = Callable[[], IO[bytes]]  # gives the file's bytes from the start, each time

SAMPLE_LINES = 200
_SAMPLE_SIZE = 1 << 17
# A tie goes to the first, which is the less likely inside a cell.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]  # what spreadsheets and Windows write
_MAX_LINE = 1 << 24
_DECIMAL = re.compile(r"[+-]?\d+,\d+([eE][+-]?\d+)?")


def open_delimited(opener: Opener, layout: Layout, expected: Schema | None) -> Grid:
    encoding = encoding_of(opener, layout)
    skipped = layout.skip_lines or 0
    head, size = [], 0
    for line in islice(lines_of(opener, encoding), skipped, None):
        head.append(line)
        size += len(line)
        if len(head) >= SAMPLE_LINES or size > _SAMPLE_SIZE and len(head) >= 12 or size > _MAX_LINE:
            break
    if any(re.search(r"[\x01-\x08]|\0[^\0]\0[^\0]\0", line) for line in head[:3]):
        raise UserError("this is no table of a known form; if it is text, give --encoding")
    separator = layout.separator or _separator(head, expected)
    start = find_start(list(_records(head, separator, skipped, strict=False)), layout, expected, separator)

    def records() -> Iterator[Record]:
        return _records(islice(lines_of(opener, encoding), start.line, None), separator, start.line)

    fields = f"separated by {_SEPARATORS.get(separator, repr(separator))}" if start.width > 1 else "in one column"
    form = f"text ({encoding}) {fields}"
    decimal = start.decimal
    if decimal is None and separator == ";":  # the first mark may lie far down, where 999 is followed by 1.000
        marked = (line for line in islice(lines_of(opener, encoding), start.line, None) if _has_mark(line))
        rows = _records(islice(marked, SAMPLE_LINES), separator, 0, strict=False)
        decimal = decimal_mark([[*map(tidy, cells)] for _, cells in rows], separator)
    notation = Notation(decimal, tuple(layout.missing))
    return Grid(form, start.header, start.width, records, line_counts(opener, start.line), notation)


def _has_mark(line: str) -> bool:
    return ("." in line or "," in line) and bool(re.search(r"\d[.,]\d", line))


def encoding_of(opener: Opener, layout: Layout) -> str:
    if layout.encoding:
        return layout.encoding
    with opener() as file:
        name = chardet.detect(file.read(_SAMPLE_SIZE), include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    if name == "cp1252":  # the bytes cannot tell it from the other code pages
        log.warning("Reading the text as Windows-1252; if letters come out wrong, give --encoding")
    return "utf-8" if name in (None, "ascii") else name  # an ASCII sample says nothing of the rest


def lines_of(opener: Opener, encoding: str) -> Iterator[str]:
    try:
        with opener() as file, TextIOWrapper(file, encoding) as text:
            while line := text.readline(_MAX_LINE):
                if len(line) == _MAX_LINE:
                    raise UserError(f"a line has more than {_MAX_LINE:,} characters, which is the limit")
                yield line.removeprefix("\ufeff")  # files that were joined have a byte order mark each
    except LookupError:
        raise UserError(f"{encoding!r} is no known encoding") from None
    except UnicodeError:
        raise UserError(f"this is not all {encoding} text; give its encoding, as in --encoding cp1252") from None


def line_counts(opener: Opener, skipped: int) -> Iterator[int]:
    lines = -skipped
    with opener() as file:
        while chunk := file.read(1 << 22):
            yield (lines := lines + (chunk.count(b"\n") or chunk.count(b"\r")))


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
