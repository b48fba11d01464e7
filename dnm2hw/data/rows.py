"""Reading further rows against the columns and classes of a model or a training table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dnm2hw.data.cells import WRITTEN_FOR_GAPS, Notation, find
from dnm2hw.data.conform import Conformer
from dnm2hw.data.infer.one_hot import decode
from dnm2hw.data.options import File, Layout
from dnm2hw.data.readers.forms import open_source
from dnm2hw.data.readers.source import Source
from dnm2hw.data.schema import Schema
from dnm2hw.data.table import Table
from dnm2hw.errors import UserError
from dnm2hw.progress import log
from dnm2hw.text import listed

_DETECT = Layout()


@dataclass(frozen=True)
class Rows:
    """New rows for a model."""

    frame: pd.DataFrame  # the model's inputs, as `Model.classify` takes them
    labels: np.ndarray | None  # indices of the model's classes, else -1; None if the file has no label column

    def __len__(self) -> int:
        return len(self.frame)


def stream_rows(file: File, schema: Schema, layout: Layout = _DETECT) -> Iterator[Rows]:
    """A file of any length, in blocks. A row of empty cells is a row too, so that the nth label is the nth row's."""
    for frame, texts in _blocks(file, schema, layout, testing=False):
        labels = None if texts is None else np.array([*find(texts.categories, schema.classes), -1])[texts.codes]
        yield Rows(frame, labels)


def read_rows(file: File, schema: Schema, layout: Layout = _DETECT) -> Rows:
    """All rows of a file at once."""
    blocks = list(stream_rows(file, schema, layout))
    if not blocks:
        raise UserError(f"{file}: the table has no rows")
    labels = [block.labels for block in blocks if block.labels is not None]
    frame = pd.concat([block.frame for block in blocks])
    return Rows(frame, np.concatenate(labels) if labels else None)


def read_test(file: File, schema: Schema, layout: Layout = _DETECT) -> Table:
    """Labelled rows, with the features of a training table or the inputs of a model. New classes come last."""
    frames, labelled = [], []
    for frame, texts in _blocks(file, schema, layout, testing=True):
        if texts is None:
            raise UserError(f"{file}: test rows need the label column, {schema.label!r}")
        frames.append(frame)
        labelled.append(texts)
    if not frames:
        raise UserError(f"{file}: the table has no rows")
    texts = pd.api.types.union_categoricals(labelled)
    new = _new_classes(list(texts.categories), schema.classes)
    classes = (*schema.classes, *new)
    labels = np.array([*find(texts.categories, classes), -1])[texts.codes]
    if not np.any((labels >= 0) & (labels < len(schema.classes))):
        raise UserError(f"{file}: no row has one of the training classes, {listed(schema.classes)}")
    if new:
        log.warning("Training never saw class %s, so its test rows count as wrong", listed(new))
    if unlabelled := int((labels < 0).sum()):
        log.warning("Dropped %d test row(s) without a label", unlabelled)
    table = Table(pd.concat(frames), schema.label, classes, labels, rows_read=len(labels))
    return table.take(np.flatnonzero(labels >= 0)) if unlabelled else table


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


def _blocks(
    file: File, schema: Schema, layout: Layout, *, testing: bool
) -> Iterator[tuple[pd.DataFrame, pd.Categorical | None]]:
    schema = getattr(schema, "schema", schema)
    layout = replace(layout, missing=(*schema.missing, *layout.missing))
    with open_source(file, layout, schema) as source:
        places = schema.locate(source.header and source.names, len(source.names))
        source.keeps_empty_rows = not testing
        one_hot = _one_hot_places(schema, source) if testing and schema.label not in places else {}
        conformer = Conformer(schema, source.notation)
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
            rows = pd.RangeIndex(done, done + len(block[0]))
            labels = source.notation.texts(block[places[schema.label]]) if schema.label in places else None
            if one_hot:
                marks = [pd.Series(source.notation.texts(block[at])) for at in one_hot.values()]
                labels = pd.Categorical.from_codes(decode(marks, list(one_hot), place), list(one_hot))
            yield pd.DataFrame(columns, rows), labels
            done = rows.stop
    conformer.report()
