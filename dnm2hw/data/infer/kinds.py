"""What kind each column has: numbers or categories."""

import re
from collections.abc import Callable, Collection, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import union_categoricals

from dnm2hw.data.cells import EXACT_INTEGERS, Notation, tidy
from dnm2hw.data.infer.spelling import bare_radix, shared_unit
from dnm2hw.data.limits import check_limit
from dnm2hw.data.source import Source
from dnm2hw.errors import UserError
from dnm2hw.progress import log
from dnm2hw.text import brief

FEW = 16  # distinct values; so many can be levels, such as 2, 3, 4 and "more"
_GLANCE = 1000  # rows, which rule most columns out

_QUANTITY = re.compile(r"[(<>~]? ?[+-]?[\d.,]+ ?[^\d]{0,8}")


def gather(source: Source, names: Sequence[str], texts: Collection[str]) -> dict[str, pd.Series]:
    """Each column as numbers if it holds nothing else, else as categories. Those in `texts` are never numbers."""
    places = {name: place for place, name in enumerate(source.names)}
    numeric = {name: bytearray() for name in names if name not in texts}  # these grow in place
    textual: dict[str, list[pd.Categorical]] = {name: [] for name in names if name in texts}
    notations = {name: source.notation_of(name) for name in numeric}
    late, rows = [], 0
    for block in source.blocks():
        for name in list(numeric):
            cells = block[places[name]]
            numbers, words = notations[name].numbers(cells)
            vast = np.flatnonzero(np.abs(numbers) >= EXACT_INTEGERS)
            is_exact = not len(vast) or not any(
                _inexact(cell, notations[name]) for cell in cells.take(vast).to_pylist()
            )
            if not len(words) and is_exact and (rows or name in source.radix or not _may_be_words(cells, source)):
                numeric[name] += numbers.tobytes()
            elif numeric.pop(name):  # the spelling of the cells above is gone, so this column is read again
                late.append(name)
            else:
                textual[name] = []
        for name, parts in textual.items():
            parts.append(source.notation.texts(block[places[name]]))
        rows += len(block[0])
    if not rows:
        raise UserError("the table has no rows")
    columns = gather(source, late, late) if late else {}
    columns |= {name: pd.Series(np.frombuffer(numbers), copy=False) for name, numbers in numeric.items()}
    columns |= {name: pd.Series(union_categoricals(parts)) for name, parts in textual.items()}
    return {name: columns[name] for name in names}


def _may_be_words(cells: pa.Array, source: Source) -> bool:
    """Words such as 0110 and 1e9 pass for decimals, so their spelling has to be kept until they are judged."""
    if cells.type not in (pa.string(), pa.large_string()):
        return False
    has_word = pc.any(pc.match_substring_regex(cells[:_GLANCE], r"^\s*([01]{4,}|\d+[eE]\d+)\s*$")).as_py()
    return has_word and bare_radix(source.notation.texts(cells).categories) is not None


def read_spelled_numbers(
    columns: dict[str, pd.Series], declared: Collection[str], training: np.ndarray, source: Source
) -> dict[str, str]:
    """Turns into numbers the columns with a unit, and gives the radix of those that hold bare hex or binary."""
    bare = {}
    for name, cells in columns.items():
        if cells.dtype != "category" or name in declared:
            continue
        texts = cells[training].cat.remove_unused_categories().cat.categories
        if name not in source.radix and (radix := bare_radix(texts)):
            bare[name] = radix
            continue
        if unit := shared_unit(texts, source.notation):
            source.units[name] = unit
        columns[name] = numbers_if_possible(cells, source.notation_of(name))
    return bare


def _inexact(cell: object, notation: Notation) -> bool:
    text = tidy(cell)
    if notation.radix != "dec":
        return (notation.number(text) or 0) >= EXACT_INTEGERS
    return bool(re.fullmatch(r"[+-]?\d{16,300}", text)) and float(text) != int(text)


def mostly(test: Callable[[str], object], texts: Sequence[str]) -> bool:
    """Whether more than half of `texts` pass."""
    return 2 * sum(bool(test(text)) for text in texts) > len(texts)


def are_amounts(texts: Sequence[str], notation: Notation) -> bool:
    """Numbers, perhaps with a unit or a bracket."""
    return mostly(lambda text: notation.number(text) is not None or _QUANTITY.fullmatch(text), texts)


def numbers_if_possible(cells: pd.Series, notation: Notation) -> pd.Series:
    """For some rows of a column, whose words may all have been in the others, such as a row of units."""
    if cells.dtype != "category":
        return cells
    cells = cells.cat.remove_unused_categories()
    if any(notation.number(text) is None or _inexact(text, notation) for text in cells.cat.categories):
        return cells
    return pd.Series(np.array([*map(notation.number, cells.cat.categories), np.nan])[cells.cat.codes], cells.index)


def settle(name: str, cells: pd.Series, training: np.ndarray, source: Source, *, declared: bool) -> pd.Series:
    """The column as a `Table` holds it, judged on the training rows. `declared` says that it holds categories."""
    if cells.dtype != "category":
        return cells
    cells = cells.cat.remove_unused_categories()
    seen = cells[training].cat.remove_unused_categories()
    if not declared:
        _refuse_spoilt_numbers(name, cells, seen, source)
    check_limit("categories", len(seen.cat.categories), f"column {name!r}", "leave it out with --ignore")
    return cells.cat.reorder_categories(sorted(cells.cat.categories))


def _refuse_spoilt_numbers(name: str, cells: pd.Series, seen: pd.Series, source: Source) -> None:
    """Words among numbers are an error, unless there are few values and the words are about as common as the rest."""
    notation = source.notation_of(name)
    texts, counts = list(seen.cat.categories), seen.value_counts(sort=False).to_numpy()
    read = [*map(notation.number, texts)]
    words = np.array([number is None for number in read], bool)
    mostly_numbers = counts[~np.isnan(np.array(read, float))].sum() >= counts[words].sum()
    is_decimal = notation.radix == "dec"
    if is_decimal and not mostly_numbers and not (len(texts) > FEW and are_amounts(texts[:200], notation)):
        return
    odd = [text for text in cells.cat.categories if notation.number(text) is None or _inexact(text, notation)]
    row = cells.isin(odd).idxmax()
    culprit = f"{source.place(row)} has {brief(cells[row])}"
    if is_decimal and words.any() and len(texts) <= FEW and counts[words].min() >= max(3, 0.6 * counts.mean()):
        log.warning("%r mixes numbers with words, and is read as categories: %s", name, culprit)
        return
    kind = ("holds numbers" if is_decimal else f"is {notation.radix}") + " in the training rows" * (not words.any())
    remedy = "mend the cell, see --missing, --decimal, --radix, --skip-lines and --skip-bad-lines"
    if notation.number(cells[row]) is not None:
        culprit, remedy = f"{culprit}, an integer beyond 2^53 that would lose digits", "subtract an offset"
    raise UserError(f"column {name!r} {kind}, but {culprit}; {remedy}, or give the column to --categorical or --ignore")
