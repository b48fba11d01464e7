"""Rows of units or radixes below the names."""

import re

from dnm2hw.data.infer.glance import Row, UsualRow, used_width

_RADIX = re.compile(r"(?i)(?:radix\W*)?(?:(hex|bin|oct)(?:adecimal|ary|al)?|(?:un)?signed.*|dec(?:imal)?|ascii)")
_UNIT = re.compile(
    r"[(\[].*[)\]]|[pnuµμmckhMG]?([smgAVWNFT]|Hz|Pa|bar|Ω)(/.+)?|°.*|[CK%]|dBm?|%?RH|\w{1,3}/\w{1,3}"
    r"|(?i:(milli|micro)?(volt|amp(ere)?|watt|ohm|sec(ond)?|deg(ree)?)s? ?[cf]?|counts|lu?x|rpm|ppm|dps|lsb|value)"
)


def is_second_header(line: Row, usual: UsualRow) -> bool:
    """Whether it gives radixes, or a unit for at least half of the numbers that it says anything of."""
    cells = [line[place] for place in usual.numeric if place < len(line) and line[place] not in ("", "-")]
    has_units = 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) >= max(1, len(cells))
    return bool(has_units or radixes_in(line)) and usual.is_foreign(line)


def radixes_in(line: Row) -> list[str]:
    """What each cell of a row of radixes says. Any other row says nothing."""
    matches = [*map(_RADIX.fullmatch, line[: used_width([line])])]
    is_radixes = all(matches) or matches[0] and line[0].lower().startswith("radix")
    return [(match and match[1] or "dec").lower() for match in matches] if is_radixes else []
