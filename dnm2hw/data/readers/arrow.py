"""Parquet and Feather, with what pandas notes in them."""

from collections.abc import Callable, Iterator

import pyarrow as pa

from dnm2hw.data.cells import tidy, without_views
from dnm2hw.data.readers.reader import Content, Reader, damage
from dnm2hw.data.source import BLOCK_CELLS, Block, Columns


def _read_parquet(content: Content) -> Columns:
    from pyarrow.parquet import ParquetFile

    def batches() -> Iterator[pa.RecordBatch]:
        with content.open() as stream, ParquetFile(stream) as file:
            yield from file.iter_batches(max(256, BLOCK_CELLS // len(schema)))

    with damage("Parquet file"), content.open() as stream, ParquetFile(stream) as file:
        schema = file.schema_arrow
        return _columns("Parquet", schema, file.metadata.num_rows, batches, content)


def _read_feather(content: Content) -> Columns:
    from pyarrow.dataset import IpcFileFormat

    def batches() -> Iterator[pa.RecordBatch]:
        with content.open() as stream:
            file = pa.ipc.open_file(stream, options=pa.ipc.IpcReadOptions(use_threads=False))
            yield from map(file.get_batch, range(file.num_record_batches))

    with damage("Feather file"), content.open() as stream:
        rows = IpcFileFormat().make_fragment(stream).count_rows(use_threads=False)  # this unpacks none
        return _columns("Feather", pa.ipc.open_file(stream).schema, rows, batches, content)


def _columns(
    form: str, schema: pa.Schema, rows: int, batches: Callable[[], Iterator[pa.RecordBatch]], content: Content
) -> Columns:
    written = schema.pandas_metadata or {}
    index = {name for name in written.get("index_columns", ()) if isinstance(name, str)}  # a range has no column
    nominal = {
        column.get("field_name") for column in written.get("columns", ()) if column["pandas_type"] == "categorical"
    }
    places = [place for place, name in enumerate(schema.names) if not name.startswith("__index_level_")]
    places.sort(key=lambda place: schema.field(place).name not in index)  # pandas stores it last, and shows it first
    names = [schema.field(place).name for place in places]

    def blocks() -> Iterator[Block]:
        with damage(f"{form} file"):
            for batch in filter(len, batches()):
                yield [without_views(batch.column(place)) for place in places]

    types = [schema.field(place).type for place in places]
    source = Columns(form, [*map(tidy, names)], types, rows, blocks, content.notation)
    source.nominal |= {tidy(name) for name in names if name in nominal}
    source.index = {tidy(name) for name in names if name in index}
    return source


PARQUET = Reader("Parquet", lambda content: content.head.startswith(b"PAR1"), _read_parquet)
FEATHER = Reader("Feather", lambda content: content.head.startswith(b"ARROW1"), _read_feather)
