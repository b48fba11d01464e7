"""What a user can say about a table. Every default means: work it out from the file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Literal

from dnm2hw.data.cells import BASES
from dnm2hw.errors import UserError

File = str | PathLike[str]  # "-" is standard input
Files = File | Sequence[File]  # any of which may be a folder or a ZIP archive
Task = Literal["classify", "regress", "anomaly"]


@dataclass(frozen=True, kw_only=True)
class Layout:
    """How a file is cut into cells."""

    separator: str | None = None  # a space stands for any run of spaces and tabs
    decimal: str | None = None
    header: bool | None = None
    skip_lines: int | None = None
    encoding: str | None = None
    sheet: str | None = None
    missing: Sequence[str] = ()  # further spellings of a gap
    radix: Mapping[str, str] = field(default_factory=dict)  # by column: hex, bin, oct or dec
    skip_bad_lines: bool = False

    def __post_init__(self) -> None:
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise UserError(f"the separator is one character, or tab or space, not {self.separator!r}")
        if self.decimal not in (None, ".", ","):
            raise UserError(f"the decimal mark is a point or a comma, not {self.decimal!r}")
        for radix in self.radix.values():
            if radix not in BASES:
                raise UserError(f"a radix is hex, bin, oct or dec, not {radix!r}")


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What the columns are for. A column is given by its name or by its position, counted from 1."""

    label: str | Sequence[str] | None = None  # several columns are a one-hot label, with a class for each
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()  # features, though they look like an ID, a date or free text
    categorical: Sequence[str] = ()
    classes: Sequence[str] = ()
    window: int | None = None  # each row is a sample, and so many make a window
    task: Task = "classify"  # whether the label is a class or a number, or the rows are normal ones and need none
    positive: str | None = None  # under "anomaly", the class of a labelled table that is the anomaly
    normal: str | None = None  # or else the class that is normal
    layout: Layout = Layout()

    def __post_init__(self) -> None:
        one_label = isinstance(self.label, str) or len(self.label or ()) <= 1
        if self.task == "regress" and (self.classes or not one_label):
            raise UserError("a regression learns one column of numbers, so it takes one --label and no --classes")
        if self.normal is not None and self.task != "anomaly":
            raise UserError("--normal names the normal class for --task anomaly; an alarm's class is --positive")
        if self.normal is not None and self.positive is not None:
            raise UserError("give --positive or --normal, not both: every other class is on the other side")


@dataclass(frozen=True, kw_only=True)
class Splitting:
    """Where the test rows come from: the files `test`, else a file's own test arrays, else a share of the table.

    Either way, validation within training keeps to `by_order` and `group`.
    """

    test: Files | None = None
    test_size: float = 0.3
    by_order: bool = False
    group: str | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.test_size < 1:
            raise UserError(f"the test size is a share of the rows, from 0 to below 1, not {self.test_size}")
