"""How a file is understood, as plain values."""

from typing import Any

import numpy as np
import pandas as pd

from dnm2hw.data.assemble import tables_in
from dnm2hw.data.joined import join
from dnm2hw.data.options import Files, Reading
from dnm2hw.data.read import EVERY_ROW
from dnm2hw.data.readers.files import naming
from dnm2hw.data.readers.forms import open_sources
from dnm2hw.data.table import Table
from dnm2hw.data.windows import Windows

_EXAMPLES = 8


def survey(files: Files | pd.DataFrame, reading: Reading) -> dict[str, Any]:
    """What `inspect --json` prints."""
    with open_sources(files, reading.layout) as sources:
        source = join(sources, label_given=bool(reading.label))
        with naming(source.file):
            table, _ = tables_in(source, reading, EVERY_ROW, 0, inspecting=True)
    columns = _channels(table.windows) if table.windows else []
    for name in source.names:
        if name in table.features:
            columns.append({"name": name, **_describe(table.features[name]), **_spelling(name, table)})
        elif name not in table.left_out:
            columns.append({"name": name, "kind": "label"})
        else:
            columns.append({"name": name, "kind": "left out", "reason": table.left_out[name]})
    return {
        "form": source.form,
        "header": source.has_header,
        "decimal": source.notation.decimal or ".",
        "rows": table.rows_read,
        "files": len(sources),
        "passed_over": [
            {"file": part.file, "line": line, "text": ", ".join(filter(None, cells))}
            for part in sources
            for line, cells in part.passed_over
        ],
        "dropped_lines": sum(len(part.dropped) for part in sources),
        "test_rows": max(source.test.count_rows()) if source.test else 0,
        "window": table.windows.length if table.windows else None,
        "unlabelled_rows": table.rows_read - len(table),
        "label": table.label,
        "classes": list(table.classes),
        "class_rows": np.bincount(table.labels, minlength=len(table.classes)).tolist(),
        "features": list(table.windows.channels if table.windows else table.features),
        "columns": columns,
    }


def _channels(windows: Windows) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            **_describe(pd.Series(windows.samples[:, place].ravel())),
            "kind": "channel",
            "format": windows.formats.get(name),
        }
        for place, name in enumerate(windows.channels)
    ]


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
