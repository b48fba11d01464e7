"""Check a classifier in Icarus Verilog: `python3 bench.py`, in its build folder.

Needs only cocotb 2. It reads manifest.json, vectors.txt and, for a board, frames.txt. Each of their lines gives, in
hexadecimal, what goes in and what must come out. What came out of the classifier is left in sim_build/answers.txt.
"""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import cocotb
from cocotb.triggers import Timer
from cocotb_tools.runner import get_results, get_runner
from dnm2hw.sim.checks import Seen, require, stream_check, uart_check, uart_levels

FOLDER = Path(__file__).resolve().parent
WORK = FOLDER / "sim_build"
UART_CLOCK_NS = 10


def manifest() -> dict[str, Any]:
    return json.loads((FOLDER / "manifest.json").read_bytes())


def pairs(name: str) -> list[list[str]]:
    return [line.split() for line in (FOLDER / name).read_text().splitlines()]


def number(signal: Any) -> Seen:
    bits = str(signal.value)
    return None if bits.strip("01") else int(bits, 2)


@cocotb.test()
async def classifies(dut: Any) -> None:
    vectors, latency = pairs("vectors.txt"), manifest()["latency"]
    rows = [int(row, 16) for row, _ in vectors]
    answers = await (stream(dut, rows, latency) if latency else settle(dut, rows))
    (WORK / "answers.txt").write_text("".join("x\n" if answer is None else f"{answer:x}\n" for answer in answers))
    require(vectors, "there are no vectors")
    for (row, expected), answer in zip(vectors, answers, strict=True):
        require(answer == int(expected, 16), f"the input {row} gave {answer}, not {int(expected, 16)}")


async def settle(dut: Any, rows: list[int]) -> list[Seen]:
    answers = []
    for row in rows:
        dut.row.value = row
        await Timer(1, "ns")
        answers.append(number(dut.result))
    return answers


async def stream(dut: Any, rows: list[int], latency: int) -> list[Seen]:
    answers: list[Seen] = []
    check = stream_check(rows, latency, answers)
    with suppress(StopIteration):
        drive = next(check)
        while True:
            dut.row.value, dut.valid.value, dut.ready.value, dut.last.value, reset = drive
            dut.aclk.value, dut.aresetn.value = 0, not reset
            await Timer(1, "ns")
            seen = [number(signal) for signal in (dut.row_ready, dut.result_valid, dut.result_last, dut.result)]
            dut.aclk.value = 1
            await Timer(1, "ns")
            drive = check.send(seen)
    return answers


@cocotb.test(skip=not (FOLDER / "frames.txt").exists())
async def answers_over_uart(dut: Any) -> None:
    design = manifest()
    divisor = round(design["board"]["clock_mhz"] * 1e6 / design["board"]["baud"])
    dut.powered.value = 1
    for pair in pairs("frames.txt"):
        request, reply = map(bytes.fromhex, pair)
        samples = []
        for level, clocks in uart_levels(request, reply, divisor, design["latency"]):
            dut.rx.value = level
            await Timer(clocks * UART_CLOCK_NS, "ns")
            samples.append(number(dut.tx))
        uart_check(samples, reply)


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
