"""What kind each column has, and which columns are no measurements at all."""

import re
from collections.abc import Callable, Collection, Sequence

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from dnm2hw.data.cells import EXACT_INTEGERS, Notation, tidy
from dnm2hw.data.conform import brief
from dnm2hw.data.limits import check_limit
from dnm2hw.data.readers.source import Source
from dnm2hw.errors import UserError
from dnm2hw.progress import log

_FEW = 16  # distinct values; so many can be levels, such as 2, 3, 4 and "more"
_ENOUGH = 10  # rows; fewer are no evidence of a counter or of free text

_ID = re.compile(
    r"(.* )?(id|uuid|guid|identifier)( ?\d*| number| no| code)|id .*|(row|patient|customer|user|sample|record)id"
    r"|(row|line|sample|record|case|serial|s|sl|sr|patient|customer|account|order|subject)( code)? ?(number|num|no|nr)"
)
_INDEX = re.compile(r"|unnamed \d+|index|idx|row|no|nr")
_DATE = re.compile(r"date( .*)?|(.* )?(date|datetime|timestamp|time stamp)( [mun]?s| utc)?|(created|updated) at")
_TIME = re.compile(r"(.* )?(time|ts|epoch)( .*)?")
_UNIT = r"([mμun]?s|(milli|micro|nano|[mun])?sec(ond)?s?|millis|micros|nanos|mins?|minutes?|h|hrs?|hours?|days?|ticks?)"
_ELAPSED = re.compile(
    rf"(.* )?((up|run|sys)?time(r|stamp)?{_UNIT}?\d*|ts|epoch|elapsed|clock|millis|micros|(sys)?ticks?|seconds)"
    rf"( .*)?|(t ?)?(?!h$){_UNIT}( since .*)?"
)
_NOTES = re.compile(r"comments?|notes|remarks?")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?( ?(z|utc|gmt|[+-]\d\d:?\d*))?"
_DATE_CELL = re.compile(
    rf"(\d{{4}}([-/.])\d\d?\2\d\d?|\d\d?([-/])\d\d?\3\d\d(\d\d)?|\d\d?\.\d\d?\.\d{{4}}|\d\d\.\d\d\.\d\d"
    rf"|([a-z]+,? )?(\d\d?\.?[ -]{_MONTH}|{_MONTH} \d\d?,?)[ -]\d\d(\d\d)?)([t ,]+{_CLOCK})?|{_CLOCK}",
    re.IGNORECASE,
)
_QUANTITY = re.compile(r"[(<>~]? ?[+-]?[\d.,]+ ?[^\d]{0,8}")


def gather(source: Source, names: Sequence[str], texts: Collection[str]) -> dict[str, pd.Series]:
    """Each column as numbers if it holds nothing else, else as categories. Those in `texts` are never numbers."""
    places = {name: place for place, name in enumerate(source.names)}
    numeric = {name: bytearray() for name in names if name not in texts}  # these grow in place
    textual: dict[str, list[pd.Categorical]] = {name: [] for name in names if name in texts}
    late, rows = [], 0
    for block in source.blocks():
        for name in list(numeric):
            cells = block[places[name]]
            numbers, words = source.notation.numbers(cells)
            vast = np.flatnonzero(np.abs(numbers) >= EXACT_INTEGERS)
            if not len(words) and not (len(vast) and any(map(_inexact, cells.take(vast).to_pylist()))):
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


def _inexact(cell: object) -> bool:
    text = tidy(cell)
    return bool(re.fullmatch(r"[+-]?\d{16,300}", text)) and float(text) != int(text)


def reason_to_leave_out(name: str, cells: pd.Series, notation: Notation) -> str | None:
    """Only on firm evidence: being unique or rising is none by itself. The index of `cells` counts the file's rows."""
    cells = numbers_if_possible(cells, notation).dropna()
    if not len(cells):
        return "it has no values"
    words = " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold()))
    if cells.dtype != "category":
        named_as_time = _ELAPSED.fullmatch(words) or name == "t"  # T is as often a temperature
        runs_on = named_as_time and (_rises(cells.to_numpy()) or _rises(-cells.to_numpy()))
        return _numbers_reason(words, cells) or ("it is a time that runs on through the file" if runs_on else None)
    distinct = list(cells.cat.remove_unused_categories().cat.categories)
    sample = distinct[:: len(distinct) // 200 + 1]
    if _ID.fullmatch(words):
        return "its name marks it as an ID"
    if _mostly(_DATE_CELL.fullmatch, sample) or _DATE.fullmatch(words) and len(distinct) > _FEW:
        return "it holds dates or times"
    if _NOTES.fullmatch(words) and any(" " in text for text in sample):
        return "its name marks it as free text"
    if len(cells) >= _ENOUGH and len(distinct) >= 0.95 * len(cells) and not _are_amounts(sample, notation):
        return "its text never repeats"
    return None


def _numbers_reason(words: str, cells: pd.Series) -> str | None:
    numbers = cells.to_numpy()
    if len(numbers) >= _ENOUGH and numbers[0] - cells.index[0] in (0, 1):
        offsets = numbers - cells.index.to_numpy()
        if (offsets == offsets[0]).all():
            return "it counts the rows"
    if _DATE.fullmatch(words) and cells.nunique() > 2:
        return "its name marks it as a date or a timestamp"
    if _TIME.fullmatch(words) and any(5e8 * unit < numbers.min() <= numbers.max() < 5e9 * unit for unit in (1, 1e3)):
        return "it holds Unix timestamps"
    # A motor's or a transistor's current is called Id too, but has fractions or a sign.
    if numbers.min() >= 0 and (numbers == np.floor(numbers)).all():
        if _ID.fullmatch(words):
            return "its name marks it as an ID"
        if _INDEX.fullmatch(words) and cells.is_unique:
            return "it is the index of the rows"
    return None


def _rises(numbers: np.ndarray) -> bool:
    """A clock may stand still, and a few rows may come late. One that starts over, as the hours do, does not rise."""
    highest = np.maximum.accumulate(numbers)
    advances, late = np.count_nonzero(highest[1:] > highest[:-1]), np.count_nonzero(numbers < highest)
    return bool(len(numbers) >= _ENOUGH and advances >= max(2, 10 * int(late)))


def _mostly(test: Callable[[str], object], texts: Sequence[str]) -> bool:
    return 2 * sum(bool(test(text)) for text in texts) > len(texts)


def _are_amounts(texts: Sequence[str], notation: Notation) -> bool:
    """Numbers, perhaps with a unit or a bracket."""
    return _mostly(lambda text: notation.number(text) is not None or _QUANTITY.fullmatch(text), texts)


def numbers_if_possible(cells: pd.Series, notation: Notation) -> pd.Series:
    """For some rows of a column, whose words may all have been in the others, such as a row of units."""
    if cells.dtype != "category":
        return cells
    cells = cells.cat.remove_unused_categories()
    if any(notation.number(text) is None or _inexact(text) for text in cells.cat.categories):
        return cells
    return pd.Series(np.array([*map(notation.number, cells.cat.categories), np.nan])[cells.cat.codes], cells.index)


def settle(name: str, cells: pd.Series, training: np.ndarray, source: Source, *, declared: bool) -> pd.Series:
    """The column as a `Table` holds it, judged on the training rows. `declared` says that it holds categories."""
    if cells.dtype != "category":
        return cells
    cells = cells.cat.remove_unused_categories()
    seen = cells[training].cat.remove_unused_categories()
    if not declared:
        if numbers_if_possible(seen, source.notation).dtype != "category":
            odd = [text for text in cells.cat.categories if source.notation.number(text) is None or _inexact(text)]
            row = cells.isin(odd).idxmax()
            raise UserError(
                f"column {name!r} holds numbers in the training rows, but {source.place(row)} has {brief(cells[row])}; "
                "mend the cell, see --missing, or give the column to --categorical or --ignore"
            )
        _refuse_spoilt_numbers(name, seen, source)
    check_limit("categories", len(seen.cat.categories), f"column {name!r}", "leave it out with --ignore")
    return cells.cat.reorder_categories(sorted(cells.cat.categories))


def _refuse_spoilt_numbers(name: str, cells: pd.Series, source: Source) -> None:
    """Words among numbers are an error, unless there are few values and the words are about as common as the rest."""
    texts, codes = list(cells.cat.categories), cells.cat.codes.to_numpy()
    read = [*map(source.notation.number, texts)]
    words = np.array([number is None for number in read], bool)

    def first(among: np.ndarray) -> str:
        row = np.append(among, False)[codes].argmax()
        return f"{source.place(cells.index[row])} has {brief(texts[codes[row]])}"

    remedy = "or give the column to --categorical or --ignore"
    if not words.any():
        culprit = first(np.array([*map(_inexact, texts)]))
        raise UserError(
            f"in column {name!r}, {culprit}, an integer beyond 2^53 that would lose digits; "
            f"subtract an offset, {remedy}"
        )
    counts = np.bincount(codes[codes >= 0])
    mostly_numbers = counts[~np.isnan(np.array(read, float))].sum() >= counts[words].sum()
    if mostly_numbers and len(texts) <= _FEW and counts[words].min() >= max(3, 0.6 * counts.mean()):
        log.warning("%r mixes numbers with words, and is read as categories: %s", name, first(words))
    elif mostly_numbers or len(texts) > _FEW and _are_amounts(texts[:200], source.notation):
        raise UserError(
            f"column {name!r} holds numbers, but {first(words)}; "
            f"mend the cell, see --missing, --decimal and --skip-lines, {remedy}"
        )
