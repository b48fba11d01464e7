"""Opening a table in whichever form it comes. The content tells the form, so pipes and odd names work too."""

import gzip
import re
import shutil
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, cast

import numpy as np
import pandas as pd

from dnm2hw.data.cells import Notation, cells_of, find, tidy, without_views
from dnm2hw.data.conform import Schema, listed
from dnm2hw.data.infer.header import find_start
from dnm2hw.data.infer.one_hot import as_one_column
from dnm2hw.data.options import File, Layout
from dnm2hw.data.readers.delimited import SAMPLE_LINES, Opener, encoding_of, line_counts, lines_of, open_delimited
from dnm2hw.data.readers.source import BLOCK_CELLS, Block, Columns, Grid, Record, Source
from dnm2hw.errors import UserError
from dnm2hw.progress import log


@contextmanager
def open_source(file: File, layout: Layout, expected: Schema | None = None) -> Iterator[Source]:
    """Errors raised inside the block get the file's name. `expected` helps to find the header."""
    name = "standard input" if str(file) == "-" else str(file)
    try:
        with ExitStack() as stack:
            path = Path(file)
            if str(file) == "-" or not path.is_file():  # a pipe can be read only once, so it is copied
                stream = sys.stdin.buffer if str(file) == "-" else stack.enter_context(path.open("rb"))
                path = Path(stack.enter_context(TemporaryDirectory(prefix="dnm2hw-")), "table")
                with path.open("wb") as copy:  # closed before it is read, as Windows demands
                    shutil.copyfileobj(stream, copy)
            yield _open(path, layout, expected)
    except UserError as error:
        raise UserError(f"{name}: {error}") from error
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise UserError(f"{name} is damaged: {error}") from error


def _open(path: Path, layout: Layout, expected: Schema | None) -> Source:
    with path.open("rb") as file:
        magic = file.read(6)
    notation = Notation(layout.decimal, tuple(layout.missing))
    if magic.startswith(b"PAR1"):
        return _parquet(path, notation)
    if magic.startswith(b"\xd0\xcf\x11\xe0"):
        return _workbook(path, layout, expected)
    if magic.startswith(b"PK\x03\x04"):
        with _damage("archive"), zipfile.ZipFile(path) as archive:
            members = archive.namelist()
        if all(member.endswith(".npy") for member in members):
            return _npz(path, notation)
        if {"[Content_Types].xml", "content.xml"}.isdisjoint(members):
            raise UserError("this is a ZIP archive; unpack the table first")
        return _workbook(path, layout, expected)

    def opener() -> IO[bytes]:
        return cast(IO[bytes], gzip.open(path)) if magic.startswith(b"\x1f\x8b") else path.open("rb")  # noqa: SIM115

    with opener() as text:
        is_arff = re.search(rb"(?im)^(\xef\xbb\xbf)?[ \t]*@relation\s", text.read(1 << 16))
    return _arff(opener, encoding_of(opener, layout), notation) if is_arff else open_delimited(opener, layout, expected)


@contextmanager
def _damage(form: str) -> Iterator[None]:
    """Each library has its own exceptions for a file that it cannot read, and few list them all."""
    try:
        yield
    except (UserError, MemoryError):
        raise
    except Exception as error:
        raise UserError(f"this {form} cannot be read: {ascii(error)[:200]}") from error


def _workbook(path: Path, layout: Layout, expected: Schema | None) -> Grid:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with _damage("workbook"), path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        names = book.sheet_names
        if layout.sheet is not None:
            [place] = find([layout.sheet], names)
            if place < 0:
                raise UserError(f"there is no sheet {layout.sheet!r}; the sheets are {listed(names)}")
            names = [names[place]]
        else:
            names = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        hidden = [name for name in book.sheet_names if name not in names and layout.sheet is None]
        sheets = [sheet for name in names if (sheet := book.get_sheet_by_name(name, load_merged_cells=False)).start]
    if not sheets:
        raise UserError(
            f"only hidden sheets are left, {listed(hidden)}; give --sheet" if hidden else "the table is empty"
        )
    sheet = max(sheets, key=lambda each: each.height * each.width)
    if len(sheets) > 1:
        log.warning("The workbook has several sheets. Reading the largest, %r; --sheet picks another", sheet.name)

    def records(skipped: int, decimal: str | None = None) -> Iterator[Record]:
        """Numbers are spelled with the mark that the sheet's text uses."""
        for line, cells in islice(enumerate(sheet.iter_rows(), 1), skipped, None):
            yield (
                line,
                [tidy(cell).replace(".", decimal or ".") if type(cell) is float else tidy(cell) for cell in cells],
            )

    start = find_start(list(islice(records(layout.skip_lines or 0), SAMPLE_LINES)), layout, expected)
    notation = Notation(start.decimal, tuple(layout.missing))
    form = f"sheet {sheet.name!r} of a workbook"
    return Grid(form, start.header, start.width, lambda: records(start.line, start.decimal), [sheet.height], notation)


def _arff(opener: Opener, encoding: str, notation: Notation) -> Grid:
    import arff

    def decode() -> dict:
        # All but categories are declared as text, since the library knows no dates and rounds integers.
        retype = re.compile(r"(?i)^(\s*@attribute\s+(?:'[^']*'|\"[^\"]*\"|\S+)\s+)(date|numeric|real|integer)\b.*")
        return arff.load(
            (retype.sub(r"\1string", line) for line in lines_of(opener, encoding)), return_type=arff.DENSE_GEN
        )

    def records() -> Iterator[Record]:
        with _damage("ARFF file"):
            for cells in decode()["data"]:
                yield 0, [tidy(cell) or "?" for cell in cells]

    with _damage("ARFF file"):
        attributes = decode()["attributes"]
    header = [tidy(name) for name, _ in attributes]
    grid = Grid("ARFF", header, len(header), records, line_counts(opener, len(header)), notation)
    grid.nominal = {name for name, (_, kind) in zip(header, attributes, strict=True) if isinstance(kind, list)}
    return grid


def _parquet(path: Path, notation: Notation) -> Columns:
    from pyarrow.parquet import ParquetFile

    with _damage("Parquet file"), ParquetFile(path) as file:
        schema, rows = file.schema_arrow, file.metadata.num_rows
        written = schema.pandas_metadata or {}
        index = {name for name in written.get("index_columns", ()) if isinstance(name, str)}  # a range has no column
        nominal = {
            each.get("field_name") for each in written.get("columns", ()) if each["pandas_type"] == "categorical"
        }
    fields = [field for field in schema if not field.name.startswith("__index_level_")]
    fields.sort(key=lambda field: field.name not in index)  # pandas stores the index last, and shows it first
    names = [field.name for field in fields]

    def blocks() -> Iterator[Block]:
        with _damage("Parquet file"), ParquetFile(path) as file:
            for batch in file.iter_batches(max(256, BLOCK_CELLS // len(names)), columns=names):
                yield [without_views(cells) for cells in batch.columns]

    source = Columns("Parquet", [*map(tidy, names)], [field.type for field in fields], rows, blocks, notation)
    source.nominal |= {tidy(name) for name in names if name in nominal}
    source.index = {tidy(name) for name in names if name in index}
    return source


def _npz(path: Path, notation: Notation) -> Columns:
    """A vector is a column under its own name. A matrix gives columns by position. They come first, and `y` last."""
    with _damage("npz file"), path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        arrays = dict(archive)
    [given] = [arrays.pop(key) for key in ("feature_names", "columns") if key in arrays][:1] or [None]
    if len({array.shape[:1] for array in arrays.values()}) != 1 or not all(array.ndim for array in arrays.values()):
        shapes = listed([f"{key} {array.shape}" for key, array in arrays.items()])
        raise UserError(f"its arrays must have one row for each sample, as X and y do, but they are {shapes}")
    columns: list[tuple[str, np.ndarray]] = []
    for key, array in sorted(arrays.items(), key=lambda each: (each[0].casefold() == "y", each[1].ndim == 1)):
        if array.dtype.names:
            columns += [(name, array[name]) for name in array.dtype.names]
        elif array.ndim == 1 or key.casefold() == "y" and array.size == len(array):
            columns.append((key, array.ravel()))
        elif key.casefold() == "y":
            columns.append((key, np.asarray(as_one_column(array.reshape(len(array), np.prod(array.shape[1:]))))))
        else:
            matrix = array.reshape(len(array), np.prod(array.shape[1:]))
            names = given if given is not None and given.shape == matrix.shape[1:] else [""] * matrix.shape[1]
            columns += zip(names, matrix.T, strict=True)
    header = [tidy(name) for name, _ in columns]
    with _damage("npz file"):
        cells = [cells_of(pd.Series(column)) for _, column in columns]
    return Columns.of("npz", header if any(header) else None, cells, notation)
