"""Loading a bitstream onto a board, and holding the board's answers to the model's."""

import re
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import serial
from msgspec.structs import replace

from dnm2hw import tools
from dnm2hw.emission.board import Board
from dnm2hw.emission.build import Build, working_on
from dnm2hw.emission.results import Mismatch
from dnm2hw.errors import UserError
from dnm2hw.programming.serial_link import Link
from dnm2hw.progress import log
from dnm2hw.text import counted, plain
from dnm2hw.verification.checks import Checks
from dnm2hw.verification.mismatch import Vectors, compare
from dnm2hw.verification.vectors import to_rows
from dnm2hw.verification.verify import verify

# openFPGALoader often exits with 0 after "CRC check : FAIL" or "Wait for CDONE FAIL". A line that starts with a tab
# names a bit of a status register, which may be left from an earlier load.
_COMPLAINT = re.compile(r"^(?!\t).*\b(fail(ed|ure)?|error|aborting|timeout)\b(?!\.\w)", re.I | re.M)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_PROGRESS_BAR = re.compile(r"\[[= ]*\] *[\d.]+%")


class BoardRun(NamedTuple):
    """How many of a board's answers were wrong, and the first."""

    mismatches: int
    mismatch: Mismatch | None
    repeats: int  # requests that had to be sent again


def flash(path: Path, *, persistent: bool = False) -> Path:
    """Only a bitstream that came from the folder's present Verilog is loaded, and only once that has passed."""
    with working_on(path) as (build, _):
        board = board_of(build)
        bitstream = build.bitstream.read_bytes() if build.bitstream.is_file() else b""
        if not build.synthesis or build.synthesis.bitstream_sha256 != sha256(bitstream).hexdigest():
            raise UserError(f"{path} holds no bitstream of its present Verilog; run `dnm2hw synth` first")
        if not board.programmer:
            raise UserError(
                f"{board.name} names no programmer; add one from `openFPGALoader --list-boards` to its file"
            )
        if not (loader := tools.find("openFPGALoader")):
            raise UserError("openFPGALoader is not installed; `apt install` or `brew install openfpgaloader` adds it")
        if not (verification := build.verification):
            log.info("%s has not been verified as it now stands, so that comes first", build.manifest.verilog)
            verification = verify(path, Checks())
        if verification.digest != build.digest:
            raise UserError(f"the build in {path} changed meanwhile; run `dnm2hw synth` again")
        if not verification.passed:
            raise UserError(f"the build in {path} failed its verification: {verification.failure}")
        options = ["--board", board.programmer, *(["--write-flash"] if persistent else [])]
        _load([loader, *options], build.bitstream.name, bitstream)
    return build.bitstream


def _load(command: list[str], name: str, bitstream: bytes) -> None:
    """From a copy, so that the bytes that were checked are those that are loaded."""
    with tools.scratch() as folder:
        (folder / name).write_bytes(bitstream)
        try:
            output, failed = tools.run([*command, name], folder, "openFPGALoader"), False
        except tools.ToolFailed as failure:
            output, failed = failure.output, True
    output = _COLOUR.sub("", output)
    if failed or _COMPLAINT.search(output):
        lines = [line for line in output.splitlines() if _COMPLAINT.match(line) or not _PROGRESS_BAR.search(line)]
        said = "".join(f"\n  {plain(line.strip())}" for line in lines if line.strip())
        raise UserError(f"openFPGALoader failed to load the board. It said:{said or ' nothing'}")


def run_on_board(build: Build, port: str, vectors: Vectors, timeout: float) -> BoardRun:
    """Send `vectors` through the serial `port`, and wait `timeout` seconds for each reply."""
    manifest = build.manifest
    try:
        with serial.Serial(port, board_of(build).baud, exclusive=True) as opened:
            link = Link(opened, manifest, timeout)
            link.greet()
            log.info("Sending %s", counted(len(vectors), "window" if manifest.window else "row"))
            beats = link.classify(to_rows(manifest, vectors.codes))
    except serial.SerialException as error:
        raise UserError(f"cannot use the serial port {port}: {error.strerror or error}") from error
    count, mismatch = compare(build, vectors, beats)
    return BoardRun(count, mismatch and replace(mismatch, subject="the board"), link.repeats)


def board_of(build: Build) -> Board:
    """It refuses a build that is for no board."""
    if not build.manifest.board:
        raise UserError(f"the build in {build.folder} is for no board; emit it with --board")
    return build.manifest.board
