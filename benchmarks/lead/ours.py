"""Train dnm2hw at each budget through its command line, and write the results to ours.csv.

Accuracy comes from driving the emitted Verilog in Icarus on the test rows, and size from synthesising that file.
"""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import arena
import numpy as np
import pandas as pd

BUDGETS = (32, 128, 512)


def dnm2hw(*arguments, cwd):
    subprocess.run([sys.executable, "-m", "dnm2hw", *map(str, arguments)], cwd=cwd, check=True, capture_output=True)


def processor_seconds():
    """Of all the commands so far, on all cores."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(train, test, budget, *options, target="ice40"):
    """(LUTs, test accuracy, processor seconds, kind of body), given a training file and a frame of integers."""
    with tempfile.TemporaryDirectory() as folder:
        start = processor_seconds()
        dnm2hw(
            "train",
            train,
            "--label",
            "class",
            "--test-size",
            0,
            "--max-luts",
            budget,
            "--target",
            target,
            *options,
            cwd=folder,
        )
        seconds = processor_seconds() - start
        dnm2hw("emit", cwd=folder)
        manifest = json.loads(Path(folder, "build", "manifest.json").read_text())
        verilog = Path(folder, "build", manifest["verilog"]).read_text()
        soma = json.loads(Path(folder, "model.json").read_text())["soma"]["kind"]
    inputs, output = manifest["inputs"], manifest["output"]
    codes = np.column_stack([np.minimum(test[port["column"]], (1 << port["width"]) - 1) for port in inputs])
    ports = [(port["port"], port["width"]) for port in inputs]
    answers = arena.simulate(verilog, manifest["top"], ports, output["port"], output["width"], codes)
    accuracy = np.mean(np.array(output["classes"])[answers] == test["class"].astype(str))
    return arena.luts(verilog, manifest["top"], target), accuracy, round(seconds, 1), soma


def results(path, budgets, seed):
    train, test, formats = arena.frames(path)
    options = ["--seed", seed, *(f"--format={column}={format}" for column, format in formats.items())]
    with tempfile.TemporaryDirectory() as folder:
        train.to_csv(Path(folder, "train.csv"), index=False)
        return [(budget, *measure(Path(folder, "train.csv"), test, budget, *options)) for budget in budgets]


if __name__ == "__main__":
    parser = arena.parser(__doc__, "ours.csv")
    parser.add_argument("--seed", type=int, default=0, help="of training; the split stays the same")
    options = parser.parse_args()
    for table in options.tables:
        rows = [(table, *row) for row in results(arena.find(options.data, table), BUDGETS, options.seed)]
        print(*rows, sep="\n", flush=True)
        arena.record(pd.DataFrame(rows, columns=["table", "budget", "luts", "test", "seconds", "soma"]), options.output)
