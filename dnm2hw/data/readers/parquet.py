"""Parquet, with what pandas notes in it."""

from collections.abc import Iterator

from dnm2hw.data.cells import tidy, without_views
from dnm2hw.data.readers.reader import Content, Reader, damage
from dnm2hw.data.readers.source import BLOCK_CELLS, Block, Columns


def _read(content: Content) -> Columns:
    from pyarrow.parquet import ParquetFile

    with damage("Parquet file"), content.open() as stream, ParquetFile(stream) as file:
        schema, rows = file.schema_arrow, file.metadata.num_rows
        written = schema.pandas_metadata or {}
        index = {name for name in written.get("index_columns", ()) if isinstance(name, str)}  # a range has no column
        nominal = {
            column.get("field_name") for column in written.get("columns", ()) if column["pandas_type"] == "categorical"
        }
    fields = [field for field in schema if not field.name.startswith("__index_level_")]
    fields.sort(key=lambda field: field.name not in index)  # pandas stores the index last, and shows it first
    names = [field.name for field in fields]

    def blocks() -> Iterator[Block]:
        with damage("Parquet file"), content.open() as stream, ParquetFile(stream) as file:
            for batch in file.iter_batches(max(256, BLOCK_CELLS // len(names)), columns=names):
                yield [without_views(cells) for cells in batch.columns]

    source = Columns("Parquet", [*map(tidy, names)], [field.type for field in fields], rows, blocks, content.notation)
    source.nominal |= {tidy(name) for name in names if name in nominal}
    source.index = {tidy(name) for name in names if name in index}
    return source


READER = Reader("Parquet", lambda content: content.head.startswith(b"PAR1"), _read)
