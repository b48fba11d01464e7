"""A table of figures, which the terminal and the page both show."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from dnm2hw.report.sampling import Interval
from dnm2hw.text import aligned, percent

_SHOWN_ROWS = 9  # in the terminal, round a marked one


class Column(NamedTuple):
    """One column of a `Listing`."""

    title: str
    cells: Sequence[str]
    side: str = ">"


class Listing(NamedTuple):
    """All of it is harmless text."""

    heading: str
    rows: Sequence[Sequence[str]]
    sides: str  # < or > for each column
    header: Sequence[str] = ()
    note: str = ""
    marked: int | None = None  # the row that is this model

    @classmethod
    def of_columns(cls, heading: str, columns: Sequence[Column], note: str, marked: int | None) -> Listing:
        """One with a header."""
        header, cells, sides = zip(*columns, strict=True)
        return cls(heading, list(zip(*cells, strict=True)), "".join(sides), header, note, marked)

    def __str__(self) -> str:
        rows = [(*row, "<- this model" if at == self.marked else "") for at, row in enumerate(self.rows)]
        if self.marked is not None:
            first = max(0, min(self.marked - _SHOWN_ROWS // 2, len(rows) - _SHOWN_ROWS))
            rows = rows[first : first + _SHOWN_ROWS]
        table = [(*self.header, ""), *rows] if self.header else rows
        filled = [at for at, column in enumerate(zip(*table, strict=True)) if any(column)]
        sides = "".join(f"{self.sides}<"[at] for at in filled)
        lines = [self.heading, aligned([[row[at] for at in filled] for row in table], sides)]
        if hidden := len(self.rows) - len(rows):
            lines.append(f"  ... and {hidden:,} more, which the report lists")
        return "\n".join([*lines, f"  {self.note}"] if self.note else lines)


def in_brackets(interval: Interval | None, text: Callable[[float], str] = percent) -> str:
    """As in `(91.20% to 97.05%)`, or nothing if there is no `interval`."""
    return f"({text(interval[0])} to {text(interval[1])})" if interval else ""
