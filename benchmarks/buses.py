"""Measure the registers on AXI4-Lite and Wishbone: python benchmarks/buses.py [size] [faults]

It needs no data. A fault that is missed is printed, to be judged: some change nothing that a master can see.
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits, load_wine

import dnm2hw
from dnm2hw.model import AtLeast, Format, Model, NumberInput, Priority, Rule
from dnm2hw.verification.bus import bus_share, simulate_on_gates
from dnm2hw.verification.mismatch import Vectors, compare
from dnm2hw.verification.proof.registers import prove_registers
from dnm2hw.verification.vectors import synthetic_codes

BUSES = "axi-lite", "wishbone"
FAULTS_EACH = 30
SLIPS = {r" & ": " | ", r" \| ": " & ", r"~ ?": "", r"1'h0": "1'h1", r" == ": " != ", r" >= ": " > ", r"\[0\]": "[1]"}


def trained(X, y, **settings):
    return dnm2hw.DendriticClassifier(effort=0.1, random_state=0, n_jobs=1, **settings).fit(X, y).model_


def signal():
    """Three channels, and in each class but the first one of them is louder."""
    rng = np.random.default_rng(0)
    y = rng.integers(4, size=400)
    loudness = 300 + 600 * (y[:, None] == np.arange(1, 4))
    return trained((rng.normal(size=(400, 3, 32)) * loudness[:, :, None]).astype(np.int16), y)


def size(folder):
    models = {"wine": trained(*load_wine(return_X_y=True)), "digits": trained(*load_digits(return_X_y=True))}
    for name, model in (models | {"signal": signal()}).items():
        for interface in ("axis", *BUSES):
            inputs = dnm2hw.emit(model, folder, interface=interface).manifest.inputs
            result = dnm2hw.synth(folder, place=name != "digits")
            ports = f"{len(inputs)} inputs of {sum(port.width for port in inputs)} bits"
            print(f"{name}, {ports}, {interface}: {result.luts} LUTs, {result.flip_flops} FFs, {result.fmax_mhz} MHz")


def thresholds(count):
    """A rule for each of `count` inputs."""
    inputs = tuple(NumberInput(f"x{at}", Format.parse("s16"), 0.0) for at in range(count))
    rules = tuple(Rule(1 + at % 2, ((AtLeast(port.column, 20001.0),),)) for at, port in enumerate(inputs))
    columns = tuple(port.column for port in inputs)
    return Model(label="class", classes=tuple("abc"), features=columns, inputs=inputs, soma=Priority(rules, 0))


def faults(folder):
    """One slip of an operator, a constant or an index in the module of the registers, against `verify`'s two checks."""
    for name, model in {"rows": thresholds(3), "signal": signal()}.items():
        for bus in BUSES:
            build = dnm2hw.emit(model, folder, interface=bus)
            vectors = Vectors.of_any_threshold(build, "synthetic", synthetic_codes(build.outside, 1000))
            vectors = vectors[bus_share(build.manifest, vectors.codes)]
            core, mark, registers = build.verilog.decode().partition("\nmodule model (")
            places = [
                (found, new)
                for old, new in SLIPS.items()
                for found in re.finditer(old, registers)
                if not re.match(r" *(output +)?reg ", line_of(found))  # a reset makes the starting value needless
            ]
            caught = Counter()
            for found, new in random.Random(0).sample(places, FAULTS_EACH):
                verilog = (core + mark + registers[: found.start()] + new + registers[found.end() :]).encode()
                caught[check := first_check(build, verilog, vectors)] += 1
                if check == "missed":
                    print(f"  missed {found[0]!r} -> {new!r} in: {line_of(found).strip()}")
            print(name, bus, dict(caught))


def line_of(found):
    return found.string[found.string.rfind("\n", 0, found.start()) + 1 :].partition("\n")[0]


def first_check(build, verilog, vectors):
    try:
        run = simulate_on_gates(verilog, build.manifest, vectors.codes)
    except dnm2hw.UserError:
        return "reading"
    if run.failure or compare(build, vectors, run.beats)[0]:
        return "bench"
    return "missed" if prove_registers(verilog, build.manifest, 60)[0] == "proved" else "proof"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["size", "faults"])
    with tempfile.TemporaryDirectory() as scratch:
        for part in parser.parse_args().parts:
            globals()[part](Path(scratch))
