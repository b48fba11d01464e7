"""Which columns are no measurements at all: row numbers, IDs, times and free text."""

import re

import numpy as np
import pandas as pd

from dnm2hw.data.cells import Notation
from dnm2hw.data.infer.kinds import FEW, are_amounts, mostly, numbers_if_possible
from dnm2hw.data.infer.spelling import bare_radix
from dnm2hw.data.source import Source
from dnm2hw.progress import log
from dnm2hw.text import listed

LEAVING_OUT = "Leaving out %s: %s (--keep overrides)"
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


def suspects(
    columns: dict[str, pd.Series], kept: set[str], training: np.ndarray, source: Source, *, signal: bool = False
) -> dict[str, str]:
    """The columns to leave out and why, judged on the training rows alone. The last feature always stays.

    The rows of a `signal` are samples, and the time since a take began is no channel of it.
    """
    nameless = {name for name, given in zip(source.names, source.header or (), strict=False) if not given}
    if len(nameless) > 1:  # a matrix, not a table with an index
        nameless = set()
    # A counter or a clock starts over in each recording, so the longest is judged by itself too.
    recordings = source.recordings()
    longest = None if recordings is None else np.flatnonzero(recordings == np.bincount(recordings).argmax())
    reasons = {}
    for name, cells in columns.items():
        if name in kept:
            continue
        cells = cells[training]
        reason = _reason("" if name in nameless else name, cells, source.notation_of(name))
        if not reason and cells.dtype != "category":
            titles = name, source.captions.get(name, "")
            reason = _runs_on(titles, cells.dropna().to_numpy())
            if not reason and longest is not None:
                recording = cells[cells.index.isin(longest)].dropna()
                reason = _counts(recording.set_axis(recording.index - longest[0])) or _runs_on(
                    titles, recording.to_numpy()
                )
            if not reason and signal:
                reason = _starts_over(titles, cells.dropna().to_numpy())
        if reason:
            reasons[name] = reason
    if len(reasons) == len(columns):
        last = next((name for name in reversed(columns) if columns[name].count()), list(columns)[-1])
        log.warning("Keeping %r, as there is no other feature, though %s", last, reasons.pop(last))
    for reason in dict.fromkeys(reasons.values()):
        log.info(LEAVING_OUT, listed([name for name in reasons if reasons[name] == reason], 40), reason)
    return reasons


def _reason(name: str, cells: pd.Series, notation: Notation) -> str | None:
    """Only on firm evidence: being unique or rising is none by itself. The index of `cells` counts the file's rows."""
    cells = numbers_if_possible(cells, notation).dropna()
    if not len(cells):
        return "it has no values"
    words = _words(name)
    if cells.dtype != "category":
        return _counts(cells) or _numbers_reason(words, cells)
    distinct = list(cells.cat.remove_unused_categories().cat.categories)
    sample = distinct[:: len(distinct) // 200 + 1]
    if _ID.fullmatch(words):
        return "its name marks it as an ID"
    if mostly(_DATE_CELL.fullmatch, sample) or _DATE.fullmatch(words) and len(distinct) > FEW:
        return "it holds dates or times"
    if _NOTES.fullmatch(words) and any(" " in text for text in sample):
        return "its name marks it as free text"
    if (
        len(cells) >= _ENOUGH
        and len(distinct) >= 0.95 * len(cells)
        and not are_amounts(sample, notation)
        and not bare_radix(distinct)
    ):
        return "its text never repeats"
    return None


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def _counts(cells: pd.Series) -> str | None:
    offset = cells.iloc[0] - cells.index[0] if len(cells) >= _ENOUGH else None
    return "it counts the rows" if offset in (0, 1) and (cells - cells.index == offset).all() else None


def _runs_on(titles: tuple[str, str], numbers: np.ndarray) -> str | None:
    runs_on = _names_time(titles) and (_rises(numbers) or _rises(-numbers))
    return "it is a time that runs on through the file" if runs_on else None


def _starts_over(titles: tuple[str, str], numbers: np.ndarray) -> str | None:
    falls = np.flatnonzero(np.diff(numbers) < 0) + 1
    seldom_falls = _ENOUGH * len(falls) < len(numbers)
    runs_on = _names_time(titles) and seldom_falls and _rises(max(np.split(numbers, falls), key=len))
    return "it is a time that starts over with each take" if runs_on else None


def _names_time(titles: tuple[str, str]) -> bool:
    return any(_ELAPSED.fullmatch(_words(title)) or title == "t" for title in titles)  # T is a temperature


def _numbers_reason(words: str, cells: pd.Series) -> str | None:
    numbers = cells.to_numpy()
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
