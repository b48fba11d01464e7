"""Time every feature, in processor time and peak memory, and print a Markdown table for each case.

    python benchmarks/speed.py [CASE...] [--only PATTERN] [--work FOLDER] [--data FOLDER]

The cases that run by default generate their inputs, and need Linux, Icarus Verilog, GHDL and a C compiler. `large`
takes minutes more. `xgboost` and `cores` measure wall time, so they need an idle machine, and `xgboost` needs --data.
"""

import argparse
import logging
import re
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

from timing import jobs, models
from timing.clock import command
from timing.kernels import cores
from timing.predict import xgboost
from timing.release import release
from timing.tables import Size

import dnm2hw


def growth(features, options):
    yield (
        "Job",
        "Ten times the",
        "Command",
        "Function",
        "Growth of the command's time and memory, and of the function's",
    )
    for feature in features():
        if options.only.search(feature.name):
            yield from jobs.rows_of(feature)


def large(options):
    """A table of a million rows, and a vote that fills most of a board."""
    yield "Job", "Command"
    if options.only.search("table"):
        table = jobs.table(Size(rows=1_000_000, columns=32))
        yield "train on 1,000,000 × 32", command("train", table, "--effort", 0.1)
        yield "predict for it", command("predict", "model.json", table)
    if options.only.search("board"):
        dnm2hw.save(models.vote(Size(columns=250, classes=10, rules=350)), "model.json")
        yield "emit 350 rules for the iCEBreaker", command("emit", "--board", "icebreaker", "--saturate", "none")
        yield "synth it", command("synth")


USUAL = {
    **{case.__name__: partial(growth, case) for case in (jobs.training, jobs.hardware, jobs.prediction, jobs.reading)},
    "release": release,
}
CASES = USUAL | {case.__name__: case for case in (large, xgboost, cores)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", choices=CASES, metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--only", type=re.compile, default="", help="run the jobs whose names match this")
    parser.add_argument(
        "--work", type=lambda text: Path(text).resolve(), default="build/speed", help="kept between runs"
    )
    parser.add_argument("--data", type=lambda text: Path(text).resolve(), help="holds the public tables, as CSV")
    options = parser.parse_args()
    if "xgboost" in options.cases and not options.data:
        parser.error("the case xgboost needs --data")
    options.work.mkdir(parents=True, exist_ok=True)
    logging.disable(logging.WARNING)
    for name in options.cases or USUAL:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for index, row in enumerate(CASES[name](options)):
                print("|", " | ".join(map(str, row)), "|" if index else "|\n" + "|---" * len(row) + "|", flush=True)
        print()


if __name__ == "__main__":
    main()
