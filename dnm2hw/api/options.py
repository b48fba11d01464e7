"""From keywords to the checked objects that the lower layers take.

Each function picks the keywords that its object has fields for, so a new option needs a line here only if its value
has to be converted.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields, replace
from numbers import Integral
from operator import index
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from dnm2hw.errors import UsageError
from dnm2hw.model import load
from dnm2hw.model.front_end import check_window

if TYPE_CHECKING:
    from dnm2hw.data import Layout, Reading, Splitting, Table
    from dnm2hw.emission.design import Options
    from dnm2hw.settings import Settings
    from dnm2hw.verification.checks import Checks

Keywords = Mapping[str, Any]

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}
_CLASSES = ("positive", "normal")
_REPEATABLE = ("missing", "label", "ignore", "keep", "categorical", "without")


def layout_of(options: Keywords) -> Layout:
    """How a file is cut into cells."""
    from dnm2hw.data import Layout

    given = _pick(options, Layout)
    if given.get("separator") in _SEPARATORS:
        given["separator"] = _SEPARATORS[given["separator"]]
    given["radix"] = {str(column): radix for column, radix in given.get("radix", {}).items()}
    return Layout(**given)


def reading_of(options: Keywords) -> Reading:
    """What the columns are for, with the layout."""
    from dnm2hw.data import Reading

    if options.get("window") is not None:
        check_window(index(options["window"]))
    return Reading(**_pick(options, Reading), layout=layout_of(options))


def splitting_of(options: Keywords) -> Splitting:
    """Where the test rows come from."""
    from dnm2hw.data import Splitting

    given = _pick(options, Splitting)
    given["test"] = given.get("test") or None  # the command line gives an empty tuple
    if given["test"] and given.get("test_size"):
        raise UsageError("give --test or --test-size, not both")
    return Splitting(**given, by_order=options.get("split_by_order", False))


def settings_of(options: Keywords) -> Settings:
    """All that training takes but the formats, which `with_formats` adds once the table is read."""
    from dnm2hw.data.cells import tidy
    from dnm2hw.settings import Settings

    given = _pick(options, Settings)
    given.pop("formats", None)
    if isinstance(given.get("class_weight"), Mapping):
        given["class_weight"] = {tidy(label): weight for label, weight in given["class_weight"].items()}
    if isinstance(given.get("ports_like"), str | PathLike):
        given["ports_like"] = load(given["ports_like"])
    return Settings(**given)


def with_formats(settings: Settings, formats: Mapping[str, str] | None, table: Table) -> Settings:
    """`settings` with the formats that are declared for the columns of `table`."""
    from dnm2hw.sample.columns import parse_formats

    return replace(settings, formats=parse_formats(formats or {}, table))


def with_teacher(settings: Settings, table: Table, data: Any) -> Settings:
    """`settings` with their teacher, if they have one, fitted to the columns of `table`, which was read from `data`."""
    from dnm2hw.data.frames import as_frame
    from dnm2hw.sample.predictor import predictor_for

    if settings.teacher is None:
        return settings
    in_memory = not table.windows and len(getattr(data, "shape", ())) == 2
    return replace(settings, teacher=predictor_for(settings.teacher, table, as_frame(data) if in_memory else None))


def hardware_of(options: Keywords) -> Options:
    """What is asked of the emitted design."""
    from dnm2hw.emission.board import load_board
    from dnm2hw.emission.design import Options

    given = _pick(options, Options)
    for name, convert in (("board", load_board), ("pipeline", index), ("clock_mhz", float)):
        if name in given:
            given[name] = convert(given[name])
    return Options(**given)


def checks_of(options: Keywords) -> Checks:
    """How hard the Verilog is checked."""
    from dnm2hw.verification.checks import Checks

    return Checks(**_pick(options, Checks))


def _pick(options: Keywords, kind: type) -> dict[str, Any]:
    """The options that the dataclass `kind` has fields for. One that is None keeps its default."""
    names = [field.name for field in fields(kind) if options.get(field.name) is not None]
    return {name: _plain(name, options[name]) for name in names}


def _plain(name: str, value: Any) -> object:
    if name in _CLASSES:
        from dnm2hw.data.cells import tidy

        return tidy(value)
    if name in _REPEATABLE:
        return (str(value),) if isinstance(value, str | Integral) else tuple(map(str, value))
    return value.item() if isinstance(value, np.generic) else value  # a sweep may give NumPy's numbers
