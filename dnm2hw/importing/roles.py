"""Which of a table's columns are the ensemble's features, and which is the label."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from dnm2hw.data import Reading, Schema
from dnm2hw.data.cells import fold, tidy
from dnm2hw.data.infer.labels import LABEL_NAMES, default_label
from dnm2hw.data.infer.roles import new_name
from dnm2hw.data.source import Source
from dnm2hw.data.table import column_among
from dnm2hw.errors import UserError
from dnm2hw.importing.ensemble import Ensemble
from dnm2hw.progress import log
from dnm2hw.sample.predictor import places_among
from dnm2hw.text import listed

_GLANCE = 64  # rows


class Roles(NamedTuple):
    """How to read a table for the ensemble."""

    schema: Schema  # its features are the ensemble's, in that order
    dtypes: Mapping[str, object]  # of the features, if the table is a data frame


def roles_in(source: Source, ensemble: Ensemble, reading: Reading, frame: pd.DataFrame | None) -> Roles:
    """Columns go by name if both `source` and the ensemble have names, and else by position. `frame` is its origin."""
    given = [reading.label] if isinstance(reading.label, str) else list(reading.label or ())
    if len(given) > 1 or source.windows:
        raise UserError("trees take a table of rows, with at most one column as its label")
    label = column_among(source.names, given[0]) if given else source.label
    set_aside = {label, *source.index, *(column_among(source.names, column) for column in reading.ignore)}
    if source.header and source.header[0] in ("", "Unnamed: 0") and all(source.header[1:] or [""]):
        set_aside.add(source.names[0])  # the index that pandas writes
    free = [name for name in source.names if name not in set_aside]
    by_name = bool(ensemble.names and source.header)
    columns, guess = (_by_name if by_name else _by_position)(ensemble, free, has_label=bool(label))
    if guess:
        log.info("Taking %r as the label; --label chooses another, and --ignore none", guess)

    names = ensemble.names if ensemble.names and not by_name else tuple(columns)
    renamed = dict(zip(columns, names, strict=True))
    header = tuple(renamed.get(column, column) for column in source.names)
    dtypes = {} if frame is None else dict(zip(header, frame.dtypes, strict=True))
    radix = source.radix | {column_among(source.names, column): base for column, base in reading.layout.radix.items()}
    flags = _flags(source)
    needed = {
        name: _categories(ensemble, feature, dtypes.get(name)) or (("False", "True") if column in flags else None)
        for feature, (column, name) in enumerate(renamed.items())
    }
    schema = Schema(
        label or guess or new_name("class" if ensemble.class_count else "value", header),
        names,
        header,
        needed,
        tuple(reading.layout.missing),
        radix={renamed[column]: base for column, base in radix.items() if column in renamed and base != "dec"},
    )
    return Roles(schema, dtypes)


def _by_name(ensemble: Ensemble, free: list[str], *, has_label: bool) -> tuple[list[str], str | None]:
    """The features' columns, and one that looks like the label: by its name, as the last, or as the only other."""
    places = places_among(ensemble.names, free)
    if absent := [name for name, place in zip(ensemble.names, places, strict=True) if place < 0]:
        raise UserError(f"the model needs {listed(absent)}, but the columns of the data are {listed(free)}")
    columns = [free[place] for place in places]
    if twice := [name for name in columns if free.count(name) > 1]:
        raise UserError(f"more than one column is called {twice[0]!r}")
    others = [free[place] for place in sorted(set(range(len(free))).difference(places))]
    if has_label or not others:
        return columns, None
    guess = default_label(others)
    return columns, guess if fold(guess) in LABEL_NAMES or guess == free[-1] or len(others) == 1 else None


def _by_position(ensemble: Ensemble, free: list[str], *, has_label: bool) -> tuple[list[str], str | None]:
    """The features' columns, and the label if there is one column too many."""
    count = ensemble.model.num_feature
    guess = default_label(free) if len(free) == count + 1 and not has_label else None
    columns = [name for name in free if name != guess]
    if len(columns) != count:
        raise UserError(
            f"the model's {count} features go by position, but there are {len(free)} columns; "
            "set any others aside with --label and --ignore"
        )
    return columns, guess


def _flags(source: Source) -> set[str]:
    """The columns that start with True and False, which the libraries read as 1 and 0."""
    flags = set()
    for name, cells in zip(source.names, next(source.blocks(), ()), strict=False):
        texts = {tidy(cell).casefold() for cell in cells[:_GLANCE].to_pylist()} - {""}
        if texts and texts <= {"false", "true"}:
            flags.add(name)
    return flags


def _categories(ensemble: Ensemble, feature: int, dtype: object) -> tuple[str, ...] | None:
    """The names of a feature's codes. A library that does not keep them took those of the data frame, or numbers."""
    if feature in ensemble.categories:
        return ensemble.categories[feature]
    if feature in ensemble.coded and isinstance(dtype, pd.CategoricalDtype):
        return tuple(map(tidy, dtype.categories))
    return None
