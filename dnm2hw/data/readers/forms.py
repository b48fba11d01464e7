"""Opening a table in whichever form it comes. The content tells the form, so pipes and odd names work too."""

import gzip
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, cast

import pandas as pd

from dnm2hw.data.cells import Notation, cells_of
from dnm2hw.data.frames import header_of
from dnm2hw.data.options import File, Layout
from dnm2hw.data.readers import arff, delimited, npz, parquet, workbook
from dnm2hw.data.readers.reader import Content
from dnm2hw.data.readers.source import Columns, Source
from dnm2hw.data.schema import Schema
from dnm2hw.errors import UserError

READERS = (parquet.READER, workbook.READER, npz.READER, arff.READER, delimited.READER)  # tried in this order


@contextmanager
def open_source(file: File | pd.DataFrame, layout: Layout, expected: Schema | None = None) -> Iterator[Source]:
    """Errors raised inside the block get the file's name. `expected` helps to find the header."""
    if isinstance(file, pd.DataFrame):
        columns = [cells_of(column) for _, column in file.items()]
        yield Columns.of("data frame", header_of(file), columns, Notation(layout.decimal, tuple(layout.missing)))
        return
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
    content = Content(lambda: path.open("rb"), layout, expected)
    if content.head.startswith(b"\x1f\x8b"):
        content = replace(content, open=lambda: cast(IO[bytes], gzip.open(path)))  # noqa: SIM115
    for reader in READERS:
        if reader.recognises(content):
            return reader.read(content)
    raise UserError("this is a ZIP archive; unpack the table first")
