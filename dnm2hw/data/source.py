"""A table as it comes out of a file of any form: names, and blocks of cells that have no kind yet."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa

from dnm2hw.data.cells import Notation, tidy
from dnm2hw.data.limits import check_size
from dnm2hw.data.options import Layout
from dnm2hw.data.windows import Windows
from dnm2hw.errors import UserError
from dnm2hw.progress import log
from dnm2hw.text import plain, unnamed

BLOCK_CELLS = 1 << 19
_PIECE_CELLS = 1 << 12

Block = Sequence[pa.Array]  # some rows, by column
Record = tuple[int, list[str]]  # a line's number and its cells
DAMAGED = ["\ufffd"]  # a reader gives this very list for a line that it cannot use


class Source(ABC):
    """It can be read more than once."""

    def __init__(
        self, form: str, header: Sequence[str] | None, width: int, notation: Notation, windows: Windows | None = None
    ) -> None:
        check_size(0, width, "the table")
        if not width and windows is None:
            raise UserError("the table is empty")
        self.form = form  # in words, for `inspect`
        self.file = ""  # its name, for messages
        self.header = header
        self.has_header = header is not None
        self.names = [name or unnamed(place) for place, name in enumerate(header or [""] * width)]
        self.notation = notation
        self.nominal: set[str] = set()  # columns that the file itself declares to hold categories
        self.index: set[str] = set()  # columns that the file itself declares to name its rows
        self.label: str | None = None  # the column that the file itself declares to be the label
        self.radix: dict[str, str] = {}  # by column, from a row of radixes or from the user
        self.captions: dict[str, str] = {}  # by column, what stands below its name, such as a unit
        self.units: dict[str, str] = {}  # by column, once they are inferred
        self.windows = windows  # one for each row, whose cells are then only its label and its group
        self.test: Source | None = None  # the file's own test rows
        self.is_text = False
        self.is_unlabelled = windows is not None and not set(self.names) - {"group"}  # its name may be the label
        self.passed_over: Sequence[Record] = ()  # titles, and rows of units or radixes
        self.dropped: set[int] = set()  # the numbers of the damaged lines, once they are read
        self.keeps_empty_rows = False
        self.is_signal = False  # then an empty row is a gap in time, unless no sample follows

    @abstractmethod
    def blocks(self) -> Iterator[Block]:
        """All rows from the first, some at a time."""

    @abstractmethod
    def count_rows(self) -> Iterator[int]:
        """About how many rows there are, growing as the file is skimmed."""

    def check_size(self) -> None:
        """Refuse a table that is past the limits, in far less time than reading it would take."""
        for rows in self.count_rows():
            check_size(rows, len(self.names), "the table")

    def notation_of(self, column: str) -> Notation:
        """How one column spells its numbers."""
        if column not in self.radix and column not in self.units:
            return self.notation
        return replace(self.notation, radix=self.radix.get(column, "dec"), unit=self.units.get(column, "{}"))

    def recordings(self) -> np.ndarray | None:
        """For the rows of several files, once they are read, the number of each row's file."""
        return None

    def report(self) -> None:
        """Warn of the lines that were dropped."""
        if self.dropped:
            log.warning(
                "Dropped %d damaged line(s) of %s, first line %d",
                len(self.dropped),
                plain(self.file),
                min(self.dropped),
            )

    def place(self, row: int) -> str:
        """How to find a row, given its index."""
        return f"row {row + 1}"


class Columns(Source):
    """Typed columns, as in Parquet, arrays or a data frame."""

    def __init__(
        self,
        form: str,
        header: Sequence[str] | None,
        schema: Sequence[pa.DataType],
        rows: int,
        blocks: Callable[[], Iterable[Block]],
        notation: Notation,
        windows: Windows | None = None,
    ) -> None:
        super().__init__(form, header, len(schema), notation, windows)
        self.nominal = {name for name, kind in zip(self.names, schema, strict=True) if pa.types.is_dictionary(kind)}
        self._rows, self._blocks = rows, blocks

    @classmethod
    def of(
        cls, form: str, header: Sequence[str] | None, columns: Block, notation: Notation, windows: Windows | None = None
    ) -> Columns:
        """For columns that are in memory already."""
        rows = len(columns[0]) if columns else len(windows or ())
        return cls(
            form, header, [cells.type for cells in columns], rows, lambda: [columns] if rows else [], notation, windows
        )

    def blocks(self) -> Iterator[Block]:
        return iter(self._blocks())

    def count_rows(self) -> Iterator[int]:
        yield self._rows


class Grid(Source):
    """Lines of text cells: as in a delimited file or a worksheet. `records` gives those below the header."""

    def __init__(
        self,
        form: str,
        header: Sequence[str] | None,
        width: int,
        records: Callable[[], Iterable[Record]],
        counts: Iterable[int],
        notation: Notation,
        layout: Layout,
    ) -> None:
        super().__init__(form, header, width, notation)
        self.is_text = True
        self._skips_bad_lines = layout.skip_bad_lines
        self._records = records
        self._counts = counts  # of the rows, growing as the file is skimmed

    def count_rows(self) -> Iterator[int]:
        return iter(self._counts)

    def place(self, row: int) -> str:
        line, _ = next(islice(self._rows(), row, None))
        return f"row {row + 1} (line {line})" if line else super().place(row)

    def blocks(self) -> Iterator[Block]:
        width, rows = len(self.names), self._rows()
        while True:
            # Python's strings are handed over a few at a time, while they are still in the processor's cache.
            flat: list[str] = []
            pieces = []
            for _, cells in islice(rows, max(256, BLOCK_CELLS // width)):
                flat += cells
                if len(flat) >= _PIECE_CELLS:
                    pieces.append(pa.array(flat, pa.string()))
                    flat.clear()
            by_row = pa.concat_arrays([*pieces, pa.array(flat, pa.string())])
            if not (height := len(by_row) // width):
                return
            by_column = by_row.take(np.arange(len(by_row)).reshape(height, width).T.ravel())
            yield [by_column.slice(column * height, height) for column in range(width)]

    def _rows(self) -> Iterator[Record]:
        """The records that are rows of the table, all of one width."""
        width = len(self.names)
        header = list(self.header or ())
        empty_lines: list[int] = []
        records, any_row = iter(self._records()), False
        for line, cells in records:
            if len(cells) != width or not cells[0].strip() or cells is DAMAGED:
                if not any(map(str.strip, cells)):
                    is_row = len(cells) >= min(width, 2)  # and no mere blank line
                    if not ((self.keeps_empty_rows or self.is_signal) and (is_row or width == 1)):
                        continue
                    if self.is_signal or not is_row:
                        empty_lines.append(line)  # a gap, unless no row follows
                        continue
                    cells = [""] * width
                elif len(cells) < width and cells[0].startswith(("#", "```", "\x1a")):
                    continue  # a comment, the end of a Markdown block, or DOS's end of file
                is_short = len(cells) < width or cells is DAMAGED
                if is_short or any(map(str.strip, cells[width:])):
                    may_be_cut = is_short and any_row  # as the last line is when a logger loses its power
                    if not self._skips_bad_lines and (
                        not may_be_cut or any("".join(rest).strip() for _, rest in records)
                    ):
                        raise _bad_line(line, cells, width)
                    self.dropped.add(line)
                    continue
                cells = cells[:width]
            if width > 1 and header and cells[-1] == header[-1] and [*map(tidy, cells)] == header:
                continue  # files that were joined, each with its header
            if empty_lines:
                yield from ((empty, [""] * width) for empty in empty_lines)
                empty_lines.clear()
            any_row = True
            yield line, cells


def _bad_line(line: int, cells: list[str], width: int) -> UserError:
    fault = "is damaged" if cells is DAMAGED else f"has {len(cells)} cell(s), but the table has {width} column(s)"
    return UserError(f"line {line} {fault}; mend the line, or give --skip-bad-lines, --separator or --skip-lines")
