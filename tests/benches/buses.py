"""A core behind registers, under cocotbext-axi's and cocotbext-wishbone's masters. It shares no code with sim/."""

import json
import os
import random
from itertools import count
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge, Timer
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiResp
from cocotbext.wishbone.driver import WBOp, WishboneMaster

BUILD = Path(os.environ["BUILD"])
MANIFEST = json.loads((BUILD / "manifest.json").read_text())
MAP = MANIFEST["registers"]
FLAGS = {flag["name"]: 1 << flag["bit"] for name in ("status", "control") for flag in MAP[name]["flags"]}
rng = random.Random(0)


class Axi:
    unmapped = AxiResp.SLVERR

    def __init__(self, dut):
        self.clock, self.reset, self.active = dut.aclk, dut.aresetn, 0
        self.master = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axi"), dut.aclk, dut.aresetn, False)
        writing, reading = self.master.write_if, self.master.read_if
        writing.log.setLevel("WARNING")
        reading.log.setLevel("WARNING")
        for channel in writing.aw_channel, writing.w_channel, writing.b_channel, reading.ar_channel, reading.r_channel:
            channel.set_pause_generator(rng.random() < 0.4 for _ in count())

    async def write(self, address, content):
        """The master sets the strobes from the address and the length."""
        return (await self.master.write(address, content)).resp

    async def read(self, address, size):
        response = await self.master.read(address, size)
        return response.data, response.resp


class Wishbone:
    unmapped = 0

    def __init__(self, dut):
        self.clock, self.reset, self.active = dut.wb_clk_i, dut.wb_rst_i, 1
        names = {name: f"{name}_i" for name in ("cyc", "stb", "we", "adr", "sel")}
        names |= {"datwr": "dat_i", "datrd": "dat_o", "ack": "ack_o"}
        self.master = WishboneMaster(dut, "wb", dut.wb_clk_i, signals_dict=names)

    async def write(self, address, content):
        words = {}
        for at, byte in enumerate(content, address):
            words.setdefault(at // 4, {})[at % 4] = byte
        cycle = []
        for word, lanes in words.items():
            data = bytes(lanes.get(lane, rng.getrandbits(8)) for lane in range(4))
            selected = sum(1 << lane for lane in lanes)
            cycle.append(WBOp(word, int.from_bytes(data, "little"), rng.choice([0, 0, 2]), selected))
        await self.master.send_cycle(cycle)
        return 0

    async def read(self, address, size):
        cycle = [WBOp(at // 4, idle=rng.choice([0, 0, 2])) for at in range(address, address + size, 4)]
        return b"".join(int(reply.datrd).to_bytes(4, "little") for reply in await self.master.send_cycle(cycle)), 0


def size_of(register):
    return 4 * -(-register["width"] // 32)


async def put(bus, register, code):
    """In up to three runs of bytes, in any order."""
    content = code.to_bytes(size_of(register), "little")
    cuts = sorted({0, len(content), *rng.choices(range(len(content)), k=rng.randrange(3))})
    for start, end in rng.sample(list(zip(cuts, cuts[1:], strict=False)), len(cuts) - 1):
        assert await bus.write(register["address"] + start, content[start:end]) == 0


async def get(bus, register):
    content, response = await bus.read(register["address"], size_of(register))
    assert response == 0
    return int.from_bytes(content, "little", signed=register["signed"])


def field(beat, port):
    return beat >> port["offset"] & (1 << port["width"]) - 1


async def load(bus, beat):
    fields = [MANIFEST[register["name"]] for register in MAP["settings"]] + MANIFEST["inputs"]
    for register, port in zip(MAP["settings"] + MAP["inputs"], fields, strict=True):
        await put(bus, register, field(beat, port))


async def check_outputs(bus, beat):
    for register, port in zip(MAP["outputs"], [MANIFEST["output"], *MANIFEST["scores"]], strict=True):
        sign = port["signed"] << port["width"] - 1
        assert await get(bus, register) == (field(beat, port) ^ sign) - sign


async def classify_row(dut, bus, row, result):
    await load(bus, row)
    assert await get(bus, MAP["status"]) == 0
    await put(bus, MAP["control"], FLAGS["start"])
    assert await get(bus, MAP["status"]) == FLAGS["valid"]
    await check_outputs(bus, result)


async def classify_window(dut, bus, row, result):
    bits = 8 * MANIFEST["input_bytes"] + 8 * sum(-(-register["width"] // 8) for register in MAP["settings"])
    samples = [row >> at & (1 << bits) - 1 for at in range(0, row.bit_length() - 1, bits)]
    for number, sample in enumerate(samples, 1):
        assert dut.irq.value == 0
        if number == len(samples) < MANIFEST["window"]:
            await put(bus, MAP["control"], FLAGS["last"])
        await load(bus, sample)
    if dut.irq.value == 0:
        await RisingEdge(dut.irq)
    await check_outputs(bus, result)
    assert await get(bus, MAP["status"]) == FLAGS["valid"]
    await put(bus, MAP["status"], FLAGS["valid"])


@cocotb.test(timeout_time=2, timeout_unit="ms")
async def firmware_gets_the_answers(dut):
    await Timer(1, "ns")
    bus = {"axi-lite": Axi, "wishbone": Wishbone}[MANIFEST["interface"]](dut)
    bus.reset.value = bus.active
    Clock(bus.clock, 10, "ns").start(start_high=False)
    await ClockCycles(bus.clock, 2)
    bus.reset.value = 1 - bus.active

    assert await get(bus, MAP["identity"]) == int(MANIFEST["identity"], 16)
    for register in MAP["settings"]:
        assert await get(bus, register) == MANIFEST[register["name"]]["default"]
    last = MAP["inputs"][-1]
    for address in range(last["address"] + size_of(last), 1 << MAP["address_bits"], 4):
        assert await bus.write(address, b"\xff" * 4) == bus.unmapped
        assert await bus.read(address, 4) == (bytes(4), bus.unmapped)

    lines = (BUILD / "vectors.txt").read_text().splitlines()
    classify = classify_window if "window" in MANIFEST else classify_row
    for line in rng.sample(lines, 6 if "window" in MANIFEST else 20):
        await classify(dut, bus, *(int(word, 16) for word in line.split()))
