"""Putting a build on a board, and trying it there."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from dnm2hw.api.keywords import FilePath, Files, LayoutOptions, check_keywords
from dnm2hw.emission.board import Board, built_in_boards
from dnm2hw.emission.results import Mismatch
from dnm2hw.progress import log
from dnm2hw.text import counted

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd


@dataclass(frozen=True)
class RunResult:
    """How a board's answers compare with the model's."""

    rows: int
    mismatches: int  # rows on which they differ
    mismatch: Mismatch | None  # the first of them
    window: int | None = None  # for a model of signals, whose rows are windows of this many samples


def list_boards() -> list[Board]:
    """The boards that the option `board` knows by name."""
    return list(built_in_boards().values())


def flash(folder: FilePath = "build", *, persistent: bool = False) -> Path:
    """Load the bitstream of the build in `folder` onto its board, once it is verified, and return its path.

    `persistent` writes the flash memory, as is always done on iCE40 boards.
    """
    from dnm2hw.programming import on_board

    return on_board.flash(Path(folder), persistent=persistent)


def run(
    data: Files | pd.DataFrame | np.ndarray,
    port: str,
    folder: FilePath = "build",
    *,
    timeout: float = 1,
    **options: Unpack[LayoutOptions],
) -> RunResult:
    """Send the rows of `data` through the board on the serial `port`, and compare its answers with the model's.

    `folder` holds the build that is on the board. `timeout` is the seconds to wait for each reply.
    """
    from dnm2hw.api.hardware import values_in
    from dnm2hw.emission.build import read_build
    from dnm2hw.programming.on_board import run_on_board
    from dnm2hw.verification.mismatch import Vectors

    check_keywords(options, LayoutOptions)
    build = read_build(Path(folder))
    vectors = Vectors.of_values(build, *values_in(data, build.model, options))
    result = run_on_board(build, port, vectors, timeout)
    if result.repeats:
        log.warning("%s got no undamaged reply, and went again", counted(result.repeats, "request"))
    return RunResult(len(vectors), result.mismatches, result.mismatch, build.manifest.window)
