"""Whether a table sets off its decimals with a point or a comma."""

import re
from collections import Counter
from collections.abc import Sequence

from dnm2hw.data.infer.glance import EITHER_MARK, Row, is_number
from dnm2hw.data.infer.spelling import without_unit
from dnm2hw.errors import UserError


def decimal_mark(body: Sequence[Row], separator: str) -> str | None:
    """The mark that some number shows beyond doubt: 1,5 does, and 1,500 does not."""
    marked = {without_unit(cell) for row in body for cell in row if "," in cell or "." in cell}
    if not any("," in cell for cell in marked) and separator != ";":
        return None
    readings = Counter(tuple(notation.number(cell) is not None for notation in EITHER_MARK) for cell in marked)
    if readings[True, False] or readings[False, True]:
        return "." if readings[True, False] >= readings[False, True] else ","
    doubtful = sorted(filter(is_number, marked))
    if not doubtful:
        return None
    marks = {mark for cell in doubtful for mark in re.findall("[.,]", cell)}
    # Semicolons go with decimal commas, unless the comma comes and goes as one for thousands does.
    mixed = any(not marked.isdisjoint(cells) and any(map(str.isdigit, cells)) for cells in zip(*body, strict=False))
    if separator == ";" and marks == {","} and not mixed:
        return ","
    raise UserError(f"in {doubtful[0]!r} the mark may set off decimals or thousands; give --decimal . or --decimal ,")
