"""Time every command and public function, in wall time and peak memory, and print a Markdown table for each case.

    python benchmarks/speed.py --data FOLDER [--work FOLDER] [CASE...]

The data's folder holds occupancy, shuttle, unsw_nb15, spambase and pendigits as CSV. Generated tables and trained
rivals are kept in the work folder. Run it on an idle Linux machine. `flash` and `run` need a board, and are left out.
"""

import argparse
import logging
import tempfile
from contextlib import chdir
from pathlib import Path

from amaranth.back import rtlil
from timing.clock import best_of, call, command
from timing.kernels import cores, vectors
from timing.predict import predict
from timing.tables import REAL, Size, real

import dnm2hw
from dnm2hw import Dataset, DendriticClassifier, Settings

USUAL = Size()
SIZES = {"Usual": USUAL} | {f"10× {name}": USUAL._replace(**{name: 10 * n}) for name, n in USUAL._asdict().items()}


def side_by_side(title, columns):
    yield title, *columns
    for name in next(iter(columns.values())):
        yield f"`{name}`", *(column[name] for column in columns.values())


def start(options):
    table = USUAL.file(options.work)
    dnm2hw.save(USUAL.circuit(), "model.json")
    yield "Command", "Best of three"
    for line in ["--help"], ["boards"], ["explain"], ["predict", "model.json", table]:
        yield f"`{line[0]}`", best_of(3, command, *line)


def build(options):
    yield "Command", "1,000 × 16"
    for more in [], ["--board", "icebreaker"]:
        yield f"`{' '.join(['build', *more])}`", command("build", USUAL.file(options.work), *more)


def using(table):
    """The commands that take a table and the circuit in model.json."""
    return {
        "inspect": command("inspect", table),
        "explain": command("explain"),
        "predict": command("predict", "model.json", table),
        "emit": command("emit"),
        "verify --data": command("verify", "--data", table),
        "synth": command("synth"),
        "report --data": command("report", "--data", table),
    }


def commands(options):
    def at(size):
        table, neuron = size.file(options.work), ["--dendrites", size.dendrites]
        dnm2hw.save(size.circuit(), "model.json")
        study = ["--optimizer", "rde,de", "--repeats", 2, "--evaluations", 500, "-o", tempfile.mkdtemp(dir=".")]
        return {
            "train --no-refine": command("train", table, *neuron, "--no-refine", "-o", "trained.json"),
            "train": command("train", table, *neuron, "-o", "trained.json"),
            "curve": command("curve", "trained.json"),
            "compare": command("compare", table, *neuron, *study),
        } | using(table)

    return side_by_side("Command", {name: at(size) for name, size in SIZES.items()})


def functions(options):
    def at(size):
        (X, y), model = size.table(), size.circuit()
        classifier = DendriticClassifier.from_model(model)
        datasets = [Dataset("generated", dnm2hw.table_from(X, y))]
        optimizers = {"rde": Settings(refine=False, dendrites=size.dendrites, evaluations=500)}
        return {
            "table_from": call(dnm2hw.table_from, X, y),
            "fit": call(DendriticClassifier(effort=0.1, dendrites=size.dendrites).fit, X, y),
            "predict": call(classifier.predict, X),
            "predict_proba": call(classifier.predict_proba, X),
            "save": call(dnm2hw.save, model, "model.json"),
            "load": call(dnm2hw.load, "model.json"),
            "Model.predict": call(model.predict, X),
            "Core": call(lambda: rtlil.convert(dnm2hw.Core(model))),
            "StreamCore": call(lambda: rtlil.convert(dnm2hw.StreamCore(model, stages=2))),
            "AxiStreamCore": call(lambda: rtlil.convert(dnm2hw.AxiStreamCore(model, stages=2))),
            "emit": call(dnm2hw.emit, model),
            "verify": call(dnm2hw.verify, data=X),
            "synth": call(dnm2hw.synth, place=False),
            "write_report": call(dnm2hw.write_report, "build"),
            "compare": call(dnm2hw.compare, datasets, optimizers, tempfile.mkdtemp(dir="."), repeats=2, jobs=1),
        }

    at(Size(rows=100, dendrites=2))  # loads the libraries
    return side_by_side("Function", {name: at(size) for name, size in SIZES.items()})


def public(options):
    tables = {name: real(options, name) for name in REAL}
    return side_by_side("Command", {name: {"train": command("train", at)} | using(at) for name, at in tables.items()})


def large(options):
    yield "Table", "`train`", "`predict`"
    for size in Size(100_000, 32), Size(1_000_000, 32):
        table = size.file(options.work)
        yield f"{size.rows:,} × {size.columns}", command("train", table), command("predict", "model.json", table)


CASES = start, build, commands, functions, public, large, predict, cores, vectors


def main():
    cases = {case.__name__: case for case in CASES}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(cases)}; all, unless some are named")
    parser.add_argument("--data", type=lambda text: Path(text).resolve(), required=True)
    parser.add_argument("--work", type=lambda text: Path(text).resolve(), default="build/speed")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(cases):
        parser.error(f"there is no case {unknown.pop()}")
    options.work.mkdir(parents=True, exist_ok=True)
    logging.disable(logging.WARNING)
    DendriticClassifier(effort=0.05).fit(*USUAL.table())  # compiles the kernels, if this is their first use
    for name in options.cases or cases:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for index, row in enumerate(cases[name](options)):
                print("|", " | ".join(map(str, row)), "|" if index else "|\n" + "|---" * len(row) + "|", flush=True)
        print()


if __name__ == "__main__":
    main()
