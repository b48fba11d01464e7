"""The emitted Verilog under other people's drivers, and the host's driver against the emitted Verilog."""

import os
import time

import pytest
from hardware import QUICK_BOARD, fails, needs, passes_bench, start_bench, succeeds
from random_models import random_model

import dnm2hw
from dnm2hw.model import CategoryInput

pytestmark = needs("iverilog")


def board_build(folder, soma, seed=3, **options):
    (folder / "quick.toml").write_text(QUICK_BOARD)
    model = random_model(seed, soma, dendrites=10, classes=4)
    return dnm2hw.emit(model, folder / "build", board=folder / "quick.toml", **options)


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    return board_build(tmp_path_factory.mktemp("board"), "vote", pipeline=3, scores=True)


def test_cocotbext_axi(build):
    passes_bench("axis", "packets_survive_gaps_back_pressure_and_reset", build, build.manifest.top)


def test_cocotbext_uart(build):
    passes_bench("uart", "requests_are_answered_and_damage_is_survived", build, build.manifest.board_top)


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    """A simulated board behind a pseudo-terminal, and a table for it."""
    build = board_build(tmp_path_factory.mktemp("terminal"), "vote", interface="comb")
    lines = [[input_.column for input_ in build.model.inputs]]
    for row in range(9):
        lines.append(
            [
                input_.categories[0] if isinstance(input_, CategoryInput) else f"{(row - 3) * 1.75}"
                for input_ in build.model.inputs
            ]
        )
    (build.folder / "rows.csv").write_text("".join(",".join(line) + "\n" for line in lines))
    process = start_bench("uart", "serves_a_terminal", build, build.manifest.board_top)
    while not (build.folder / "port").exists():
        assert process.poll() is None, (build.folder / "serves_a_terminal.log").read_text()
        time.sleep(0.05)
    yield build.folder
    (build.folder / "stop").touch()
    assert process.wait() == 0


def run_arguments(board, build, timeout=20):
    return "run", board / "rows.csv", "--port", board / "port", "--build", build, "--timeout", timeout


def test_run_agrees_with_the_simulated_board(board, caplog):
    assert "9 rows: 0 mismatches" in succeeds(*run_arguments(board, board))
    assert "went again" not in caplog.text


def test_run_recovers_from_lost_bytes(board, caplog):
    (board / "noise").touch()
    try:
        assert "9 rows: 0 mismatches" in succeeds(*run_arguments(board, board, timeout=1.5))
    finally:
        (board / "noise").unlink()
    assert "went again" in caplog.text


def test_run_notices_another_bitstream(board, tmp_path):
    other = board_build(tmp_path, "priority")
    assert "holds another design" in fails(*run_arguments(board, other.folder))


def test_run_times_out_on_a_silent_port(board):
    ours, theirs = os.openpty()
    try:
        printed = fails("run", board / "rows.csv", "--port", os.ttyname(theirs), "--build", board, "--timeout", 0.05)
    finally:
        os.close(ours)
        os.close(theirs)
    assert "timed out" in printed


def test_run_names_a_missing_port(board, tmp_path):
    assert "cannot use the serial port" in fails("run", board / "rows.csv", "--port", tmp_path / "no", "--build", board)
