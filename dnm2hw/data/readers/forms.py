"""Opening tables in whichever form they come. The content tells the form, so pipes and odd names work too."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike

import pandas as pd

from dnm2hw.data.cells import Notation, cells_of
from dnm2hw.data.frames import header_of
from dnm2hw.data.options import Files, Layout
from dnm2hw.data.readers import arff, arrow, delimited, edge_impulse, json_lines, libsvm, matlab, npy, ucr, workbook
from dnm2hw.data.readers.files import contents_of, naming, unzipped
from dnm2hw.data.readers.reader import Content
from dnm2hw.data.schema import Schema
from dnm2hw.data.source import Columns, Source
from dnm2hw.errors import UserError
from dnm2hw.progress import log

# They are asked in this order: those that know their form by its first bytes, then the forms of text.
READERS = (
    arrow.PARQUET,
    arrow.FEATHER,
    workbook.READER,
    npy.NPY,
    npy.NPZ,
    matlab.READER,
    ucr.READER,
    arff.READER,
    edge_impulse.READER,
    json_lines.READER,
    libsvm.READER,
    delimited.READER,
)


@contextmanager
def open_sources(files: Files | pd.DataFrame, layout: Layout, expected: Schema | None = None) -> Iterator[list[Source]]:
    """A source for each file. `expected` is given for new rows, and helps to find the header."""
    if isinstance(files, pd.DataFrame):
        columns = [cells_of(column) for _, column in files.items()]
        yield [Columns.of("data frame", header_of(files), columns, Notation(layout.decimal, tuple(layout.missing)))]
        return
    with ExitStack() as stack:
        contents = []
        for content in contents_of([files] if isinstance(files, str | PathLike) else files, layout, expected, stack):
            with naming(content.name):
                is_archive = content.members and not any(reader.recognises(content) for reader in READERS)
                contents += unzipped(content, stack) if is_archive else [content]
        if not contents:
            raise UserError("no file of data is given")
        pair = npy.read_pair(contents)
        sources: list[Source] = [pair] if pair else [*map(_read, contents)]
        if any(content.has_doubtful_encoding for content in contents):
            log.warning("Reading the text as Windows-1252; if letters come out wrong, give --encoding")
        if passed_over := sum(len(source.passed_over) for source in sources):
            log.info("Passing over %d line(s) of text above the rows", passed_over)
        yield sources
    for source in sources:
        source.report()


def _read(content: Content) -> Source:
    with naming(content.name):
        for reader in READERS:
            if reader.recognises(content):
                source = reader.read(content)
                source.file = content.name
                return source
        forms = "; ".join(reader.name for reader in reversed(READERS))
        raise UserError(f"this is not a form that we read. Those are: {forms}; each also in gzip, xz, bz2 or zip")
