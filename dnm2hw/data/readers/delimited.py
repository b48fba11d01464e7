"""CSV, TSV and their kin."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from dnm2hw.data.cells import fold, tidy
from dnm2hw.data.infer.damage import is_garbled, without_damage, without_stray_text
from dnm2hw.data.infer.decimal_mark import decimal_mark
from dnm2hw.data.infer.header import SAMPLE_LINES, find_start, grid_of
from dnm2hw.data.infer.spelling import names_in_cells
from dnm2hw.data.limits import MAX_LINE
from dnm2hw.data.readers.reader import HEAD_SIZE, Content, Reader
from dnm2hw.data.schema import Schema
from dnm2hw.data.source import DAMAGED, Grid, Record
from dnm2hw.errors import UserError

# A tie goes to the first, which is the less likely inside a cell.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_DECIMAL = re.compile(r"[+-]?\d+,\d+([eE][+-]?\d+)?")
_CONTROLS = re.compile(r"[\x01-\x08\x0e-\x19]|\0+")  # a card may leave a long run of zeros in a log
_OTHER_FORM = re.compile(
    r'(?is)\s*(<(!doctype|\?xml|!--|html|head|meta|body|table|div|style)\b|%PDF|\{\\rtf|\{\s*"|\[\s*[\[{\n])|.{257}ustar'
)
# A serial monitor or a logger puts the time before each line that it receives.
_TIME_OF_DAY = r"(?:[\d/.-]{8,10}[ T])?\d\d?:\d\d:\d\d(?:[.,:]\d+)?"
_BEFORE_CELLS = r"\s+(?!(?:[A-Z]+|[ap]m|(?:\+\d|-0)\d:?\d\d),)(?=[^\s,]+(?:, ?[^\s,]*){2,}$)"  # which are no time zone
_BRACKETED = rf"\[(?:[^\]]*{_TIME_OF_DAY}[^\]]*|[\d. ]+)\](?: +|(?=[\w-]))"
_STAMPED = re.compile(rf'^("?)(?:{_TIME_OF_DAY}(?: *-?> ?|{_BEFORE_CELLS})|{_BRACKETED}|[EWIDV] \(\d+\) \w+: )(.*)')


def _recognises(content: Content) -> bool:
    text = content.start
    has_controls = len(_CONTROLS.findall(text)) > max(2, 0.02 * len(text))
    is_raw = "\n" not in text and 2 * len(text.encode("ascii", "ignore")) < len(text)  # such as a dump of samples
    return not (has_controls or is_raw or content.members or _OTHER_FORM.match(text))


def _read(content: Content) -> Grid:
    layout, expected = content.layout, content.expected
    is_stamped = content.has_lines(_STAMPED)

    def lines(skipped: int) -> Iterator[str]:
        lines = islice(content.lines(), skipped, None)
        return (_STAMPED.sub(r"\1\2", line) for line in lines) if is_stamped else lines

    skipped = layout.skip_lines or 0
    head, size = [], 0
    for line in lines(skipped):
        head.append(line)
        size += len(line)
        if len(head) >= SAMPLE_LINES or size > HEAD_SIZE and len(head) >= 12 or size > MAX_LINE:
            break
    if layout.skip_bad_lines:
        head = [DAMAGED[0] + "\n" if is_garbled(line) else line for line in head]
    separator = layout.separator or _separator(head, expected)
    sample = list(_records(head, separator, skipped, strict=False))
    names = () if layout.header else names_in_cells([cells for _, cells in sample])
    if names:
        sample = list(_without_names(sample, names))
        start = find_start(sample, replace(layout, header=False), None, separator)
        start = start._replace(header=list(names[: start.width]))
    else:
        start = find_start(sample, layout, expected, separator)

    def records() -> Iterator[Record]:
        sound = without_damage(lines(start.line), head, separator, layout)
        rows = _records(sound, separator, start.line)
        rows = _without_names(rows, names) if names else rows
        return without_stray_text(rows, sample, start.width, layout) if layout.skip_bad_lines else rows

    if start.decimal is None and separator == ";":  # the first mark may lie far down, where 999 is followed by 1.000
        marked = _records(islice(filter(_has_mark, lines(start.line)), SAMPLE_LINES), separator, 0, strict=False)
        start = start._replace(decimal=decimal_mark([[*map(tidy, cells)] for _, cells in marked], separator))
    fields = f"separated by {_SEPARATORS.get(separator, repr(separator))}" if start.width > 1 else "in one column"
    form = f"text ({content.encoding}) {fields}" + (", less the time stamp on each line" if is_stamped else "")
    return grid_of(form, start, records, content.line_counts(start.line), layout)


def _without_names(records: Iterable[Record], names: Sequence[str]) -> Iterator[Record]:
    """A cell that bears another name than its column's keeps it, and so is no number."""
    prefixes = [re.compile(rf"^\s*{re.escape(name)} ?[:=]" if name else "^$") for name in names]
    for line, cells in records:
        if len(cells) == len(names):
            cells = [prefix.sub("", cell) for prefix, cell in zip(prefixes, cells, strict=True)]
        yield line, cells


def _has_mark(line: str) -> bool:
    return ("." in line or "," in line) and bool(re.search(r"\d[.,]\d", line))


def _records(lines: Iterable[str], separator: str, skipped: int, *, strict: bool = True) -> Iterator[Record]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        lines = (line if '"' in line else line.replace(": ", ":") for line in lines)  # as in X: 12 Y: 3
    else:  # a strict reader allows no space after a closing quote
        # Looking for one character is much the quicker test.
        padding = re.compile(f'(?<=[^"]") +(?={re.escape(separator)}|$)')
        lines = (padding.sub("", line) if '"' in line and '" ' in line else line for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = skipped
    try:
        for cells in reader:
            line = skipped + reader.line_num
            yield line, DAMAGED if cells == DAMAGED else cells
    except csv.Error as error:
        raise UserError(
            f"line {line + 1} cannot be split into cells; "
            f"look for a stray quote there, or give --skip-bad-lines ({error})"
        ) from None


def _separator(head: Sequence[str], expected: Schema | None) -> str:
    """The one that cuts most lines into the same number of cells."""
    if expected and head and [fold(head[0])] == [*map(fold, expected.needed)]:
        return "\t"  # one column, whose cells may hold any of the others

    def regularity(separator: str) -> float:
        try:
            widths = Counter(len(cells) for _, cells in _records(head, separator, 0, strict=False) if any(cells))
        except UserError:  # cut this way, a cell is absurdly long
            return 0
        return max((count / widths.total() for width, count in widths.items() if width > 1), default=0)

    scores = {separator: regularity(separator) for separator in _SEPARATORS}
    with_commas = [word for line in head for word in line.split() if "," in word]
    if scores[" "] >= scores[","] and 2 * sum(map(bool, map(_DECIMAL.fullmatch, with_commas))) > len(with_commas):
        scores[","] = 0  # between spaces, as in 1,5 2,25, they are decimal commas
    scores[" "] /= 2  # cells and titles hold spaces too
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else ","


READER = Reader("CSV and other delimited text", _recognises, _read)
