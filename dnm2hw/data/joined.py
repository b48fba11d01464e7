"""Several files as one table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from dnm2hw.data.cells import find, fold, tidy
from dnm2hw.data.infer.header import LABEL_NAMES
from dnm2hw.data.limits import check_limit
from dnm2hw.data.readers.files import naming
from dnm2hw.data.source import Block, Source
from dnm2hw.data.windows import Windows, shape_text
from dnm2hw.errors import UserError
from dnm2hw.progress import log
from dnm2hw.text import listed, plain

_PART = re.compile(r"(?i)train(ing)?|test(ing)?|val(id(ation)?)?")


def join(sources: Sequence[Source], *, label_given: bool) -> Source:
    """One source for all. Where no column is the label, each file's folder or name is, in a last column `class`."""
    first = sources[0]
    if len(sources) == 1 and (label_given or not first.is_unlabelled):
        return first
    if label_given or first.label or any(fold(name) in LABEL_NAMES for name in first.names):
        return Joined(sources, None)
    folders, names = zip(*(folder_and_name(source.file) for source in sources), strict=True)
    if len(sources) == 1:
        return Joined(sources, [names[0] or first.file])
    by_folder = len(set(folders)) > 1
    if not by_folder and "" in names:
        nameless = plain(sources[names.index("")].file)
        raise UserError(f"{nameless}: its name gives no class; give --label, or each class a folder of its own")
    classes = folders if by_folder else names
    if len(set(classes)) > 1 and all(map(_PART.fullmatch, classes)):
        raise UserError(
            f"{listed(sorted(set(classes)))} are parts of a data set, and no classes; "
            "give just the training part, and the other to --test"
        )
    log.info("Taking each file's %s as its class; --label chooses a column", "folder" if by_folder else "name")
    return Joined(sources, classes)


def folder_and_name(file: str) -> tuple[str, str]:
    """The two classes that a file may stand for. Its name counts up to the first dot, digit or underscore."""
    path = Path(file).absolute()
    return tidy(path.parent.resolve().name), tidy(re.split(r"[.\d_]", path.name)[0].rstrip(" -("))


class Joined(Source):
    """The rows of `parts` in turn, with the columns of the first. `classes` has one for each part, or is None."""

    def __init__(self, parts: Sequence[Source], classes: Sequence[str] | None, label: str = "class") -> None:
        first = parts[0]
        self._parts, self._classes = parts, classes
        self._places = [_places(first, part) for part in parts]
        header = [*(first.header or [""] * len(first.names)), *([label] if classes else [])]
        forms = ", ".join(dict.fromkeys(part.form for part in parts))
        marks = {part.notation.decimal for part in parts}
        notation = replace(first.notation, decimal=marks.pop() if len(marks) == 1 else None)
        self._marks_differ = len({part.notation.decimal for part in parts}) > 1
        cells = sum(part.windows.samples.size for part in parts if part.windows)
        check_limit("cells", cells, "the table", "train on a sample")
        windows = Windows.join([part.windows for part in parts])
        super().__init__(
            forms if len(parts) == 1 else f"{len(parts):,} files of {forms}", header, len(header), notation, windows
        )
        self.file = first.file if len(parts) == 1 else ""
        self.has_header = first.has_header
        self.is_text = not classes and any(part.is_text for part in parts)
        self.is_unlabelled = bool(classes)
        self.nominal = {*first.nominal, *([label] if classes else [])}
        self.index, self.radix, self.label = first.index, dict(first.radix), first.label
        self.captions = first.captions
        self._sizes = [0] * len(parts)

    def count_rows(self) -> Iterator[int]:
        above = 0
        for part in self._parts:
            rows = 0
            with naming(part.file):
                for rows in part.count_rows():
                    yield above + rows
            above += rows

    def blocks(self) -> Iterator[Block]:
        for at, (part, places) in enumerate(zip(self._parts, self._places, strict=True)):
            self._sizes[at] = 0
            part.is_signal = self.is_signal
            with naming(part.file):
                for block in part.blocks():
                    rows = len(block[0]) if block else len(part.windows or ())
                    self._sizes[at] += rows
                    columns = [self._respelled(block[place], part) for place in places]
                    yield [*columns, pa.repeat(self._classes[at], rows)] if self._classes else columns

    def _respelled(self, cells: pa.Array, part: Source) -> pa.Array:
        """Where the files differ in their decimal marks, each reads its own numbers."""
        if not (self._marks_differ and part.notation.decimal):
            return cells
        spelled = cells.dictionary_encode()
        texts = [*map(tidy, spelled.dictionary.to_pylist())]
        numbers = [part.notation.number(text) if "," in text or "." in text else None for text in texts]
        plain_texts = [text if number is None else tidy(number) for text, number in zip(texts, numbers, strict=True)]
        return pa.array(plain_texts, pa.string()).take(spelled.indices)

    def recordings(self) -> np.ndarray:
        return np.repeat(np.arange(len(self._parts)), self._sizes)

    def place(self, row: int) -> str:
        at = int(np.searchsorted(np.cumsum(self._sizes), row, side="right"))
        return f"{self._parts[at].place(row - sum(self._sizes[:at]))} of {plain(self._parts[at].file)}"


def _places(first: Source, part: Source) -> list[int]:
    """Where `part` has each column of `first`."""
    places = find(first.names, part.names)
    if part is first:
        return list(range(len(places)))
    if sorted(places) != list(range(len(part.names))) or _shape(part) != _shape(first):
        ours, theirs = (", ".join(filter(None, [_shape(source), listed(source.names)])) for source in (part, first))
        raise UserError(f"{plain(part.file)} differs: it has {ours}, but {plain(first.file)} has {theirs}")
    if [first.radix.get(name, "dec") for name in first.names] != [
        part.radix.get(part.names[at], "dec") for at in places
    ]:
        raise UserError(f"{plain(part.file)} differs from {plain(first.file)} in its row of radixes")
    return places


def _shape(source: Source) -> str:
    return "" if source.windows is None else shape_text(*source.windows.samples.shape[1:])
