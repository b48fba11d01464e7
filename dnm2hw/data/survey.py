"""How a file is understood, as plain values."""

from typing import Any

import numpy as np
import pandas as pd

from dnm2hw.data.assemble import tables_in
from dnm2hw.data.options import File, Reading
from dnm2hw.data.read import EVERY_ROW
from dnm2hw.data.readers.forms import open_source

_EXAMPLES = 8


def survey(file: File, reading: Reading) -> dict[str, Any]:
    """What `inspect --json` prints."""
    with open_source(file, reading.layout) as source:
        table, _ = tables_in(source, reading, EVERY_ROW, 0)
    columns = []
    for name in source.names:
        if name in table.features:
            columns.append({"name": name, **_describe(table.features[name])})
        elif name not in table.left_out:
            columns.append({"name": name, "kind": "label"})
        else:
            columns.append({"name": name, "kind": "left out", "reason": table.left_out[name]})
    return {
        "form": source.form,
        "header": source.header is not None,
        "decimal": source.notation.decimal or ".",
        "rows": table.rows_read,
        "unlabelled_rows": table.rows_read - len(table),
        "label": table.label,
        "classes": list(table.classes),
        "class_rows": np.bincount(table.labels, minlength=len(table.classes)).tolist(),
        "features": list(table.features),
        "columns": columns,
    }


def _describe(cells: pd.Series) -> dict[str, Any]:
    counts = {"missing": int(cells.isna().sum()), "distinct": int(cells.nunique())}
    if cells.dtype == "category":
        return {"kind": "category", **counts, "examples": list(cells.cat.categories[:_EXAMPLES])}
    finite = cells[np.isfinite(cells)]
    return {"kind": "number", **counts, "range": [float(finite.min()), float(finite.max())] if len(finite) else []}
