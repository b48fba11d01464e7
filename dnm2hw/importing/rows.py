"""The user's rows, read as the ensemble needs them. They may have labels, and need not."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dnm2hw.data import Files, Reading, Schema, Table
from dnm2hw.data.cells import Notation, tidy
from dnm2hw.data.conform import Conformer
from dnm2hw.data.readers.files import naming
from dnm2hw.data.readers.forms import open_sources
from dnm2hw.data.source import Source
from dnm2hw.errors import UserError
from dnm2hw.importing.ensemble import Ensemble
from dnm2hw.importing.labels import class_names, truth_in
from dnm2hw.importing.roles import roles_in
from dnm2hw.progress import log
from dnm2hw.text import listed

Codes = Mapping[str, np.ndarray]  # by column of categories: the ensemble's code for each, and last for any other


@dataclass(frozen=True)
class Examples:
    """Rows that the ensemble may meet."""

    table: Table  # with the ensemble's features in its order; a row without a label has the ensemble's answer
    labelled: np.ndarray  # which rows have a label of their own
    answers: np.ndarray  # the ensemble's
    codes: Codes
    types: Mapping[str, str]  # for a table in memory, NumPy's letter for the kind of each feature

    def take(self, rows: np.ndarray) -> Examples:
        """The rows at these positions."""
        return replace(self, table=self.table.take(rows), labelled=self.labelled[rows], answers=self.answers[rows])


def matrix_of(features: pd.DataFrame, codes: Codes) -> np.ndarray:
    """A table's `features` as the ensemble takes them. Their categories are those for which `codes` was made."""
    columns = [codes[name][cells.cat.codes] if name in codes else cells for name, cells in features.items()]
    return np.column_stack(columns).astype(np.float64, copy=False)


def read_examples(data: Files | pd.DataFrame, ensemble: Ensemble, reading: Reading) -> Examples:
    """Every row of `data`."""
    layout = replace(reading.layout, missing=(*reading.layout.missing, *ensemble.missing))
    with open_sources(data, layout) as sources:
        frame = data if isinstance(data, pd.DataFrame) else None
        with naming(sources[0].file):
            schema, dtypes = roles_in(sources[0], ensemble, replace(reading, layout=layout), frame)
        features, labels = _read(sources, schema)
        files = sources.fingerprints()
    codes = _with_codes(features, ensemble)
    answers = _answers(ensemble, features, codes)
    # An array's columns must go on meaning what they do to the ensemble.
    keeps_order = tuple(column for column in schema.columns if column in schema.needed) == schema.features
    is_plain = schema.columns in (schema.features, (*schema.features, schema.label))
    table = Table(
        features,
        schema.label,
        class_names(ensemble, reading, labels, answers),
        answers,
        columns=schema.columns if keeps_order and not is_plain else (),
        rows_read=len(features),
        files=files,
        missing=schema.missing,
        radix=schema.radix,
    )
    kinds = {name: getattr(dtype, "kind", "") for name, dtype in dtypes.items()}
    return _labelled(table, truth_in(labels, table.classes, sources[0].notation), codes, kinds)


def read_more(data: Files | pd.DataFrame, ensemble: Ensemble, reading: Reading, like: Examples) -> Examples:
    """Further rows, with the columns, categories and classes of earlier ones."""
    schema = like.table.schema
    with open_sources(data, replace(reading.layout, missing=schema.missing), schema) as sources:
        features, labels = _read(sources, schema)
        table = replace(like.table, features=features, rows_read=len(features), files=sources.fingerprints())
    table = replace(table, labels=_answers(ensemble, features, like.codes))
    return _labelled(table, truth_in(labels, table.classes, sources[0].notation), like.codes, {})


def _answers(ensemble: Ensemble, features: pd.DataFrame, codes: Codes) -> np.ndarray:
    matrix = matrix_of(features, codes)
    return ensemble.opinion(matrix)[:, 0] if ensemble.link else ensemble.answers(ensemble.scores(matrix))


def _labelled(answered: Table, truth: np.ndarray, codes: Codes, types: Mapping[str, str]) -> Examples:
    answers, labelled = answered.labels, ~np.isnan(truth)
    table = replace(answered, labels=np.where(labelled, truth, answers).astype(answers.dtype))
    return Examples(table, labelled, answers, codes, types)


def _read(sources: Sequence[Source], schema: Schema) -> tuple[pd.DataFrame, pd.Series]:
    """The features, and the text of each row's label."""
    blocks: list[pd.DataFrame] = []
    for source in sources:
        with naming(source.file):
            blocks += _blocks(source, schema)
    if not blocks:
        raise UserError("the table has no rows")
    features = pd.concat(blocks, ignore_index=True)
    for name, categories in schema.needed.items():
        if categories is not None:
            known = features[name].where(features[name] < len(categories), -1)
            features[name] = pd.Categorical.from_codes(known, pd.Index(categories, dtype=object))
    labels = features.pop(schema.label)
    return features, labels


def _blocks(source: Source, schema: Schema) -> Iterator[pd.DataFrame]:
    source.check_size()
    conformer = Conformer(schema, source.notation)
    places = schema.locate(source.header and source.names, len(source.names))
    done = 0

    def place(row: int) -> str:
        return source.place(done + row)

    for block in source.blocks():
        frame = pd.DataFrame({name: conformer.values(name, block[places[name]], place) for name in schema.needed})
        texts = source.notation.texts(block[places[schema.label]]) if schema.label in places else None
        frame[schema.label] = pd.Series(texts, frame.index, object)
        done += len(frame)
        yield frame
    if unseen := +conformer.unseen:
        complaint = "%d value(s) in %s are of no category that the model knows, and count as missing"
        log.warning(complaint, unseen.total(), listed(list(unseen)))


def _with_codes(features: pd.DataFrame, ensemble: Ensemble) -> Codes:
    """Where the numbers in `features` are themselves the ensemble's codes, this turns them into categories."""
    codes = {}
    for feature, (name, cells) in enumerate(list(features.items())):
        if cells.dtype == "category":
            # A category such as "?" is read as a gap, so gaps must go its way.
            gaps = [code for code, category in enumerate(cells.cat.categories) if Notation().is_gap(category)]
            codes[name] = np.array([*range(len(cells.cat.categories)), gaps[0] if gaps else np.nan])
            continue
        if feature not in ensemble.coded:
            continue
        splits = (
            split for tree in ensemble.trees for node, split in tree.listed.items() if tree.feature[node] == feature
        )
        known = np.unique(np.concatenate([cells[cells >= 0], *(split[0] for split in splits)]))
        if (known % 1).any():
            raise UserError(f"the model takes {name!r} as the codes of categories, but it holds fractions")
        features[name] = pd.Categorical.from_codes(pd.Index(known).get_indexer(cells), [*map(tidy, known)])
        codes[name] = np.append(known, np.nan)
    return codes
