"""CSV, TSV and their kin."""

import codecs
import csv
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from io import TextIOWrapper
from itertools import islice
from typing import IO

from charset_normalizer import from_bytes

from dnm2hw.data.header import find_start
from dnm2hw.data.options import Layout
from dnm2hw.data.source import Grid, Record
from dnm2hw.errors import UserError
from dnm2hw.model.cells import Notation, fold
from dnm2hw.model.conform import Schema

Opener = Callable[[], IO[bytes]]  # gives the file's bytes from the start, each time

SAMPLE_LINES = 200
_SAMPLE_SIZE = 1 << 17
# A tie goes to the first, which is the less likely inside a cell.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what spreadsheets write, the strictest first
_MAX_LINE = 1 << 24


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
    form = f"text ({codecs.lookup(encoding).name.removesuffix('-sig')}) {fields}"
    notation = Notation(start.decimal, tuple(layout.missing))
    return Grid(form, start.header, start.width, records, line_counts(opener, start.line), notation)


def encoding_of(opener: Opener, layout: Layout) -> str:
    if layout.encoding:
        try:
            name = codecs.lookup(layout.encoding).name
            "".encode(name)  # some codecs are not for text
        except LookupError:
            raise UserError(f"{layout.encoding!r} is no known encoding") from None
    else:
        with opener() as file:
            head = file.read(_SAMPLE_SIZE)
        while len(head) > _SAMPLE_SIZE / 2 and head[-1] > 127:  # so as not to end inside a character
            head = head[:-2]
        matches = from_bytes(head, cp_isolation=_ENCODINGS, threshold=math.inf)
        fitting = {name for match in matches for name in match.could_be_from_charset}
        name = codecs.lookup(min(fitting, key=_ENCODINGS.index, default="utf-8")).name
    return "utf-8-sig" if name == "utf-8" else name


def lines_of(opener: Opener, encoding: str) -> Iterator[str]:
    with TextIOWrapper(opener(), encoding) as text:
        try:
            while line := text.readline(_MAX_LINE):
                if len(line) == _MAX_LINE:
                    raise UserError(f"a line has more than {_MAX_LINE:,} characters, which is the limit")
                yield line
        except UnicodeError:
            name = encoding.removesuffix("-sig")
            raise UserError(f"this is not all {name} text; give its encoding, as in --encoding cp1252") from None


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
    scores[" "] /= 2  # cells and titles hold spaces too
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else ","
