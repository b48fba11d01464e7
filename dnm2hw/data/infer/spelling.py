"""Numbers that are not written plainly: words in hex or binary, and numbers with a unit or a name."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from dnm2hw.data.cells import GAPS_AMONG_NUMBERS, Notation, bare_digits

_MANY = 10  # distinct words; fewer must be of one width to be evidence
_ATTACHED = re.compile(
    r"([^\W\d][^:=]{0,40}[:=] ?)?([+−-]?\d[\d.,]*(?:[eE][+-]?\d+)?)( ?(?:[°*%]|[^\W\d_])[\w/°^]{0,9})?"
)
_NAME = re.compile(r"\s*([^\W\d][\w .()/-]{0,40}?) ?[:=](?![/\\])")


def bare_radix(texts: Iterable[str]) -> str | None:
    """Hex or bin, if a column's distinct `texts` plainly are such words. Codes such as A11 and 12C are not."""
    words, marks = [], set()
    for text in map(str.casefold, texts):
        if re.fullmatch("[0-9a-f]{1,64}", word := bare_digits(text)):
            words.append(word)
            marks.add(text.endswith("h"))  # all have it or none, unlike 1d and 12h
        elif word.strip("x") and text not in GAPS_AMONG_NUMBERS:  # an analyser writes X where it has no sample
            return None
    if all(re.fullmatch("0b[01]{4,}|[01]{4,}b", word) for word in words):
        words = [word.replace("b", "") for word in words]
    widths, digits = set(map(len, words)), set("".join(words))
    if len(marks) != 1 or len(words) <= _MANY and (len(widths) != 1 or widths == {1}):
        return None
    if digits <= {"0", "1"}:
        return "bin" if max(widths) >= 4 and (len(words) > 2 or min(words)[0] == "0") else None
    shapes = {re.sub("[a-f]", "a", re.sub(r"\d+", "0", word)) for word in words}
    is_code = len(shapes) == 1 and re.fullmatch("a+0|0a", min(shapes)) and min(words)[0] != "0"
    is_mixed = "a" in "".join(shapes) and "0" in "".join(shapes)
    return "hex" if is_mixed and not is_code and max(widths) <= 16 else None


def shared_unit(texts: Iterable[str], notation: Notation) -> str | None:
    """What stands round the number in every one of `texts`, as in "{} V" or "light:{}"."""
    units = set()
    for text in texts:
        if text.casefold() not in GAPS_AMONG_NUMBERS:
            match = _ATTACHED.fullmatch(text)
            if not match or notation.number(match[2]) is None:
                return None
            units.add(f"{(match[1] or '').strip()}{{}} {(match[3] or '').strip()}".strip())
    return units.pop() if len(units) == 1 and units != {"{}"} else None


def without_unit(text: str) -> str:
    """The number in a cell that has a unit or a name. Any other cell stays as it is."""
    return match[2] if (match := _ATTACHED.fullmatch(text)) else text


def names_in_cells(rows: Sequence[Sequence[str]]) -> Sequence[str]:
    """The names in rows such as `light:160,noise:1`, where they stand in for a header. Else there are none."""
    rows = [row for row in rows if any(map(str.strip, row))]
    named = [tuple(match[1] if (match := _NAME.match(cell)) else "" for cell in row) for row in rows]
    [(names, count)] = Counter(named).most_common(1) or [((), 0)]
    if not any(names) or 2 * count <= len(rows):
        return ()
    first = named.index(names)
    filled = sum(map(bool, rows[first]))
    has_header = any(sum(map(bool, row)) == filled and not any(named[at]) for at, row in enumerate(rows[:first]))
    return names if not has_header and re.search(r"[:=] ?[+-]?\d", " ".join(rows[first])) else ()
