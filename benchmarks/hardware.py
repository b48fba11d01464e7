"""Measure the hardware flow.

    python benchmarks/hardware.py --data FOLDER [--models FOLDER] [proof] [faults] [clock] [boards] [mnist] [build]

The data's folder holds wide/{letter,pendigits}.csv, paper/*.csv and mnist/{train,test}.csv.gz. Models are trained
on first use, and kept in --models as TABLE-LUTS-SOMA.json. Processor time includes that of the tools, on all cores.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from faults import KINDS, LUT_KINDS, with_fault, with_lut_fault

import dnm2hw
from dnm2hw.emission.backends.verilog import verilog_of
from dnm2hw.emission.board import built_in_boards
from dnm2hw.emission.design import Design, Options
from dnm2hw.fabrics import FABRICS
from dnm2hw.synthesis.count import count_luts
from dnm2hw.verification.checks import Checks
from dnm2hw.verification.circuit import read_circuit
from dnm2hw.verification.directed import decode
from dnm2hw.verification.vectors import random_codes
from dnm2hw.verification.verifier import prove_build
from dnm2hw.verification.verify import verify

TABLES = {"letter": "wide/letter.csv", "pendigits": "wide/pendigits.csv", "mnist": "mnist/train.csv.gz"}


@contextmanager
def timed(what):
    wall, processor = time.perf_counter(), sum(os.times()[:4])
    yield
    print(f"{what}: {time.perf_counter() - wall:.1f} s, {sum(os.times()[:4]) - processor:.1f} s of processor")


def command(*arguments):
    """A whole process, as a user starts it."""
    done = subprocess.run([sys.executable, "-m", "dnm2hw", *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def model_file(options, table, luts, soma):
    """A target in place of a soma gives a LUT network for that target."""
    path = options.models / f"{table}-{luts}-{soma}.json"
    if not path.exists():
        form = ("--form", "luts", "--target", soma) if soma in FABRICS else ("--soma", soma)
        command("train", options.data / TABLES[table], "--max-luts", luts, *form, "-o", path)
    return path


def figures(result, *keys):
    return ", ".join(f"{key} {result[key]}" for key in keys)


def proof(options, work):
    for table, luts, soma in ("letter", 512, "priority"), ("pendigits", 512, "vote"), ("mnist", 2000, "vote"):
        build = dnm2hw.emit(model_file(options, table, luts, soma), work)
        with timed(f"{table}, {soma}, {count_luts(build.model)} LUTs: reading the Verilog and proving it"):
            assert prove_build(build, read_circuit(build.verilog, build.manifest), 600)[0] == "proved"


def faults(options, work):
    """A fault that passes must be proved to change nothing, and must change nothing on 200,000 further rows."""
    for luts, soma in (128, "priority"), (512, "vote"), (128, "ice40"), (128, "xilinx"):
        build, outcomes = dnm2hw.emit(model_file(options, "pendigits", luts, soma), work), Counter()
        model, rng = build.model, np.random.default_rng(0)
        rows = decode(model, random_codes(model, 200_000, rng)), 200_000
        kinds, plant = (LUT_KINDS * 50, with_lut_fault) if model.form == "luts" else (KINDS * 25, with_fault)
        for kind in kinds:
            faulty = plant(model, kind, rng)
            (work / build.manifest.verilog).write_text(
                verilog_of(Design(faulty, Options(target=build.manifest.target)))
            )
            result = verify(work, Checks(engine=options.engine))
            if result.mismatch:
                outcomes[f"caught by {result.mismatch.source}"] += 1
            else:
                same = result.proof == "proved" and (faulty.decide(*rows) == model.decide(*rows)).all()
                outcomes["proved to change nothing" if same else "MISSED"] += 1
        print(f"100 faults in the {model.form} model for {soma}: {dict(outcomes)}")


def clock(options, work):
    for soma in "priority", "vote":
        path = model_file(options, "pendigits", 128, soma)
        with timed(f"pendigits, {soma}, {count_luts(dnm2hw.load(path))} LUTs as comb: emit --clock-mhz 150"):
            command("emit", path, "--clock-mhz", 150, "--saturate", "none", "-o", work)
        result = json.loads(command("synth", work, "--json"))
        print(" ", figures(result, "device", "latency", "fmax_mhz", "luts", "flip_flops", "cells"))


def boards(options, work):
    for board in built_in_boards():
        command("emit", model_file(options, "pendigits", 128, "priority"), "--board", board, "-o", work)
        result = json.loads(command("synth", work, "--json"))
        size = Path(result["bitstream"]).stat().st_size
        print(f"{board}: {figures(result, 'latency', 'cells', 'device_cells', 'fmax_mhz', 'clock_mhz')}, {size} bytes")


def mnist(options, work):
    path = model_file(options, "mnist", 2000, "vote")
    with timed("MNIST: emit"):
        command("emit", path, "-o", work)
    with timed("MNIST: verify on the test rows, with the proof"):
        result = json.loads(command("verify", work, "--data", options.data / "mnist/test.csv.gz", "--json"))
    print(" ", figures(result, "engine", "vectors", "synapses", "synapses_decisive", "proof"))
    command("emit", path, "--board", "icebreaker", "-o", work)
    with timed("MNIST: synth for the iCEBreaker"):
        result = json.loads(command("synth", work, "--json"))
    print(" ", figures(result, "latency", "luts", "flip_flops", "cells", "device_cells", "fmax_mhz"))


def build(options, work):
    runs = [(name,) for name in ("tictactoe", "australian", "breast", "wine", "german")]
    for name, *more in *runs, ("german", "--board", "icebreaker"):
        with timed(" ".join(["build", name, *more])):
            result = json.loads(command("build", options.data / f"paper/{name}.csv", *more, "-o", work, "--json"))
        print(" ", figures(result, "rows", "mismatches", "luts"))


def main():
    parts = {part.__name__: part for part in (proof, faults, clock, boards, mnist, build)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help="all, unless some are named")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--models", type=Path, default=Path("build/models"))
    parser.add_argument("--engine", choices=["icarus", "yosys"], default="yosys", help="for the planted faults")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"the parts are {', '.join(parts)}, not {unknown.pop()}")
    sys.stdout.reconfigure(line_buffering=True)
    for name in options.parts or parts:
        with tempfile.TemporaryDirectory() as work:
            parts[name](options, Path(work))


if __name__ == "__main__":
    main()
