"""Reading further rows against the columns and classes of a model or a training table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from dnm2hw.data.cells import WRITTEN_FOR_GAPS, Notation, find, fold
from dnm2hw.data.conform import Conformer
from dnm2hw.data.infer.header import LABEL_NAMES
from dnm2hw.data.infer.one_hot import decode
from dnm2hw.data.joined import folder_and_name
from dnm2hw.data.options import Files, Layout
from dnm2hw.data.readers.files import naming
from dnm2hw.data.readers.forms import open_sources
from dnm2hw.data.recordings import Block, in_windows
from dnm2hw.data.schema import Schema
from dnm2hw.data.source import Source
from dnm2hw.data.split import group_codes
from dnm2hw.data.table import Table, column_among, strata_of
from dnm2hw.data.windows import frame_of
from dnm2hw.errors import UserError
from dnm2hw.progress import log
from dnm2hw.text import listed, plain

_DETECT = Layout()
_UNLABELLED = "(no label)"  # stands for the label of a detector's test row that has none, and so is normal


@dataclass(frozen=True)
class Rows:
    """New rows for a model."""

    frame: pd.DataFrame  # the model's inputs, as `Model.classify` takes them
    labels: np.ndarray | None  # indices of the model's classes, else -1, or numbers; None without a label column

    def __len__(self) -> int:
        return len(self.frame)


class _Block(NamedTuple):
    frame: pd.DataFrame
    labels: pd.Categorical | None
    recording: int  # the number of its file


def stream_rows(files: Files | pd.DataFrame, schema: Schema, layout: Layout = _DETECT) -> Iterator[Rows]:
    """Files of any length, in blocks. A row of empty cells is a row too, so that the nth label is the nth row's."""
    with open_sources(files, _with_gaps(layout, schema), schema) as sources:
        for frame, texts, _ in _blocks(sources, schema, layout, testing=False):
            yield Rows(frame, None if texts is None else _labels(texts, schema))


def _labels(texts: pd.Categorical, schema: Schema) -> np.ndarray:
    """Each row's index among the classes, or -1. Without classes, its number."""
    return (
        np.array([*_places(texts.categories, schema), -1])[texts.codes] if schema.classes else np.asarray(texts, float)
    )


def read_rows(files: Files | pd.DataFrame, schema: Schema, layout: Layout = _DETECT) -> Rows:
    """All rows at once. They have labels if every file has."""
    blocks = list(stream_rows(files, schema, layout))
    if not blocks:
        raise UserError(_nothing(schema))
    labels = [block.labels for block in blocks if block.labels is not None]
    frame = pd.concat([block.frame for block in blocks])
    return Rows(frame, np.concatenate(labels) if len(labels) == len(blocks) else None)


def read_test(files: Files | pd.DataFrame, schema: Schema, layout: Layout = _DETECT, group: str | None = None) -> Table:
    """Labelled rows, with the features of a training table or the inputs of a model. New classes come last.

    They have groups if the files have the column `group`.
    """
    with open_sources(files, _with_gaps(layout, schema), schema) as sources:
        return replace(labelled_table(sources, schema, layout, group), files=sources.fingerprints())


def labelled_table(sources: Sequence[Source], schema: Schema, layout: Layout, group: str | None = None) -> Table:
    """As `read_test`, for files that are open."""
    blocks = list(_blocks(sources, schema, layout, testing=True))
    file = plain(sources[0].file) if len(sources) == 1 else "the test files"
    if not blocks:
        raise UserError(f"{file}: {_nothing(schema)}")
    texts = pd.api.types.union_categoricals([block.labels for block in blocks])
    _check_named_class(file, texts, schema)
    new = _new_classes(list(texts.categories), schema.classes) if schema.classes and not schema.sides else []
    classes = (*schema.classes, *new)
    labels = _labels(texts, replace(schema, classes=classes))
    if classes and not np.any((labels >= 0) & (labels < len(schema.classes))):
        raise UserError(f"{file}: no row has one of the training classes, {listed(schema.classes)}")
    if new:
        log.warning("Training never saw class %s, so its test rows count as wrong", listed(new))
    if unlabelled := int((strata_of(labels) < 0).sum()):
        log.warning("Dropped %d test row(s) without a label", unlabelled)
    table = Table(
        pd.concat([block.frame for block in blocks]),
        schema.label,
        classes,
        labels,
        rows_read=len(labels),
        groups=_groups(sources, schema, group),
        recordings=np.concatenate([np.full(len(block.frame), block.recording) for block in blocks])
        if len(sources) > 1
        else None,
    )
    return table.take(np.flatnonzero(labels >= 0)) if unlabelled else table


def _places(texts: Sequence[str], schema: Schema) -> Sequence[int]:
    """The index of each label's class, or -1."""
    if not schema.sides:
        return find(texts, schema.classes)
    places = dict(zip(texts, schema.sides.labels(list(texts)).tolist(), strict=True))
    return [0 if text == _UNLABELLED else -1 if _is_gap(text, schema) else places[text] for text in texts]


def _is_gap(text: str, schema: Schema) -> bool:
    assert schema.sides
    return text != schema.sides.named and text.casefold() in WRITTEN_FOR_GAPS


def _check_named_class(file: str, texts: pd.Categorical, schema: Schema) -> None:
    """A misspelt class would put every row on the other side."""
    sides, given = schema.sides, [text for text in texts.categories if text != _UNLABELLED]
    if not (sides and sides.required) or find([sides.named], given)[0] >= 0:
        return
    if sides.assumed:
        if min(find(given, schema.classes), default=0) < 0:
            raise UserError(f"{file}: the labels are {listed(given)}; train with --normal or --positive to name one")
    elif given:
        raise UserError(f"{file}: no row has the class {sides.named!r}; the labels are {listed(given)}")
    else:
        raise UserError(f"{file}: no column has the class {sides.named!r}; name the label's column with --label")


def _detector_label(source: Source, schema: Schema) -> str:
    """Training had no label, so the test rows may call theirs anything. It is the one column that is new."""
    known = [*schema.columns, *schema.features]
    new = [name for name, place in zip(source.names, find(source.names, known), strict=True) if place < 0]
    called = [name for name in new if fold(name) in LABEL_NAMES or name == source.label]
    is_lone = len(new) == 1 and schema.sides and not schema.sides.assumed
    if not source.header or find([schema.label], source.names)[0] >= 0 or not (called or is_lone):
        return schema.label
    return (called or new)[0]


def _groups(sources: Sequence[Source], schema: Schema, column: str | None) -> np.ndarray | None:
    """A code for each row's cell in `column`, or in the array `group` of windows. None unless every file has it."""
    texts = []
    for source in (source.test or source for source in sources):
        name = column or ("group" if source.windows else None)
        [place] = find([name], source.names) if name else [-1]
        if place < 0:
            return None
        if blocks := [source.notation.texts(block[place]) for block in source.blocks()]:
            cells = pd.api.types.union_categoricals(blocks)
            step = schema.window if schema.window and not source.windows else 1  # a window has its last sample's
            texts.append(cells[step - 1 :: step])
    return group_codes(pd.Series(pd.api.types.union_categoricals(texts)))


def _nothing(schema: Schema) -> str:
    return f"no recording fills a window of {schema.window:,} samples" if schema.window else "the table has no rows"


def _new_classes(texts: Sequence[str], classes: Sequence[str]) -> list[str]:
    new = [text for text, place in zip(texts, find(texts, classes), strict=True) if place < 0]
    number = Notation().number
    if any(number(name) is None for name in classes):
        return sorted(text for text in new if text.casefold() not in WRITTEN_FOR_GAPS)
    return sorted(text for text in new if not np.isnan(number(text) or 0))  # among numbers, NA is a gap


def _one_hot_places(schema: Schema, source: Source) -> dict[str, int]:
    """Where each class has its column, if training's label had one for each and so has this file."""
    if schema.label in (schema.columns or [schema.label]):
        return {}
    header = schema.columns if source.header is None and len(source.names) == len(schema.columns) else source.names
    return {name: at for name, at in zip(schema.classes, find(schema.classes, header), strict=True) if at >= 0}


def _with_gaps(layout: Layout, schema: Schema) -> Layout:
    return replace(layout, missing=(*schema.missing, *layout.missing))


def _classes_by_name(sources: Sequence[Source], schema: Schema) -> Sequence[str]:
    """For files without a label column: their folders or their names, whichever more often are known classes."""
    choices = zip(*(folder_and_name(source.file) for source in sources), strict=True)
    classes = (*schema.classes, schema.sides.named) if schema.sides else schema.classes
    known = {names: sum(place >= 0 for place in find(names, classes)) for names in choices}
    best = max(known, key=lambda names: (known[names], len(set(names))))
    return best if known[best] else [""] * len(sources)


def _blocks(sources: Sequence[Source], schema: Schema, layout: Layout, *, testing: bool) -> Iterator[_Block]:
    """Every file is checked for its columns before the first row comes."""
    conformer = Conformer(schema, Notation())
    names = _classes_by_name(sources, schema) if testing and schema.label == "class" else [""] * len(sources)
    readers = []
    for source, name in zip(sources, names, strict=True):
        if source.test:
            log.info("Taking the test arrays of %s", plain(source.file))
        with naming(source.file):
            readers.append(_conformed(source.test or source, name, conformer, layout, testing=testing))
    done = 0
    for recording, (source, reader) in enumerate(zip(sources, readers, strict=True)):
        with naming(source.file):
            for frame, labels in reader:
                yield _Block(frame.set_axis(frame.index + done), labels, recording)
                done += len(frame)
    conformer.report()


def _conformed(
    source: Source, class_by_name: str, counts: Conformer, layout: Layout, *, testing: bool
) -> Iterator[Block]:
    """The blocks of one file. What `counts` counts is shared by all files."""
    schema = counts.schema
    if source.windows:
        channels = source.windows.values_for(schema)
        counts.gaps.update({name: int(np.isnan(samples).sum()) for name, samples in channels.items()})
        label = source.label or schema.label
        schema = replace(schema, label=label, features=(), columns=(), needed={})
    elif schema.detecting:
        schema = replace(schema, label=_detector_label(source, schema))
    places = schema.locate(source.header and source.names, len(source.names)) if source.names else {}
    source.is_signal = bool(schema.window)
    source.keeps_empty_rows = not testing
    one_hot = _one_hot_places(schema, source) if testing and schema.label not in places else {}
    if testing and schema.detecting and not (schema.label in places or one_hot or class_by_name):
        log.info("The test rows all count as normal; if they have a label, name a class with --normal or --positive")
        class_by_name = _UNLABELLED
    if testing and not (schema.label in places or one_hot or class_by_name):
        raise UserError(f"test rows need the label column, {schema.label!r}")
    conformer = replace(
        counts, schema=replace(schema, radix=_radix(source, schema, places, layout)), notation=source.notation
    )

    def blocks() -> Iterator[Block]:
        done = 0

        def place(row: int) -> str:
            return source.place(done + row)

        for block in source.blocks():
            columns: dict[str, np.ndarray | pd.Categorical] = {}
            for name, categories in schema.needed.items():
                values = conformer.values(name, block[places[name]], place)
                if categories is not None:
                    values = pd.Categorical.from_codes(np.where(values < len(categories), values, -1), categories)
                columns[name] = values
            rows = len(block[0]) if block else len(source.windows or ())
            labels = None
            if schema.label in places and not schema.classes:
                labels = pd.Categorical(conformer.targets(block[places[schema.label]], place, testing=testing))
            elif schema.label in places:
                labels = source.notation.texts(block[places[schema.label]])
            elif one_hot:
                marks = [pd.Series(source.notation.texts(block[at])) for at in one_hot.values()]
                labels = pd.Categorical.from_codes(
                    decode(marks, list(one_hot), place), pd.Index(list(one_hot), dtype=object)
                )
            elif class_by_name:
                labels = source.notation.texts(pa.repeat(class_by_name, rows))
            if source.windows:
                yield Block(frame_of({name: part[done : done + rows] for name, part in channels.items()}, rows), labels)
            else:
                yield Block(pd.DataFrame(columns, pd.RangeIndex(rows)), labels)
            done += rows

    if schema.window and not source.windows:
        return in_windows(blocks(), schema.window, plain(source.file) or "the data", testing=testing)
    return blocks()


def _radix(source: Source, schema: Schema, places: Mapping[str, int], layout: Layout) -> dict[str, str]:
    """The user's word goes before the file's row of radixes, and that before what training had."""
    located = {place: name for name, place in places.items()}
    names = [located.get(place, name) for place, name in enumerate(source.names)]
    in_file = {
        name: source.radix[spelled]
        for name, spelled in zip(names, source.names, strict=True)
        if spelled in source.radix
    }
    known = [*names, *(name for name in schema.columns or schema.features if name not in names)]
    return {**schema.radix, **in_file, **{column_among(known, column): radix for column, radix in layout.radix.items()}}
