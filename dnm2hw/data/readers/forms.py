"""Opening tables in whichever form they come. The content tells the form, so pipes and odd names work too."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike

import numpy as np
import pandas as pd
import pyarrow as pa

from dnm2hw.data.cells import Notation, cells_of
from dnm2hw.data.frames import header_of
from dnm2hw.data.options import Files, Layout
from dnm2hw.data.readers import arff, arrow, delimited, edge_impulse, json_lines, libsvm, matlab, npy, ucr, workbook
from dnm2hw.data.readers.files import naming, stored, unzipped
from dnm2hw.data.readers.reader import Content
from dnm2hw.data.schema import Schema
from dnm2hw.data.source import Columns, Source
from dnm2hw.errors import UserError
from dnm2hw.files import Fingerprint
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


class Sources(list[Source]):
    """A source for each file. `fingerprints` gives one for each file or folder that was named, while they are open."""

    def __init__(self, sources: list[Source], fingerprints: Callable[[], tuple[Fingerprint, ...]]) -> None:
        super().__init__(sources)
        self.fingerprints = fingerprints


@contextmanager
def open_sources(files: Files | pd.DataFrame, layout: Layout, expected: Schema | None = None) -> Iterator[Sources]:
    """A source for each file. `expected` is given for new rows, and helps to find the header."""
    if isinstance(files, pd.DataFrame):
        columns = [cells_of(column) for _, column in files.items()]
        frame = Columns.of("data frame", header_of(files), columns, Notation(layout.decimal, tuple(layout.missing)))
        yield Sources([frame], lambda: (fingerprint_of(frame),))
        return
    with ExitStack() as stack:
        contents = []
        named = [stored(file, stack) for file in ([files] if isinstance(files, str | PathLike) else files)]
        for content in [content for file in named for content in file.contents(layout, expected)]:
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
        yield Sources(sources, lambda: tuple(file.fingerprint() for file in named))
    for source in sources:
        source.report()


def fingerprint_of(source: Source) -> Fingerprint:
    """Data in memory has no bytes of its own, so this is of its names and its cells."""
    digest = hashlib.sha256(repr(source.names).encode())
    for block in source.blocks():
        for cells in block:
            if not pa.types.is_nested(getattr(cells.type, "storage_type", cells.type)):  # lists can only be ignored
                digest.update(pd.util.hash_array(cells.to_numpy(zero_copy_only=False)).data)
    if source.windows:
        digest.update(np.ascontiguousarray(source.windows.samples).data)
    return Fingerprint(f"a {source.form}", digest.hexdigest())


def _read(content: Content) -> Source:
    with naming(content.name):
        for reader in READERS:
            if reader.recognises(content):
                source = reader.read(content)
                source.file = content.name
                return source
        forms = "; ".join(reader.name for reader in reversed(READERS))
        raise UserError(f"this is not a form that we read. Those are: {forms}; each also in gzip, xz, bz2 or zip")
