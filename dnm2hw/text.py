"""Small helpers for text that people read. A user's names pass through here, so that they stay harmless text."""

import re
from collections.abc import Sequence

from rich.cells import cell_len

_MISTAKABLE = re.compile(r'^$|^\s|\s$|[,{}"]| (and|or|if|is|in) ')
_LONGEST_QUOTE = 60


def plain(text: str) -> str:
    """`text` with line breaks, terminal escapes and other invisible characters spelled out, as in `\\n`."""
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def name(text: str) -> str:
    """A column, class or category, in quotes if it could be taken for a part of the rule around it."""
    return f'"{plain(text)}"' if _MISTAKABLE.search(text) else plain(text)


def brief(text: str) -> str:
    """A user's text for a message: always in quotes, and cut off if it is long."""
    return repr(text) if len(text) <= _LONGEST_QUOTE else f"{text[: _LONGEST_QUOTE - 3]!r}..."


def listed(names: Sequence[str], most: int = 12) -> str:
    """The first `most` of `names` for a message, and how many more there are."""
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(brief, names[:most])) + rest


def shortened(text: str, limit: int = 40) -> str:
    """At most `limit` characters. The middle goes, since names often differ only at their ends."""
    text = plain(text)
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[-((limit - 1) // 2) :]}"


def number(value: float) -> str:
    """The shortest text that reads back as exactly `value`."""
    return repr(float(value) + 0.0).removesuffix(".0")  # the sum turns -0.0 into 0.0


def percent(share: float | None) -> str:
    """A share between 0 and 1, or n/a for None. Only all is shown as 100%, and only none as 0%."""
    if share is None:
        return "n/a"
    if 0 < share < 0.00005:
        return "<0.01%"
    return ">99.99%" if 0.99995 <= share < 1 else f"{share:.2%}"


def rate(share: float | None) -> str:
    """As `percent`, for a share that may be tiny: it has three significant digits."""
    if share and share < 1e-6:
        return "<0.0001%"
    return percent(share) if share is None or 0.995 < share < 1 else f"{100 * share:.3g}%"


def rounded(value: float | None) -> str:
    """A measurement to four significant digits, or to a whole number. None is n/a."""
    if value is None:
        return "n/a"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def counted(count: int, noun: str) -> str:
    """As in `1 row` and `2,000 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def aligned(rows: Sequence[Sequence[str]], sides: str) -> str:
    """An indented table. `sides` has < or > for each column. Wide characters take two cells, as in a terminal."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, side: str, width: int) -> str:
        padding = " " * (width - cell_len(cell))
        return cell + padding if side == "<" else padding + cell

    return "\n".join("  " + "  ".join(map(padded, row, sides, widths, strict=False)).rstrip() for row in rows)


def starts_like_formula(text: str) -> bool:
    """Whether a spreadsheet would try to compute a cell that holds `text`. That includes a harmless `-1`."""
    return text.lstrip().startswith(("=", "+", "-", "@"))


def is_formula(text: str) -> bool:
    """Whether such a cell could also do something: compare, call a function, or reach another sheet or program."""
    return starts_like_formula(text) and any(mark in text for mark in "=(!|")


def unnamed(position: int) -> str:
    """What the column at `position`, counted from 0, is called when its table gives no name."""
    return f"col{position + 1}"


def is_unnamed(column: str) -> bool:
    """Whether `column` is a name that `unnamed` gives."""
    return bool(re.fullmatch(r"col\d+", column))


def withheld(place: int) -> str:
    """What stands, in a build folder, for the name of a column or a category that the circuit does not use."""
    return f"(unused {place})"


def is_withheld(text: str) -> bool:
    """Whether `text` is a placeholder that `withheld` gives."""
    return bool(re.fullmatch(r"\(unused \d+\)", text))
