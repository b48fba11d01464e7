"""The report and its figures, of a model or of a build."""

from __future__ import annotations

import dataclasses
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from dnm2hw.api.keywords import FilePath, Files
from dnm2hw.api.records import add_record, record_for, record_in
from dnm2hw.api.seal import write_sealed
from dnm2hw.emission.build import PAGE, Build, read_build, working_on
from dnm2hw.errors import UsageError, UserError
from dnm2hw.model import CurvePoint, Model, load, published
from dnm2hw.report.html.page import page
from dnm2hw.report.pictures import picture_files
from dnm2hw.report.record import Record
from dnm2hw.report.subject import Subject

if TYPE_CHECKING:
    from dnm2hw.api.models import ModelSource
    from dnm2hw.api.training import TrainingResult
    from dnm2hw.data import Layout, Table


def write_report(
    source: Build | TrainingResult | ModelSource | None = None,
    path: FilePath | None = None,
    *,
    data: Files | None = None,
    layout: Layout | None = None,
    group: str | None = None,
    positive: str | None = None,
    normal: str | None = None,
    figures: FilePath | None = None,
    format: str = "svg",
) -> Path:
    """Write one self-contained HTML page, and return its path.

    `source` is a build or its folder, a Model or its file, the result of `train_model`, or a fitted estimator. By
    default it is the folder build, or model.json if that has not been built. `data` holds labelled rows to score the
    circuit on, cut into cells as `layout` says. With `figures`, each figure is also saved there, as svg or png.

    `group` names a column of `data` whose rows may be alike, which the confidence intervals then allow for. For a
    detector, `positive` or `normal` names the class of `data` that is the anomaly, or that is normal.
    """
    if data is None and (group, positive, normal) != (None, None, None):
        raise UsageError("--group, --positive and --normal are about the rows of --data, so give that too")
    source = _latest() if source is None else source
    subject = _subject(source)
    target = _beside(source, subject) if path is None else Path(path)
    if target.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"the report's name ends in .html, and {target} does not")
    if data is not None:
        table = _read_given(data, subject.model, layout, group, positive, normal)
        subject = dataclasses.replace(subject, tested=subject.view.assess(table, f"given {subject.view.row}s"))
    drawn = {} if figures is None else picture_files(subject, Path(figures), format)
    if subject.build and target.resolve() == (subject.build.folder / PAGE).resolve():
        with working_on(subject.build.folder) as (build, files):  # so that the next build removes the page
            if build.digest != subject.build.digest:
                raise UserError(f"another run has changed {build.folder}; make the report again")
            write_sealed(drawn)
            files.add(PAGE, page(subject))
    else:
        write_sealed({target: page(subject)} | drawn)
    return target


def add_page(folder: Path, record: Record, curve: tuple[CurvePoint, ...] = ()) -> Path:
    """Put the page of a build into its folder, with the `record` of its training.

    The folder's model has no `curve`, and the page shows only its figures.
    """
    add_record(record, folder)
    with working_on(folder) as (build, files):
        files.add(PAGE, page(Subject(replace(build.model, curve=curve), build, record=record)))
    return folder / PAGE


def _read_given(
    data: Files, model: Model, layout: Layout | None, group: str | None, positive: str | None, normal: str | None
) -> Table:
    from dnm2hw.data import Layout, Reading, read_test  # here, since pandas is slow to load
    from dnm2hw.data.sides import sides_of

    schema = model.schema
    if positive is not None or normal is not None:
        if not schema.detecting:
            raise UserError("--positive and --normal sort the labels for a detector, and this model is none")
        schema = dataclasses.replace(schema, sides=sides_of(Reading(task="anomaly", positive=positive, normal=normal)))
    table = read_test(data, schema, layout or Layout(), group)
    if group and table.groups is None:
        raise UserError(f"--group needs a column {group!r} in every file of the data")
    return table


def _latest() -> Path:
    model, built = Path("model.json"), Path("build", "model.json")
    if not built.is_file() or (model.is_file() and published(load(model)) != published(load(built))):
        return model
    return built.parent


def _subject(source: object) -> Subject:
    where = getattr(source, "folder", source)
    if not isinstance(where, str | PathLike):
        if not isinstance(model := getattr(source, "model_", None) or getattr(source, "model", source), Model):
            raise UserError(f"a report is of a build, a model or a fitted estimator, not a {type(source).__name__}")
        return Subject(model, record=record_for(source, model))
    if Path(where).is_dir():
        build = read_build(Path(where))
        return Subject(build.model, build, record=record_in(build))
    model = load(where)
    return Subject(model, record=record_for(where, model))


def _beside(source: object, subject: Subject) -> Path:
    if subject.build:
        return subject.build.folder / PAGE
    return Path(source).with_suffix(".html") if isinstance(source, str | PathLike) else Path(PAGE)
