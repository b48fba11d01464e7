"""Weka's ARFF."""

import re
from collections.abc import Iterator

from dnm2hw.data.cells import tidy
from dnm2hw.data.readers.reader import Content, Reader, damage
from dnm2hw.data.source import Grid, Record

_QUOTED = r"""('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")"""
_COMMENT = re.compile(rf"{_QUOTED}|(?<!\d)%.*|% .*")
_GAP = re.compile(rf"{_QUOTED}|\s*,\s*|\s+")
_TYPE = re.compile(r"(?i)^(@attribute\s+(?:'[^']*'|\"[^\"]*\"|\S+)\s+)(date|numeric|real|integer)\b.*")


def _strict(line: str) -> str:
    """Weka takes comments after a row and any white space between its cells, and the library does not."""
    line = _COMMENT.sub(lambda match: match[1] or "", line).strip() if "%" in line else line.strip()
    if line.startswith("@"):
        # All but categories are declared as text, since the library knows no dates and rounds integers.
        return _TYPE.sub(r"\1string", re.sub(r"^(@\w+)\s+", r"\1 ", line))
    is_spaced = (" " in line or "\t" in line) and not line.startswith("{")
    return _GAP.sub(lambda match: match[1] or ",", line) if is_spaced else line


def _read(content: Content) -> Grid:
    import arff

    def decode() -> dict:
        return arff.load(map(_strict, content.lines()), return_type=arff.DENSE_GEN)

    def records() -> Iterator[Record]:
        with damage("ARFF file"):
            for cells in decode()["data"]:
                yield 0, [tidy(cell) or "?" for cell in cells]

    with damage("ARFF file"):
        attributes = decode()["attributes"]
    header = [tidy(name) for name, _ in attributes]
    grid = Grid(
        "ARFF", header, len(header), records, content.line_counts(len(header)), content.notation, content.layout
    )
    grid.nominal = {name for name, (_, kind) in zip(header, attributes, strict=True) if isinstance(kind, list)}
    return grid


READER = Reader("ARFF", lambda content: re.search(r"(?im)^[ \t]*@relation\s", content.start), _read)
