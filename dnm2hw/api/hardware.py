"""From a model to verified Verilog, its size and speed, and a board."""

from os import PathLike
from pathlib import Path
from typing import Any

from dnm2hw.errors import UserError
from dnm2hw.flow import emit as emitting
from dnm2hw.flow import synth as synthesising
from dnm2hw.flow.boards import load_board
from dnm2hw.flow.build import Build
from dnm2hw.flow.design import Options
from dnm2hw.flow.results import Synthesis
from dnm2hw.model import Model, load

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

    The keywords are the options of `dnm2hw emit`.
    """
    options = Options(
        target=target,
        device=device,
        board=None if board is None else load_board(board),
        interface=interface,
        pipeline=pipeline,
        clock_mhz=clock_mhz,
        name=name,
        scores=scores,
        saturate=saturate,
    )
    circuit = load(model) if isinstance(model, str | PathLike) else getattr(model, "model_", model)
    if not isinstance(circuit, Model):
        raise UserError(f"emit takes a model, its file or a fitted classifier, not this {type(model).__name__}")
    return emitting.emit(circuit, Path(folder), options)


def synth(folder: Where = "build", *, place: bool = True) -> Synthesis:
    """Synthesise a build and, with `place`, place and route it. One for a board gets its bitstream."""
    return synthesising.synth(Path(folder), place_and_route=place)
