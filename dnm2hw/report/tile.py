"""The headline figures at the top of the page."""

from typing import Literal, NamedTuple


class Tile(NamedTuple):
    """One headline figure, as text."""

    name: str
    value: str
    note: str
    verdict: Literal["", "good", "bad", "unknown"] = ""  # colours the tile
    interval: str = ""
