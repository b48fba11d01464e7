"""Boards: the built-in ones, and users' own TOML files of the same form."""

from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from dnm2hw.errors import UserError
from dnm2hw.text import plain

# These words reach command lines and constraint files, so they are kept plain.
Word = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9][A-Za-z0-9_./-]{0,63}\Z")]
Pin = Annotated[int, Meta(ge=1, le=9999)] | Annotated[str, Meta(pattern=r"\A[A-Za-z0-9]{1,8}\Z")]
Megahertz = Annotated[float, Meta(ge=0.1, le=2000)]

_FEWEST_CLOCKS_A_BIT = 8
_BAUD_TOLERANCE = 0.02


class Board(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A board's chip, clock and serial pins. docs/boards.md explains the keys."""

    name: Word
    target: Literal["ice40", "ecp5", "gowin"]
    device: Word
    package: Word
    clock_mhz: Megahertz
    clock_pin: Pin
    rx_pin: Pin  # the FPGA's input
    tx_pin: Pin
    baud: Annotated[int, Meta(ge=300, le=100_000_000)] = 115_200
    programmer: Word | None = None  # openFPGALoader's name for the board
    tie_high: tuple[Pin, ...] = ()  # pins that other chips on the board need at a steady level
    tie_low: tuple[Pin, ...] = ()

    def __post_init__(self) -> None:
        pins = [str(pin).upper() for pin in (*self.pins.values(), *self.tie_high, *self.tie_low)]
        if len(set(pins)) < len(pins):
            raise UserError("the clock, rx, tx and the ties need a pin each")
        exact = self.clock_mhz * 1e6 / self.baud
        if exact < _FEWEST_CLOCKS_A_BIT or abs(self.divisor / exact - 1) > _BAUD_TOLERANCE:
            raise UserError(f"{self.baud} baud cannot be made from {self.clock_mhz:g} MHz; choose a lower baud")

    @property
    def divisor(self) -> int:
        """The clocks that a bit lasts on the serial line."""
        return round(self.clock_mhz * 1e6 / self.baud)

    @property
    def pins(self) -> dict[str, int | str]:
        """The pin of each port of the top level."""
        return {"clk": self.clock_pin, "rx": self.rx_pin, "tx": self.tx_pin}

    @property
    def tied_pins(self) -> dict[str, int | str]:
        """The pin of each port that is held at a steady level."""
        return {f"tie_{pin}": pin for pin in (*self.tie_high, *self.tie_low)}

    @property
    def ties(self) -> dict[str, bool]:
        """The level of each tied port."""
        return {port: pin in self.tie_high for port, pin in self.tied_pins.items()}


def parse_board(content: bytes, source: str = "the file") -> Board:
    """The board in a TOML file. `source` names the file in an error."""
    try:
        return msgspec.toml.decode(content, type=Board)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UserError(f"{source} describes no board: {plain(str(error))}") from error


def built_in_boards() -> dict[str, Board]:
    """By name."""
    entries = sorted(files("dnm2hw.boards").iterdir(), key=lambda entry: entry.name)
    boards = (parse_board(entry.read_bytes(), entry.name) for entry in entries if entry.name.endswith(".toml"))
    return {board.name: board for board in boards}


def load_board(name: str | PathLike[str]) -> Board:
    """A built-in board by its name, or a TOML file by its path."""
    boards, path = built_in_boards(), Path(name)
    if str(name).lower() in boards:
        return boards[str(name).lower()]
    if not path.is_file():
        raise UserError(f"there is no board {str(name)!r}; choose {', '.join(boards)}, or give a TOML file of your own")
    return parse_board(path.read_bytes(), str(path))
