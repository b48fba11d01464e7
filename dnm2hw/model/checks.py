"""What the parts of a model use to check themselves."""

from collections import Counter
from collections.abc import Iterable, Sequence, Sized

from dnm2hw.errors import UserError

MAX_COUNT = 1 << 53  # every count is then exact in a float64


def require(condition: bool, complaint: str) -> None:
    """Raise `complaint` as a `UserError` unless `condition` holds."""
    if not condition:
        raise UserError(complaint)


def require_distinct(what: str, names: Iterable[str]) -> None:
    """Raise a `UserError` if one of `names` comes twice. `what` says what they name."""
    for name, count in Counter(names).most_common(1):
        require(count == 1, f"{what} {name!r} is listed twice")


def has_shape(matrix: Sequence[Sized], rows: int, columns: int) -> bool:
    """Whether `matrix` has this many rows, and each of them this many columns."""
    return len(matrix) == rows and all(len(row) == columns for row in matrix)
