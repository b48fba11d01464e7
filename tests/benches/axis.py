"""The stream core under cocotbext-axi's source and sink."""

import json
import os
import random
from itertools import count
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource

BUILD = Path(os.environ["BUILD"])


def pauses(seed, share):
    rng = random.Random(seed)
    return (rng.random() < share for _ in count())


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def packets_survive_gaps_back_pressure_and_reset(dut):
    manifest = json.loads((BUILD / "manifest.json").read_text())
    vectors = [
        [bytes.fromhex(word)[::-1] for word in line.split()]
        for line in (BUILD / "vectors.txt").read_text().splitlines()
    ]
    reset = {"reset": dut.aresetn, "reset_active_level": False}
    source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), dut.aclk, **reset)
    sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), dut.aclk, **reset)
    assert (source.byte_lanes, sink.byte_lanes) == (manifest["input_bytes"], manifest["output_bytes"])
    dut.aresetn.value = 1
    Clock(dut.aclk, 10, "ns").start(start_high=False)
    rng = random.Random(0)

    for gaps, pressure in (0, 0), (0.5, 0), (0, 0.5), (0.3, 0.7):
        sink.clear_pause_generator()
        sink.pause = True
        await source.send(b"".join(row for row, _ in vectors[:40]))  # these jam the pipeline, and the reset drops them
        await ClockCycles(dut.aclk, 30)
        dut.aresetn.value = 0
        await ClockCycles(dut.aclk, 2)
        dut.aresetn.value = 1

        source.set_pause_generator(pauses(1, gaps))
        sink.set_pause_generator(pauses(2, pressure))
        packets = [rng.sample(vectors, rng.randint(1, 12)) for _ in range(15)]
        for packet in packets:
            await source.send(b"".join(row for row, _ in packet))
        for packet in packets:
            assert (await sink.recv()).tdata == b"".join(result for _, result in packet)
        await ClockCycles(dut.aclk, 20)
        assert sink.empty()
