"""A table as it comes out of a file of any form: names, and blocks of cells that have no kind yet."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
import pyarrow as pa

from dnm2hw.data.cells import Notation, tidy
from dnm2hw.data.limits import check_size
from dnm2hw.errors import UserError
from dnm2hw.text import unnamed

BLOCK_CELLS = 1 << 19

Block = Sequence[pa.Array]  # some rows, by column
Record = tuple[int, list[str]]  # a line's number and its cells


class Source(ABC):
    """It can be read more than once."""

    def __init__(self, form: str, header: Sequence[str] | None, width: int, notation: Notation) -> None:
        check_size(0, width, "the table")
        if not width:
            raise UserError("the table is empty")
        self.form = form  # in words, for `inspect`
        self.header = header
        self.names = [name or unnamed(place) for place, name in enumerate(header or [""] * width)]
        self.notation = notation
        self.nominal: set[str] = set()  # columns that the file itself declares to hold categories
        self.index: set[str] = set()  # columns that the file itself declares to name its rows
        self.keeps_empty_rows = False

    @abstractmethod
    def blocks(self) -> Iterator[Block]:
        """All rows from the first, some at a time."""

    @abstractmethod
    def check_size(self) -> None:
        """Refuse a table that is past the limits, in far less time than reading it would take."""

    def place(self, row: int) -> str:
        """How to find a row, given its index."""
        return f"row {row + 1}"


class Columns(Source):
    """Typed columns: Parquet, npz or a data frame."""

    def __init__(
        self,
        form: str,
        header: Sequence[str] | None,
        schema: Sequence[pa.DataType],
        rows: int,
        blocks: Callable[[], Iterable[Block]],
        notation: Notation,
    ) -> None:
        super().__init__(form, header, len(schema), notation)
        self.nominal = {name for name, kind in zip(self.names, schema, strict=True) if pa.types.is_dictionary(kind)}
        self._rows, self._blocks = rows, blocks

    @classmethod
    def of(cls, form: str, header: Sequence[str] | None, columns: Block, notation: Notation) -> "Columns":
        """For columns that are in memory already."""
        rows = len(columns[0]) if columns else 0
        return cls(form, header, [cells.type for cells in columns], rows, lambda: [columns] if rows else [], notation)

    def blocks(self) -> Iterator[Block]:
        return iter(self._blocks())

    def check_size(self) -> None:
        check_size(self._rows, len(self.names), "the table")


class Grid(Source):
    """Lines of text cells: a delimited file, a worksheet or ARFF. `records` gives those below the header."""

    def __init__(
        self,
        form: str,
        header: Sequence[str] | None,
        width: int,
        records: Callable[[], Iterable[Record]],
        counts: Iterable[int],
        notation: Notation,
    ) -> None:
        super().__init__(form, header, width, notation)
        self._records = records
        self._counts = counts  # of the rows, growing as the file is skimmed

    def check_size(self) -> None:
        for rows in self._counts:
            check_size(rows, len(self.names), "the table")

    def place(self, row: int) -> str:
        line, _ = next(islice(self._rows(), row, None))
        return f"row {row + 1} (line {line})" if line else super().place(row)

    def blocks(self) -> Iterator[Block]:
        width, rows = len(self.names), self._rows()
        while True:
            flat: list[str] = []
            for _, cells in islice(rows, max(256, BLOCK_CELLS // width)):
                flat += cells
            if not flat:
                return
            height = len(flat) // width
            by_column = pa.array(flat, pa.string()).take(np.arange(len(flat)).reshape(height, width).T.ravel())
            yield [by_column.slice(column * height, height) for column in range(width)]

    def _rows(self) -> Iterator[Record]:
        """The records that are rows of the table, all of one width."""
        width = len(self.names)
        header = list(self.header or ())
        empty_lines: list[int] = []
        for line, cells in self._records():
            if len(cells) != width or not cells[0].strip():
                if not any(map(str.strip, cells)):
                    if self.keeps_empty_rows and width == 1 and not cells:
                        empty_lines.append(line)  # in a table of one column it is a gap, unless no row follows
                    if not (self.keeps_empty_rows and len(cells) >= min(width, 2)):
                        continue
                    cells = [""] * width
                elif len(cells) < width and cells[0].startswith(("#", "```", "\x1a")):
                    continue  # a comment, the end of a Markdown block, or DOS's end of file
                if len(cells) < width or any(map(str.strip, cells[width:])):
                    raise UserError(
                        f"line {line} has {len(cells)} cell(s), but the table has {width} column(s); "
                        "mend the line, or give --separator or --skip-lines"
                    )
                cells = cells[:width]
            if width > 1 and header and cells[-1] == header[-1] and [*map(tidy, cells)] == header:
                continue  # files that were joined, each with its header
            if empty_lines:
                yield from ((empty, [""]) for empty in empty_lines)
                empty_lines.clear()
            yield line, cells
