"""The user's rows, read as the ensemble needs them. They may have labels, and need not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from dnm2hw.data import Files, Reading, Schema, Table
from dnm2hw.data.cells import Notation, find, tidy
from dnm2hw.data.conform import Conformer
from dnm2hw.data.infer.labels import default_label
from dnm2hw.data.infer.roles import new_name
from dnm2hw.data.readers.files import naming
from dnm2hw.data.readers.forms import open_sources
from dnm2hw.data.source import Source
from dnm2hw.data.table import column_among
from dnm2hw.errors import UserError
from dnm2hw.importing.ensemble import Ensemble
from dnm2hw.metrics import Confusion
from dnm2hw.progress import log
from dnm2hw.sample.predictor import in_sorted_order, places_among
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

    def take(self, rows: np.ndarray) -> "Examples":
        """The rows at these positions."""
        return replace(self, table=self.table.take(rows), labelled=self.labelled[rows], answers=self.answers[rows])


def matrix_of(features: pd.DataFrame, codes: Codes) -> np.ndarray:
    """A table's `features` as the ensemble takes them. Their categories are those for which `codes` was made."""
    columns = [codes[name][cells.cat.codes] if name in codes else cells for name, cells in features.items()]
    return np.column_stack(columns).astype(np.float64, copy=False)


def read_examples(data: Files | pd.DataFrame, ensemble: Ensemble, reading: Reading) -> Examples:
    """Every row of `data`. Columns go by name if both it and the ensemble have names, and else by position."""
    layout = replace(reading.layout, missing=(*reading.layout.missing, *ensemble.missing))
    with open_sources(data, layout) as sources:
        first = sources[0]
        with naming(first.file):
            columns, label = _roles(first, ensemble, reading)
            radix = {column_among(first.names, column): radix for column, radix in layout.radix.items()}
        names = tuple(columns if first.header or not ensemble.names else ensemble.names)
        dtypes = {}
        if isinstance(data, pd.DataFrame):
            dtypes = {name: data.dtypes.iloc[first.names.index(at)] for name, at in zip(names, columns, strict=True)}
        needed = {name: _categories(ensemble, feature, dtypes.get(name)) for feature, name in enumerate(names)}
        renamed = dict(zip(columns, names, strict=True))
        header = tuple(renamed.get(column, column) for column in first.names)
        radix = {renamed.get(column, column): radix for column, radix in (first.radix | radix).items()}
        schema = Schema(
            label or new_name("class" if ensemble.class_count else "value", header),
            names,
            header,
            needed,
            tuple(layout.missing),
            radix=radix,
        )
        features, texts = _read(sources, schema)
        files = sources.fingerprints()
    codes = _with_codes(features, ensemble)
    opinion = ensemble.opinion(matrix_of(features, codes))
    classes = _classes(ensemble, reading, label, texts, opinion)
    # An array's columns must go on meaning what they do to the ensemble.
    keeps_order = [column for column in header if column in needed] == list(names)
    table = Table(
        features,
        schema.label,
        classes,
        np.zeros(0),
        columns=header if keeps_order and header not in (names, (*names, label)) else (),
        rows_read=len(features),
        files=files,
        missing=schema.missing,
        radix={name: radix[name] for name in names if radix.get(name, "dec") != "dec"},
    )
    return _labelled(table, texts, opinion, codes, {name: dtype.kind for name, dtype in dtypes.items()})


def read_more(data: Files | pd.DataFrame, ensemble: Ensemble, reading: Reading, like: Examples) -> Examples:
    """Further rows, with the columns, categories and classes of earlier ones."""
    schema = like.table.schema
    with open_sources(data, replace(reading.layout, missing=schema.missing), schema) as sources:
        features, texts = _read(sources, schema)
        table = replace(like.table, features=features, rows_read=len(features), files=sources.fingerprints())
    opinion = ensemble.opinion(matrix_of(features, like.codes))
    return _labelled(table, texts, opinion, like.codes, {})


def _roles(source: Source, ensemble: Ensemble, reading: Reading) -> tuple[list[str], str | None]:
    """The column of each of the ensemble's features, and that of the label if there is one."""
    given = [reading.label] if isinstance(reading.label, str) else list(reading.label or ())
    if len(given) > 1 or source.windows:
        raise UserError("trees take a table of rows, with at most one column as its label")
    label = column_among(source.names, given[0]) if given else source.label
    set_aside = {label, *source.index, *(column_among(source.names, column) for column in reading.ignore)}
    free = [name for name in source.names if name not in set_aside]
    count = ensemble.model.num_feature
    if ensemble.names and source.header:
        places = places_among(ensemble.names, free)
        if absent := [name for name, place in zip(ensemble.names, places, strict=True) if place < 0]:
            raise UserError(f"the model needs {listed(absent)}, but the columns of the data are {listed(free)}")
        columns = [free[place] for place in places]
        if not label and (others := [name for name in free if name not in set(columns)]):
            guess = default_label(others)
            label = guess if len(others) == 1 or guess != others[-1] or guess == free[-1] else None
        return columns, label
    if not label and len(free) == count + 1:
        label = default_label(free)
        free.remove(label)
    if len(free) != count:
        raise UserError(
            f"the model's {count} features go by position, but there are {len(free)} columns; "
            "set the others aside with --label and --ignore"
        )
    return free, label


def _categories(ensemble: Ensemble, feature: int, dtype: object) -> tuple[str, ...] | None:
    """The names of a feature's codes. A library that does not keep them took those of the data frame, or numbers."""
    if feature in ensemble.categories:
        return ensemble.categories[feature]
    is_coded = feature in ensemble.coded and isinstance(dtype, pd.CategoricalDtype)
    return tuple(map(tidy, dtype.categories)) if is_coded else None  # type: ignore[attr-defined]


def _read(sources: Sequence[Source], schema: Schema) -> tuple[pd.DataFrame, pd.Series]:
    """The features, and the text of each row's label."""
    frames, labels = [], []
    for source in sources:
        with naming(source.file):
            source.check_size()
            conformer = Conformer(schema, source.notation)
            places = schema.locate(source.header and source.names, len(source.names))
            done = 0
            for block in source.blocks():

                def place(row: int, first: int = done, source: Source = source) -> str:
                    return source.place(first + row)

                cells = {name: conformer.values(name, block[places[name]], place) for name in schema.needed}
                frames.append(pd.DataFrame(cells))
                texts = source.notation.texts(block[places[schema.label]]) if schema.label in places else None
                labels.append(pd.Series(texts, frames[-1].index, object))
                done += len(block[0])
            if unseen := +conformer.unseen:
                log.warning(
                    "%d value(s) in %s are of no category that the model knows, and count as missing",
                    unseen.total(),
                    listed(list(unseen)),
                )
    if not frames:
        raise UserError("the table has no rows")
    features = pd.concat(frames, ignore_index=True)
    for name, categories in schema.needed.items():
        if categories is not None:
            known = features[name].where(features[name] < len(categories), -1)
            features[name] = pd.Categorical.from_codes(known, pd.Index(categories, dtype=object))
    return features, pd.concat(labels, ignore_index=True)


def _with_codes(features: pd.DataFrame, ensemble: Ensemble) -> Codes:
    """Where the numbers in `features` are themselves the ensemble's codes, this turns them into categories."""
    codes = {}
    for feature in sorted(ensemble.coded):
        name = features.columns[feature]
        cells = features[name]
        if cells.dtype == "category":
            # A category such as "?" is read as a gap, so gaps must go its way.
            gaps = [code for code, category in enumerate(cells.cat.categories) if Notation().is_gap(category)]
            codes[name] = np.array([*range(len(cells.cat.categories)), gaps[0] if gaps else np.nan])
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


def _classes(
    ensemble: Ensemble, reading: Reading, label: str | None, texts: pd.Series, opinion: np.ndarray
) -> tuple[str, ...]:
    """Their names in the ensemble's order. A saved file has only their numbers."""
    count = ensemble.class_count
    if reading.classes:
        given = tuple(map(tidy, reading.classes))
        if len(set(given) - {""}) != len(given) or len(given) != count:
            raise UserError(f"the model has {count or 'no'} classes, and --classes names each once, in its order")
        return given
    if ensemble.classes or not count:
        return ensemble.classes
    numbers, found = tuple(map(str, range(count))), in_sorted_order(texts.dropna().unique())
    if len(found) != count:
        if reading.label and min(find(found, numbers), default=0) < 0:
            raise UserError(
                f"the model has {count} classes, but {label!r} holds {listed(found)}; give their --classes in its order"
            )
        return numbers
    if find(found, numbers) != list(range(count)):
        known = texts.notna().to_numpy()
        truth = pd.Index(found).get_indexer(texts[known])
        counts = np.asarray(Confusion.of(truth, opinion.argmax(axis=1)[known], count).counts)
        if counts[linear_sum_assignment(counts, maximize=True)].sum() > counts.trace():
            raise UserError(
                f"the model's answers do not fit the order {listed(found)}; give its --classes in its own order"
            )
        log.info("Taking the model's classes to be %s, in that order; --classes gives another", listed(found))
    return tuple(found)


def _labelled(table: Table, texts: pd.Series, opinion: np.ndarray, codes: Codes, types: Mapping[str, str]) -> Examples:
    spelled = pd.Categorical(texts)
    if table.classes:
        truth = np.array([*find(spelled.categories, table.classes), -1])[spelled.codes]
        labelled, answers = truth >= 0, opinion.argmax(axis=1)
    else:
        truth = np.array([*map(Notation().number, spelled.categories), None], float)[spelled.codes]
        labelled, answers = np.isfinite(truth), opinion[:, 0]
    if strange := np.count_nonzero(~labelled & (spelled.codes >= 0)):
        log.warning(
            "In %d row(s), %r holds nothing that the model could answer, so they count as unlabelled",
            strange,
            table.label,
        )
    return Examples(replace(table, labels=np.where(labelled, truth, answers)), labelled, answers, codes, types)
