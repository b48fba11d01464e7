"""The host's driver on a mock wire. tests/gateware has it on the emitted Verilog."""

import random

import pytest
from random_models import random_model

from dnm2hw.emission.board import load_board
from dnm2hw.emission.design import Design, Options
from dnm2hw.emission.manifest import manifest_of
from dnm2hw.gateware.uart import protocol
from dnm2hw.programming.serial_link import Link

MANIFEST = manifest_of(Design(random_model(0), Options(board=load_board("icestick")), 1))
ROWS = [random.Random(seed).randbytes(10) for seed in range(1000)]


class Wire:
    """A board that answers a row's first byte and is deaf meanwhile. `turns` counts the waits for USB's latency."""

    port, baudrate, in_waiting = "mock", 115_200, 0

    def __init__(self, loss=0.0, late=()):
        self.loss, self.late, self.rng = loss, late, random.Random(0)
        self.turns, self.parser, self.replies = 0, protocol.ReplyParser(), b""

    def write(self, sent):
        self.turns += 1
        deaf = 0
        for byte in sent:
            deaf -= 1
            if deaf < 0 and self.rng.random() >= self.loss:
                for request in self.parser.feed(bytes([byte])):  # a row's first byte stands where a status would
                    identity, result = bytes.fromhex(MANIFEST.identity), bytes([request.status])
                    reply = protocol.reply(protocol.Reply(request.sequence, protocol.ANSWERED, identity, result))
                    self.replies, deaf = self.replies + reply, len(reply) - 1

    def read(self, size):
        if self.turns in self.late:
            return b""
        replies, self.replies = self.replies, b""
        return replies


def test_many_rows_share_one_wait_and_none_meets_a_deaf_board():
    wire = Wire()
    link = Link(wire, MANIFEST, 0.01)
    assert link.classify(ROWS) == [row[0] for row in ROWS]
    assert link.repeats == 0 and wire.turns <= len(ROWS) / 50


@pytest.mark.parametrize("faults", [{"loss": 0.002}, {"late": (2, 3)}])
def test_each_answer_stays_with_its_row(faults):
    link = Link(Wire(**faults), MANIFEST, 0.01)
    assert link.classify(ROWS) == [row[0] for row in ROWS]
    assert link.repeats > 0
