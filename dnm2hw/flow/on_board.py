"""Loading a bitstream onto a board, and holding the board's answers to the model's."""

from pathlib import Path
from typing import NamedTuple

import serial

from dnm2hw.errors import UserError
from dnm2hw.flow import tools
from dnm2hw.flow.boards import Board
from dnm2hw.flow.build import Build, working_on
from dnm2hw.flow.mismatch import Vectors, compare
from dnm2hw.flow.results import Mismatch
from dnm2hw.flow.serial_link import Link
from dnm2hw.flow.vectors import to_beats
from dnm2hw.progress import log


class BoardRun(NamedTuple):
    mismatches: int
    mismatch: Mismatch | None
    repeats: int  # requests that had to be sent again


def flash(path: Path, *, persistent: bool = False) -> Path:
    """Only a bitstream that came from the folder's present Verilog is loaded."""
    with working_on(path) as (build, _):
        board = board_of(build)
        if not (build.synthesis and build.synthesis.bitstream and build.bitstream.is_file()):
            raise UserError(f"{path} holds no bitstream of its present Verilog; run `dnm2hw synth` first")
        if build.verification and not build.verification.passed:
            raise UserError(f"the build in {path} failed its verification: {build.verification.failure}")
        if not board.programmer:
            raise UserError(
                f"{board.name} names no programmer; add one from `openFPGALoader --list-boards` to its file"
            )
        if not (loader := tools.find("openFPGALoader")):
            raise UserError("openFPGALoader is not installed; `apt install` or `brew install openfpgaloader` adds it")
        command = [
            loader,
            "--board",
            board.programmer,
            *(["--write-flash"] if persistent else []),
            build.bitstream.name,
        ]
        tools.run(command, path, "openFPGALoader")
    return build.bitstream


def run_on_board(build: Build, port: str, vectors: Vectors, timeout: float) -> BoardRun:
    manifest = build.manifest
    try:
        with serial.Serial(port, board_of(build).baud, exclusive=True) as opened:
            link = Link(opened, manifest, timeout)
            link.greet()
            log.info("Sending %s rows", f"{len(vectors):,}")
            beats = [
                link.classify(row.tobytes()) for row in to_beats(vectors.codes, manifest.inputs, manifest.input_bytes)
            ]
    except serial.SerialException as error:
        raise UserError(f"cannot use the serial port {port}: {error.strerror or error}") from error
    return BoardRun(*compare(build, vectors, beats), link.repeats)


def board_of(build: Build) -> Board:
    if not build.manifest.board:
        raise UserError(f"the build in {build.folder} is for no board; emit it with --board")
    return build.manifest.board
