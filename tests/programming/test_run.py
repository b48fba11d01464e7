"""`dnm2hw run` with each head. The serial port leads to the gates of the emitted top level."""

from contextlib import nullcontext

import numpy as np
import pytest
import serial
from c_header import awkward_rows
from hardware import QUICK_BOARD, fails, succeeds
from random_models import random_head_model
from random_signals import random_signal_head_model

import dnm2hw
from dnm2hw.verification.clocked import _Module


class Port:
    """Both ends have exactly the same rate, so one look at tx in each bit's time will do."""

    port, in_waiting = "mock", 0

    def __init__(self, build):
        self.board = _Module(build.verilog, build.manifest, build.manifest.board_top, "clk")
        self.baudrate, self.divisor, self.heard = build.manifest.board.baud, build.manifest.board.divisor, b""

    def reset_input_buffer(self):
        self.heard = b""

    def write(self, sent):
        levels = [1, *(level for byte in sent for level in (0, *(byte >> at & 1 for at in range(8)), 1)), *[1] * 400]
        tx = map(self._pass_a_bit, levels)
        for level in tx:
            if level == 0:
                self.heard += bytes([sum(next(tx) << at for at in range(8))])

    def read(self, size):
        heard, self.heard = self.heard, b""
        return heard

    def _pass_a_bit(self, level):
        self.board.run({"rx": level}, self.divisor)
        return self.board.read("tx")


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (random_head_model(3, "regression", "luts"), {"interface": "comb"}),
        (random_signal_head_model(3, "detector", window=7, features=2), {"scores": True}),
    ],
    ids=["regression", "detector of a signal"],
)
def test_the_board_is_held_to_predict(model, options, tmp_path, monkeypatch):
    (tmp_path / "quick.toml").write_text(QUICK_BOARD)
    build = dnm2hw.emit(model, tmp_path, board=tmp_path / "quick.toml", **options)
    rows, port = awkward_rows(model, 12)[1], Port(build)
    rows.replace([np.nan, np.inf, -np.inf], 0).to_csv(tmp_path / "rows.csv", index=False)
    monkeypatch.setattr(serial, "Serial", lambda *_, **__: nullcontext(port))
    run = "run", tmp_path / "rows.csv", "--port", "mock", "--build", tmp_path
    assert f"12 {'windows' if model.window else 'rows'}: 0 mismatches" in succeeds(*run)

    monkeypatch.setattr("dnm2hw.programming.serial_link.Link.classify", lambda _, rows: [0x7F] * len(rows))
    assert "and the board gives" in fails(*run)
