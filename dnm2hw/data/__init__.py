"""Users' tables: reading them, the kinds of their columns, and splitting them."""

from dnm2hw.data.options import Files, Layout, Reading, Splitting
from dnm2hw.data.read import read_split, read_table, table_from
from dnm2hw.data.rows import Rows, read_rows, read_test, stream_rows
from dnm2hw.data.schema import Schema
from dnm2hw.data.split import split
from dnm2hw.data.table import Table
from dnm2hw.data.windows import Windows

__all__ = [
    "Files",
    "Layout",
    "Reading",
    "Rows",
    "Schema",
    "Splitting",
    "Table",
    "Windows",
    "read_rows",
    "read_split",
    "read_table",
    "read_test",
    "split",
    "stream_rows",
    "table_from",
]
