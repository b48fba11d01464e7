"""Weka's ARFF."""

import re
from collections.abc import Iterator

from dnm2hw.data.cells import tidy
from dnm2hw.data.readers.reader import Content, Reader, damage
from dnm2hw.data.readers.source import Grid, Record


def _recognises(content: Content) -> object:
    return re.search(rb"(?im)^(\xef\xbb\xbf)?[ \t]*@relation\s", content.head)


def _read(content: Content) -> Grid:
    import arff

    def decode() -> dict:
        # All but categories are declared as text, since the library knows no dates and rounds integers.
        retype = re.compile(r"(?i)^(\s*@attribute\s+(?:'[^']*'|\"[^\"]*\"|\S+)\s+)(date|numeric|real|integer)\b.*")
        return arff.load((retype.sub(r"\1string", line) for line in content.lines()), return_type=arff.DENSE_GEN)

    def records() -> Iterator[Record]:
        with damage("ARFF file"):
            for cells in decode()["data"]:
                yield 0, [tidy(cell) or "?" for cell in cells]

    with damage("ARFF file"):
        attributes = decode()["attributes"]
    header = [tidy(name) for name, _ in attributes]
    grid = Grid("ARFF", header, len(header), records, content.line_counts(len(header)), content.notation)
    grid.nominal = {name for name, (_, kind) in zip(header, attributes, strict=True) if isinstance(kind, list)}
    return grid


READER = Reader("ARFF", _recognises, _read)
