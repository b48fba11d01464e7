"""Where the record of a training lies: beside its model's file, and in each build folder of that model."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from dnm2hw.errors import UserError
from dnm2hw.files import write_atomically
from dnm2hw.model import Model
from dnm2hw.report.record import Record, parse_record

if TYPE_CHECKING:
    from dnm2hw.emission.build import Build

_IN_FOLDER = "test_totals.json"


def check_record_replaceable(model_file: Path) -> None:
    """Raise a `UserError` if saving the record of `model_file` would destroy something else."""
    path = _beside(model_file)
    if path.exists() and not _read(path):
        raise UserError(f"{path} is in the way, and is no record of a training; move it, or choose another name")


def save_record(record: Record, model_file: Path) -> None:
    """Keep `record` beside the model's file."""
    check_record_replaceable(model_file)
    write_atomically(_beside(model_file), msgspec.json.encode(record))


def record_beside(model_file: Path, model: Model) -> Record | None:
    """The record of `model`, which is in `model_file`, unless there is none or it is of another model."""
    record = _read(_beside(model_file))
    return record and record.about(model)


def record_for(source: object, model: Model) -> Record | None:
    """That of `model`, if `source`, which is its file, a result of training or a fitted estimator, has one."""
    if isinstance(source, str | PathLike):
        return record_beside(Path(source), model)
    record = getattr(source, "record_", None) or getattr(source, "record", None)
    return record and record.about(model)


def add_record(record: Record, folder: Path) -> None:
    """Keep the `record` of its model in a build folder. There it holds until one of the design's files changes."""
    from dnm2hw.emission.build import working_on  # here, since Amaranth is slow to load and training needs none

    with working_on(folder) as (build, files):
        files.add(_IN_FOLDER, msgspec.json.encode(replace(record, digest=build.digest, curve=())))


def record_in(build: Build) -> Record | None:
    """That of `build`, if one was kept and no file has changed since."""
    record = _read(build.folder / _IN_FOLDER)
    return record if record and record.digest == build.digest else None


def _beside(model_file: Path) -> Path:
    return model_file.with_name(f"{model_file.name}.record")


def _read(path: Path) -> Record | None:
    return parse_record(path.read_bytes()) if path.is_file() else None
