"""From a model to verified Verilog, and its size and speed."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import numpy as np

from dnm2hw.api import emitting
from dnm2hw.api.keywords import EmitOptions, FilePath, Files, VerifyOptions, check_keywords, names_files
from dnm2hw.api.models import as_model
from dnm2hw.api.options import Keywords, checks_of, hardware_of, layout_of
from dnm2hw.api.records import add_record, record_for
from dnm2hw.emission.build import Build
from dnm2hw.emission.results import Synthesis, Verification
from dnm2hw.errors import UsageError, UserError
from dnm2hw.model import Model, Values
from dnm2hw.report.terminal.hardware import failure_text
from dnm2hw.synthesis import synth as synthesising
from dnm2hw.verification import verify as verifying
from dnm2hw.verification.checks import Checks
from dnm2hw.verification.export import check_exportable

if TYPE_CHECKING:
    import pandas as pd

    from dnm2hw.api.models import ModelSource


class VerificationFailed(UserError):
    """A build did not pass. The message shows the input on which it failed, and `verification` has the details."""

    def __init__(self, verification: Verification) -> None:
        super().__init__(verification)
        self.verification = verification

    def __str__(self) -> str:
        return failure_text(self.verification)


def emit(model: ModelSource, folder: FilePath = "build", **options: Unpack[EmitOptions]) -> Build:
    """Write the Verilog of `model`, any VHDL, its manifest and a test bench into `folder`.

    The folder's copy of the model has no curve, and names nothing unused. Any record of its training goes along.
    """
    check_keywords(options, EmitOptions)
    source, model = model, as_model(model)
    chosen = options.get("target") or options.get("board")
    hardware = hardware_of(options if chosen else {**options, "target": model.target})
    build = emitting.emit(model, Path(folder), hardware)
    if record := record_for(source, model):
        add_record(record, build.folder)
    return build


def verify(
    folder: FilePath = "build",
    data: Files | pd.DataFrame | np.ndarray | None = None,
    *,
    export_vectors: FilePath | None = None,
    **options: Unpack[VerifyOptions],
) -> Verification:
    """Check the build in `folder` against its model, also on the rows of `data`, or raise `VerificationFailed`.

    The rows are kept nowhere, unless `export_vectors` names a file for them, which the folder's bench can run.
    """
    check_keywords(options, VerifyOptions)
    export = None if export_vectors is None else Path(export_vectors)
    if export:
        if data is None:
            raise UsageError("--export-vectors writes the rows of --data; give that too")
        check_exportable(export)
    read_rows = None if data is None else partial(values_in, data, options=options)
    return verify_rows(Path(folder), checks_of(options), read_rows, export)


def verify_rows(
    folder: Path, checks: Checks, read_rows: verifying.RowReader | None, export: Path | None = None
) -> Verification:
    """`verify`, once the options are checked."""
    verification = verifying.verify(folder, checks, read_rows, export)
    if not verification.passed:
        raise VerificationFailed(verification)
    return verification


def values_in(data: Files | pd.DataFrame | np.ndarray, model: Model, options: Keywords) -> tuple[Values, int]:
    """The values of the model's inputs in a table, and its number of rows."""
    if not names_files(data):
        return model.read(data)
    from dnm2hw.data import read_rows  # here, since pandas is slow to load

    rows = read_rows(data, model.schema, layout_of(options))
    return model.values(rows.frame), len(rows)


def synth(folder: FilePath = "build", *, place: bool = True) -> Synthesis:
    """Synthesise the build in `folder` and, with `place`, place and route it. One for a board gets its bitstream."""
    return synthesising.synth(Path(folder), place_and_route=place)
