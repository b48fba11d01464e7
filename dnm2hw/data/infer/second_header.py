"""Rows of units or radixes below the names."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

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
from dnm2hw.data.options import Layout
from dnm2hw.data.source import Record

_RADIX = re.compile(
    r"(?i)(?:radix ?[-–—:=] ?)?(?:(hex|bin|oct)(?:adecimal|ary|al)?|(?:un)?signed.*|dec(?:imal)?|ascii)"
)
_UNIT = re.compile(
    r"[(\[].*[)\]]|[pnuµμmckhMG]?([smgAVWNFT]|Hz|Pa|bar|Ω)(/.+)?|°.*|[CK%]|dBm?|%?RH"
    r"|(?i:(milli|micro)?(volt|amp(ere)?|watt|ohm|sec(ond)?|deg(ree)?)s? ?[cf]?|counts|lu?x|rpm|ppm|dps|[dr]..?/s|lsb)"
)


def second_headers(records: Sequence[Record], layout: Layout) -> list[Record]:
    """The rows of units or radixes between a row of names and the first row of the table."""
    lower = [row for _, row in records[len(records) // 2 :]]
    body = [row for row in lower if len(row) == len(lower[len(lower) // 2]) and not radixes_in(row)]
    numeric = numeric_places([row for row in body[-20:] if any(map(is_number, row))])
    has_digits = any(re.search(r"\d", cell) for row in body for cell in row)  # else hex and bin may be categories

    def are_units(row: Row) -> bool:
        cells = [row[place] for place in numeric if place < len(row) and row[place] not in ("", "-", *layout.missing)]
        units = sum(bool(_UNIT.fullmatch(cell)) for cell in cells)
        if not units or 2 * units < len(cells) or not all(map(is_word, cells)):
            return False
        known = {cell for other in body if is_row(other, numeric, len(body[0])) for cell in other if cell}
        return any(map(is_text, row)) and known.isdisjoint(row)

    second: list[Record] = []
    for (_, above), (line, row) in pairwise(records[:MAX_PREAMBLE]):
        is_second = are_units(row) or has_digits and radixes_in(row)
        if is_second and (second or sum(map(is_word, above)) >= max(used_width([row]) - 1, len(numeric))):
            second.append((line, row))
        elif numeric and all(map(is_text, row[: used_width(body)])):
            second = []  # the names are still to come
        elif second or numeric and is_row(row, numeric, len(body[0])):
            break
    return second


def radixes_in(row: Row) -> list[str]:
    """What each cell of a row of radixes says. Any other row says nothing."""
    matches = list(takewhile(bool, map(_RADIX.fullmatch, row)))
    return [(match[1] or "dec").lower() for match in matches if match] if len(matches) == used_width([row]) else []
