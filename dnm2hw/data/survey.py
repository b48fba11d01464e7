"""How a file is understood, as plain values."""

from typing import Any

import numpy as np
import pandas as pd

from dnm2hw.data.assemble import tables_in
from dnm2hw.data.options import Files, Reading
from dnm2hw.data.read import EVERY_ROW, labelled_source
from dnm2hw.data.readers.files import naming
from dnm2hw.data.readers.forms import open_sources
from dnm2hw.data.table import Table

_EXAMPLES = 8


def survey(files: Files | pd.DataFrame, reading: Reading) -> dict[str, Any]:
    """What `inspect --json` prints."""
    with open_sources(files, reading.layout) as sources:
        source, reading = labelled_source(sources, reading, has_test=False)
        with naming(source.file):
            table, _ = tables_in(source, reading, EVERY_ROW, 0, inspecting=True)
    rows = table.rows_read
    if table.windows and table.windows.starts is not None:  # those that the hardware would take, which do not overlap
        table = table.take(np.flatnonzero(table.windows.starts % table.windows.length == 0))
        rows = len(table)
    names = [*source.windows.channels, *source.names] if source.windows else source.names
    return {
        "form": source.form,
        "header": source.has_header,
        "decimal": source.notation.decimal or ".",
        "rows": rows,
        "files": len(sources),
        "passed_over": [
            {"file": part.file, "line": line, "text": ", ".join(filter(None, cells))}
            for part in sources
            for line, cells in part.passed_over
        ],
        "dropped_lines": sum(len(part.dropped) for part in sources),
        "test_rows": max(source.test.count_rows()) if source.test else 0,
        "window": table.windows.length if table.windows else None,
        "unlabelled_rows": rows - len(table),
        "label": table.label,
        "classes": list(table.classes),
        "class_rows": np.bincount(table.labels, minlength=len(table.classes)).tolist() if table.classes else [],
        "features": list(table.windows.channels if table.windows else table.features),
        "columns": [{"name": name, **_column(name, table), **_spelling(name, table)} for name in names],
    }


def _column(name: str, table: Table) -> dict[str, Any]:
    if (windows := table.windows) and name in windows.channels:
        samples = pd.Series(windows.samples[:, windows.channels.index(name)].ravel())
        return _describe(samples) | {"kind": "channel", "format": windows.formats.get(name)}
    if name in table.features:
        return _describe(table.features[name])
    if name in table.left_out:
        return {"kind": "left out", "reason": table.left_out[name]}
    return {"kind": "label"} if table.classes else _describe(pd.Series(table.labels)) | {"kind": "target"}


def _spelling(name: str, table: Table) -> dict[str, str]:
    return {
        key: spellings[name] for key, spellings in (("radix", table.radix), ("unit", table.units)) if name in spellings
    }


def _describe(cells: pd.Series) -> dict[str, Any]:
    counts = {"missing": int(cells.isna().sum()), "distinct": int(cells.nunique())}
    if cells.dtype == "category":
        return {"kind": "category", **counts, "examples": list(cells.cat.categories[:_EXAMPLES])}
    finite = cells[np.isfinite(cells)]
    return {"kind": "number", **counts, "range": [float(finite.min()), float(finite.max())] if len(finite) else []}
