"""JSON Lines: an object on each line. What is nested gives columns such as accel.x and samples.0."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from dnm2hw.data.cells import Notation, tidy
from dnm2hw.data.readers.reader import Content, Reader
from dnm2hw.data.source import DAMAGED, Grid, Record
from dnm2hw.errors import UserError

_NAMING_LINES = 10_000  # the keys of these are the columns
_LINE = re.compile(r'(?m)^[ \t]*\{[ \t]*".*\}[ \t]*$')


def _read(content: Content) -> Grid:
    skipped = content.layout.skip_lines or 0

    def objects() -> Iterator[tuple[int, dict[str, str] | None]]:
        for line, text in islice(enumerate(content.lines(), 1), skipped, None):
            if text.strip() and not text.lstrip().startswith(("#", "//", "```")):
                yield line, _parse(text)

    keys = dict.fromkeys(key for _, row in islice(objects(), _NAMING_LINES) for key in row or ())

    def records() -> Iterator[Record]:
        for line, row in objects():
            if row and (new := row.keys() - keys):
                raise UserError(f"line {line} has the key {min(new)!r}, which the first {_NAMING_LINES:,} lack")
            yield line, DAMAGED if row is None else [row.get(key, "") for key in keys]

    notation = Notation(missing=content.notation.missing)
    header = [*map(tidy, keys)]
    return Grid("JSON Lines", header, len(header), records, content.line_counts(skipped), notation, content.layout)


def _parse(line: str) -> dict[str, str] | None:
    try:
        row = json.loads(line, parse_float=str, parse_int=str, parse_constant=str)  # cells keep their spelling
        return dict(_cells(row, ())) if isinstance(row, dict) else None
    except ValueError, RecursionError:
        return None


def _cells(value: object, path: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _cells(member, (*path, str(key)))
    else:
        text = "" if value is None else str(value)
        yield ".".join(path).encode(errors="replace").decode(), text.encode(errors="replace").decode()


READER = Reader("JSON Lines", lambda content: content.has_lines(_LINE), _read)
