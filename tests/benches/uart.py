"""A board's top level under cocotbext-uart, and behind a pseudo-terminal."""

import json
import os
import select
import tty
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import Timer
from cocotbext.uart import UartSink, UartSource

from dnm2hw.gateware.uart.protocol import ANSWERED, END, WRONG_LENGTH, Reply, reply, request

BUILD = Path(os.environ["BUILD"])
MANIFEST = json.loads((BUILD / "manifest.json").read_text())
IDENTITY, BAUD = bytes.fromhex(MANIFEST["identity"]), MANIFEST["board"]["baud"]


class Line:
    def __init__(self, dut, skew=1.0):
        self.source, self.sink = UartSource(dut.rx, baud=BAUD * skew), UartSink(dut.tx, baud=BAUD)
        Clock(dut.clk, round(1000 / MANIFEST["board"]["clock_mhz"] * 1000), "ps", impl="gpi").start(start_high=False)

    async def exchange(self, sent):
        """All that comes back before the line has been quiet for three bytes."""
        await self.source.write(sent)
        await self.source.wait()
        heard = -1
        while heard < self.sink.count():
            heard = self.sink.count()
            await Timer(round(30e9 / BAUD), "ns")
        return bytes(self.sink.read_nowait())


@cocotb.test()
async def requests_are_answered_and_damage_is_survived(dut):
    line = Line(dut, skew=1.02)
    vectors = [
        [bytes.fromhex(word)[::-1] for word in vector.split()]
        for vector in (BUILD / "vectors.txt").read_text().splitlines()
    ]
    await Timer(1, "us")
    for number, (row, result) in enumerate(vectors[-34:], END - 4):  # the sequence bytes pass both that are escaped
        assert await line.exchange(request(number, row)) == reply(Reply(number, ANSWERED, IDENTITY, result))

    row, result = vectors[-1]
    good, answer = request(7, row), reply(Reply(7, ANSWERED, IDENTITY, result))
    for at in range(1, len(good) - 1):
        for damaged in good[:at] + good[at + 1 :], good[:at] + bytes([good[at] ^ 0x10]) + good[at + 1 :]:
            assert await line.exchange(damaged) == b""
        assert await line.exchange(good) == answer
    assert await line.exchange(good[:-3]) == b""  # cut short, so that only the next frame's first END closes it
    assert await line.exchange(good) == answer

    for wrong in b"", row + b"\0", row * 9:
        assert (await line.exchange(request(8, wrong))).startswith(bytes([END, 8, WRONG_LENGTH]))
    assert await line.exchange(good) == answer


@cocotb.test()
async def serves_a_terminal(dut):
    """Until the file `stop` appears. While the file `noise` is there, every other burst of requests loses a byte."""
    line = Line(dut)
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    (BUILD / "port").symlink_to(os.ttyname(theirs))
    await Timer(1, "us")
    requests = 0
    while not (BUILD / "stop").exists():
        if select.select([ours], [], [], 0.05)[0]:
            sent = os.read(ours, 4096)
            requests += 1
            lost = (BUILD / "noise").exists() and requests % 2 == 0
            os.write(ours, await line.exchange(sent[:2] + sent[3:] if lost else sent))
