"""Check a classifier in Icarus Verilog: `python3 bench.py [VECTORS]`, in its build folder.

Needs only cocotb 2. It reads manifest.json, vectors.txt or the file that you name and, for a board, frames.txt. Each of
their lines gives, in hexadecimal, what goes in and what must come out. What came out of the classifier is left in
sim_build/answers.txt.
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
from dnm2hw.sim.checks import Described, Seen, require, uart_check, uart_levels
from dnm2hw.sim.comb import CLOCK, check, driven, instance, watched  # a build folder gets the driver of its interface

FOLDER = Path(__file__).resolve().parent
WORK = FOLDER / "sim_build"
UART_CLOCK_NS = 10
Handle = Any  # of a module or a signal; cocotb learns its members and its type only from the simulator


def manifest() -> Described:
    """What manifest.json says of the design."""
    return json.loads((FOLDER / "manifest.json").read_bytes())


def pairs(name: str) -> list[list[str]]:
    """The two words on each line of a file."""
    return [line.split() for line in (FOLDER / name).read_text().splitlines()]


def number(signal: Handle) -> Seen:
    """The signal's present value."""
    bits = str(signal.value)
    return None if bits.strip("01") else int(bits, 2)


@cocotb.test()
async def classifies(dut: Handle) -> None:
    """Every vector gets its answer."""
    vectors = pairs(str(cocotb.plusargs["vectors"]))
    answers = await run(dut, [int(row, 16) for row, _ in vectors])
    (WORK / "answers.txt").write_text("".join("x\n" if answer is None else f"{answer:x}\n" for answer in answers))
    require(vectors, "there are no vectors")
    for (row, expected), answer in zip(vectors, answers, strict=True):
        require(answer == int(expected, 16), f"the input {row:.200} gave {answer}, not {int(expected, 16)}")


async def run(dut: Handle, rows: list[int]) -> list[Seen]:
    """The answers to `rows`, by the interface's driver."""
    design = manifest()
    inputs = {name: dut[name] for name in driven(design)}
    outputs = {name: dut[name] for name in watched(design)}
    answers: list[Seen] = []
    steps = check(design, rows, answers)
    with suppress(StopIteration):
        values = next(steps)
        while True:
            for name, value in values.items():
                inputs[name].value = value
            await Timer(1, "ns")
            seen = {name: number(signal) for name, signal in outputs.items()}
            if CLOCK:
                dut[CLOCK].value = 1
                await Timer(1, "ns")
                dut[CLOCK].value = 0
            values = steps.send(seen)
    return answers


@cocotb.test(skip=not (FOLDER / "frames.txt").exists())
async def answers_over_uart(dut: Handle) -> None:
    """Every request to the board's top level gets its reply."""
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


def wrapper(design: Described) -> str:
    """The simulation's top level: the driver's signals, the classifier and any board."""
    signals = [f"reg [{width - 1}:0] {name} = 0;" for name, width in driven(design).items()]
    signals += [f"wire [{width - 1}:0] {name};" for name, width in watched(design).items()]
    clock = f"reg {CLOCK} = 0;" if CLOCK else ""
    board = f"{design['board_top']} board(.clk(clk), .rx(rx), .tx(tx));" if (FOLDER / "frames.txt").exists() else ""
    return f"""module dnm2hw__bench;
        {" ".join(signals)}
        {clock}
        {instance(design)}
        reg powered = 0, clk = 0, rx = 1;
        wire tx;
        always wait (powered) #{UART_CLOCK_NS // 2} clk = ~clk;
        {board}
    endmodule
    """


def main() -> None:
    """Exit with 0 only if tests ran, and all passed."""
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
    vectors = Path(sys.argv[1]).resolve() if sys.argv[1:] else "vectors.txt"
    results = runner.test(
        "bench", "dnm2hw__bench", plusargs=[f"+vectors={vectors}"], extra_env={"COCOTB_REWRITE_ASSERTION_FILES": ""}
    )
    tests, failed = get_results(results)
    sys.exit(0 if tests and not failed else 1)


if __name__ == "__main__":
    main()
