"""Check a classifier in Icarus Verilog: `python3 bench.py`, in its build folder.

Needs only cocotb 2. It reads manifest.json, vectors.txt and, for a board, frames.txt. Each of their lines gives, in
hexadecimal, what goes in and what must come out. What came out of the classifier is left in sim_build/answers.txt.
"""

import json
import os
import random
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import cocotb
from cocotb.triggers import FallingEdge, Timer, with_timeout
from cocotb_tools.runner import get_results, get_runner

FOLDER = Path(__file__).resolve().parent
WORK = FOLDER / "sim_build"
UART_CLOCK_NS = 10


def manifest() -> dict[str, Any]:
    return json.loads((FOLDER / "manifest.json").read_bytes())


def pairs(name: str) -> list[list[str]]:
    return [line.split() for line in (FOLDER / name).read_text().splitlines()]


def number(signal: Any) -> int | None:
    """None if a bit is X or Z."""
    bits = str(signal.value)
    return None if bits.strip("01") else int(bits, 2)


@cocotb.test()
async def classifies(dut: Any) -> None:
    vectors, latency = pairs("vectors.txt"), manifest()["latency"]
    rows = [int(row, 16) for row, _ in vectors]
    answers = [answer async for answer in (stream(dut, rows, latency) if latency else settle(dut, rows))]
    (WORK / "answers.txt").write_text("".join("x\n" if answer is None else f"{answer:x}\n" for answer in answers))
    assert vectors, "there are no vectors"
    for (row, expected), answer in zip(vectors, answers, strict=True):
        assert answer == int(expected, 16), f"the input {row} gave {answer}, not {int(expected, 16)}"


async def settle(dut: Any, rows: list[int]) -> AsyncIterator[int | None]:
    for row in rows:
        dut.row.value = row
        await Timer(1, "ns")
        yield number(dut.result)


async def stream(dut: Any, rows: list[int], latency: int) -> AsyncIterator[int | None]:
    """After a reset that must empty a full pipeline: first at full rate, then with gaps and back-pressure."""

    async def clock(row: int, *, valid: bool, ready: bool, last: bool = False, reset: bool = False) -> list[int | None]:
        dut.row.value, dut.valid.value, dut.ready.value, dut.last.value = row, valid, ready, last
        dut.aclk.value, dut.aresetn.value = 0, not reset
        await Timer(1, "ns")
        seen = [number(signal) for signal in (dut.row_ready, dut.result_valid, dut.result_last, dut.result)]
        dut.aclk.value = 1
        await Timer(1, "ns")
        return seen

    for reset in [True] + [False] * (latency + 2) + [True]:
        await clock(0, valid=not reset, ready=False, reset=reset)
    rng = random.Random(0)
    lasts = [rng.random() < 0.5 for _ in rows]
    sent = received = clocks = 0
    valid, waiting = False, None
    while received < len(rows):
        steady = sent < len(rows) * 3 // 4
        valid = sent < len(rows) and (valid or steady or rng.random() < 0.6)
        ready = steady or rng.random() < 0.6
        at = min(sent, len(rows) - 1)
        taken, *offer = await clock(rows[at], valid=valid, ready=ready, last=lasts[at])
        assert not steady or (taken, offer[0]) == (1, clocks >= latency), "the latency or the rate is not as stated"
        assert waiting in (None, offer), "a result changed while it waited for TREADY"
        assert clocks < 20 * (len(rows) + latency), "the stream stopped"
        if offer[0] and ready:
            assert received < sent and offer[1] == lasts[received], "a result came with the wrong TLAST, or unasked"
            received += 1
            yield offer[2]
        if valid and taken:
            sent, valid = sent + 1, False
        waiting, clocks = offer if offer[0] and not ready else None, clocks + 1


@cocotb.test(skip=not (FOLDER / "frames.txt").exists())
async def answers_over_uart(dut: Any) -> None:
    board = manifest()["board"]
    bit = UART_CLOCK_NS * round(board["clock_mhz"] * 1e6 / board["baud"])
    dut.powered.value = 1
    for request, expected in pairs("frames.txt"):
        hearing = cocotb.start_soon(hear(dut.tx, len(expected) // 2, bit))
        for byte in bytes.fromhex(request):
            for level in (1, 0, *(byte >> at & 1 for at in range(8)), 1):
                dut.rx.value = level
                await Timer(bit, "ns")
        heard = await with_timeout(hearing, 20 * bit * len(expected), "ns")
        assert heard == expected, f"over the UART, the reply was {heard}, not {expected}"


async def hear(line: Any, count: int, bit: int) -> str:
    heard = bytearray(count)
    for index in range(count):
        await FallingEdge(line)
        await Timer(bit // 2, "ns")
        for at in range(8):
            await Timer(bit, "ns")
            heard[index] |= int(line.value) << at
    return heard.hex()


def wrapper(design: dict[str, Any]) -> str:
    """One bus in and one out: a write from Python costs far more than a wire."""

    def fields(bus: str, ports: list[dict[str, Any]]) -> list[str]:
        return [f".{port['port']}({bus}[{port['offset']} +: {port['width']}])" for port in ports]

    if design["latency"]:
        wires = [".aclk(aclk), .aresetn(aresetn), .s_axis_tdata(row), .s_axis_tvalid(valid), .s_axis_tlast(last)"]
        wires += [".s_axis_tready(row_ready), .m_axis_tready(ready), .m_axis_tdata(outputs)"]
        wires += [".m_axis_tvalid(result_valid), .m_axis_tlast(result_last)"]
        mask = (1 << 8 * design["output_bytes"]) - 1
    else:
        outputs = [design["output"], *design["scores"]]
        wires = fields("row", design["inputs"]) + fields("outputs", outputs)
        mask = sum((1 << port["width"]) - 1 << port["offset"] for port in outputs)
    board = f"{design['board_top']} board(.clk(clk), .rx(rx), .tx(tx));" if (FOLDER / "frames.txt").exists() else ""
    return f"""module dnm2hw__bench;
        reg [{8 * design["input_bytes"] - 1}:0] row = 0;
        reg aclk = 0, aresetn = 0, valid = 0, ready = 0, last = 0, powered = 0, clk = 0, rx = 1;
        wire row_ready, result_valid, result_last, tx;
        wire [{8 * design["output_bytes"] - 1}:0] outputs, result;
        assign result = outputs & {8 * design["output_bytes"]}'h{mask:x};
        {design["top"]} classifier({", ".join(wires)});
        always wait (powered) #{UART_CLOCK_NS // 2} clk = ~clk;
        {board}
    endmodule
    """


def main() -> None:
    os.environ.pop("PYTEST_CURRENT_TEST", None)  # under pytest the runner names its files and fails in other ways
    design, runner = manifest(), get_runner("icarus")
    WORK.mkdir(exist_ok=True)
    (WORK / "wrapper.sv").write_text(wrapper(design))
    runner.build(
        sources=[WORK / "wrapper.sv", FOLDER / design["verilog"]],
        hdl_toplevel="dnm2hw__bench",
        build_args=["-g2005"],
        timescale=("1ns", "1ps"),
        build_dir=WORK,
        always=True,
    )
    results = runner.test("bench", "dnm2hw__bench", extra_env={"COCOTB_REWRITE_ASSERTION_FILES": ""})
    tests, failed = get_results(results)
    sys.exit(0 if tests and not failed else 1)


if __name__ == "__main__":
    main()
