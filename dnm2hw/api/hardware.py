"""From a model to verified Verilog, its size and speed, and a board."""

from operator import index
from os import PathLike
from pathlib import Path
from typing import Any

from dnm2hw.api import emitting
from dnm2hw.emission.board import load_board
from dnm2hw.emission.build import Build
from dnm2hw.emission.design import Options
from dnm2hw.emission.results import Synthesis, Verification
from dnm2hw.errors import UserError
from dnm2hw.model import Model, Values, load
from dnm2hw.report.terminal.hardware_text import failure_text
from dnm2hw.synthesis import synth as synthesising
from dnm2hw.verification import verify as verifying

Where = str | PathLike[str]


def emit(
    model: Any,
    folder: Where = "build",
    *,
    target: str | None = None,
    device: str | None = None,
    board: Where | None = None,
    interface: str | None = None,
    pipeline: int | None = None,
    clock_mhz: float | None = None,
    name: str = "model",
    scores: bool = False,
    saturate: int | str | None = None,
) -> Build:
    """Write the Verilog, its manifest and a test bench. `model` is a Model, its file, or a fitted DendriticClassifier.

    The keywords are the options of `dnm2hw emit`. `saturate` sets the number ports: "wide", "none" for the narrow
    ones, or a width such as 16 or "s16". The folder's copy of the model has no curve, and names nothing unused.
    """
    options = Options(
        target=target,
        device=device,
        board=None if board is None else load_board(board),
        interface=interface,
        pipeline=None if pipeline is None else index(pipeline),  # a sweep may give NumPy's numbers
        clock_mhz=None if clock_mhz is None else float(clock_mhz),
        name=name,
        scores=scores,
        saturate=saturate,
    )
    circuit = load(model) if isinstance(model, str | PathLike) else getattr(model, "model_", model)
    if not isinstance(circuit, Model):
        raise UserError(f"emit takes a model, its file or a fitted classifier, not this {type(model).__name__}")
    return emitting.emit(circuit, Path(folder), options)


def verify(
    folder: Where = "build",
    data: Any = None,
    *,
    engine: str | None = None,
    proof_seconds: float = 60,
    require_proof: bool = False,
    gate_level: bool = False,
) -> Verification:
    """Check a build against its model, also on `data`: a table's file, a data frame or an array.

    A failure raises a UserError that shows the input. The keywords are the options of `dnm2hw verify`.
    """
    checks = verifying.Checks(
        engine=engine, proof_seconds=proof_seconds, require_proof=require_proof, gate_level=gate_level
    )
    result = verifying.verify(Path(folder), checks, None if data is None else lambda model: values_in(data, model))
    if not result.passed:
        raise UserError(failure_text(result))
    return result


def values_in(data: Any, model: Model, layout: Any = None) -> tuple[Values, int]:
    """The values of the model's inputs in a table, and its number of rows."""
    if not isinstance(data, str | PathLike):
        return model.read(data)
    from dnm2hw.data import Layout, read_rows  # here, since pandas is slow to load

    rows = read_rows(data, model, layout or Layout())
    return model.values(rows.frame), len(rows)


def synth(folder: Where = "build", *, place: bool = True) -> Synthesis:
    """Synthesise a build and, with `place`, place and route it. One for a board gets its bitstream."""
    return synthesising.synth(Path(folder), place_and_route=place)
