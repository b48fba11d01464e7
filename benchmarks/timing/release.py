"""The commands of release 0.1.0 beside today's, in turns, on the same table and the same model."""

import shutil
import subprocess
import tarfile
from io import BytesIO
from pathlib import Path
from tempfile import mkdtemp

from timing.clock import command
from timing.tables import Size, as_csv, classes

COMMIT = "33be259"
SIZE = Size(rows=1000, columns=16)
_RUNS = 3  # of a command that takes under two seconds


def unpacked(folder):
    """The release as it installs, out of this repository's history."""
    if not folder.exists():
        archive = subprocess.check_output(["git", "archive", COMMIT], cwd=Path(__file__).parents[2])
        with tarfile.open(fileobj=BytesIO(archive)) as tar:
            tar.extractall(folder)
        for package in "boards", "hdl_templates", "sim":
            shutil.move(folder / package, folder / "dnm2hw")
    return folder


def release(options):
    old, table = unpacked(options.work / COMMIT), as_csv(classes(SIZE))
    command("train", table, "--effort", 0.1, package=old)  # this compiles its kernels, and gives the model
    study = ["--optimizer", "rde,de", "--repeats", 2, "--evaluations", 500, "--jobs", 1]
    # The arguments for each of the two, given its folder. Today's LUT stage is left out of the budgeted training.
    commands = {
        "--help": lambda _: [],
        "boards": lambda _: [],
        "inspect": lambda _: [table],
        "explain": lambda _: [],
        "curve": lambda _: [],
        "predict": lambda _: ["model.json", table],
        "emit": lambda folder: ["-o", folder],
        "verify": lambda folder: [folder, "--data", table],
        "synth": lambda folder: [folder],
        "report": lambda folder: [folder, "--data", table],
        "compare": lambda _: [table, *study, "-o", mkdtemp(dir=".")],
        "train --no-refine": lambda _: [table, "--jobs", 1, "-o", "trained.json"],
        "train": lambda _: [table, "--jobs", 1, "-o", "trained.json"],
        "train --max-luts 32": lambda folder: [
            *(table, "--jobs", 1, "-o", "trained.json"),
            *(["--form", "rules"] if folder == "today" else []),
        ],
    }
    yield "Command", "0.1.0", "Today", "Ratio"
    for name, arguments in commands.items():
        if not options.only.search(name):
            continue
        pairs = []
        while len(pairs) < _RUNS and not (pairs and pairs[0][0].seconds > 2):
            Path("trained.json").unlink(missing_ok=True)
            before = command(*name.split(), *arguments("released"), package=old)
            pairs.append((before, command(*name.split(), *arguments("today"))))
        before, now = map(min, zip(*pairs, strict=True))
        yield f"`{name}`", before, now, f"{now.seconds / before.seconds:.2f}"
