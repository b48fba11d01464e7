"""Compiling the C header as it lies on disk, and running vectors through it, away from the build folder."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from dnm2hw import text, tools
from dnm2hw.emission.backends.c.syntax import string
from dnm2hw.emission.build import Build
from dnm2hw.emission.manifest import Manifest
from dnm2hw.emission.results import CVerification, Mismatch, Verification
from dnm2hw.emission.templates import render
from dnm2hw.model import Input
from dnm2hw.progress import log
from dnm2hw.verification.mismatch import Vectors, answer_text, compare
from dnm2hw.verification.readings import awkward_readings, codes_of, greatest_readings, least_readings
from dnm2hw.verification.vectors import to_beats
from dnm2hw.verification.windows import lengths

_COMPILERS = ("cc", "gcc", "clang")
_AWKWARD_ROWS, _AWKWARD_WINDOWS = 500, 32
_BATCH_CODES = 1 << 20  # in the vectors of one run
# What a function gives that is wrong, where that is no answer.
_FAULTS = {
    "pack": "another beat",
    "push": "another end of the window",
    "scores": "other scores",
    "unpack_scores": "other scores",
    "bus_scores": "other scores",
    "bus_inputs": "other writes to the registers",
    "bus_push": "other writes to the registers",
    "bus_set_threshold": "another write to the register",
    "bus_threshold": "another threshold",
    "bus_matches": "no match with this design",
}


class _Batch(NamedTuple):
    vectors: Vectors
    readings: np.ndarray  # as the inputs' codes are laid out


class HeaderCheck(NamedTuple):
    """What became of the header."""

    verification: CVerification
    failure: str | None = None
    mismatches: int = 0
    mismatch: Mismatch | None = None

    def added_to(self, result: Verification) -> Verification:
        """`result` is that of hardware which has passed."""
        verification, failure, mismatches, mismatch = self
        return replace(
            result, c=verification, passed=not failure, failure=failure, mismatches=mismatches, mismatch=mismatch
        )


def check_header(build: Build, vectors: Vectors) -> HeaderCheck:
    """Without a header in the manifest, or without a compiler, nothing fails, and the result says why."""
    name, checked = build.manifest.c_header, partial(CVerification, build.c_digest)
    if name is None:
        return HeaderCheck(checked(not_run="this folder has none; `dnm2hw emit` writes one"))
    if build.c_header is None:
        return HeaderCheck(checked(), f"{name} is missing; run `dnm2hw emit` again")
    if not (compiler := next(filter(None, map(tools.find, _COMPILERS)), None)):
        return HeaderCheck(checked(not_run="no C compiler (cc, gcc or clang) is installed"))
    log.info("Running the vectors through %s", name)
    source = render("c/check.c", manifest=build.manifest, constants=_constants(build.manifest), string=string)
    with tools.scratch() as folder:
        (folder / "header.h").write_bytes(build.c_header)
        try:
            program = _compiled(compiler, source, folder, f"compiling {name}")
            count, wrong, mismatch = _run_all(build, vectors, program)
        except (tools.ToolFailed, PermissionError) as error:
            if not _works(compiler, folder):
                return HeaderCheck(checked(not_run=f"{Path(compiler).name} makes no program that runs here"))
            return HeaderCheck(checked(), text.plain(str(error)).replace("header.h:", f"{name}:"))
    failure = f"{name} differs from the model on {wrong:,} of {count:,} vectors" if wrong else None
    return HeaderCheck(checked(vectors=count), failure, wrong, mismatch)


def _constants(manifest: Manifest) -> dict[str, int]:
    """What firmware may take from the header's macros, by their names after the model's."""
    constants = {
        "IDENTITY": int(manifest.identity, 16),
        "INPUTS": len(manifest.inputs),
        "INPUT_BYTES": manifest.input_bytes,
        "OUTPUT_BYTES": manifest.output_bytes,
        **{f"IN_{port.port}": place for place, port in enumerate(manifest.inputs)},
    }
    if manifest.threshold:
        constants["THRESHOLD"] = manifest.threshold.default
    if registers := manifest.registers:
        first_input = (registers.settings or registers.outputs)[-1].end
        for register in registers.all:
            constants[f"REG_{'IN_' * (register.address >= first_input)}{register.name}"] = register.address
            constants |= {f"{register.name}_{flag.name}": 1 << flag.bit for flag in register.flags}
    return {name.upper(): value for name, value in constants.items()}


def _compiled(compiler: str, source: str, folder: Path, doing: str) -> Path:
    (folder / "check.c").write_text(source)
    tools.run([compiler, "-std=c99", "-w", "-pipe", "check.c", "-o", "check.exe"], folder, doing)
    return folder.resolve() / "check.exe"


def _works(compiler: str, folder: Path) -> bool:
    """A compiler may lack its library, and a temporary folder may forbid programs. Neither is the header's fault."""
    try:
        program = _compiled(compiler, "#include <stdio.h>\nint main(void) { return 0; }\n", folder, "compiling")
        tools.run([str(program)], folder, "running")
    except tools.ToolFailed, PermissionError:
        return False
    return True


def _run_all(build: Build, vectors: Vectors, program: Path) -> tuple[int, int, Mismatch | None]:
    """How many vectors ran, how many were wrong, and the first of those."""
    count, wrong, first = 0, 0, None
    doing = f"running {build.manifest.c_header}"
    for batch in _batches(build, vectors):
        program.with_name("vectors.bin").write_bytes(_records(build, batch))
        printed = tools.run([str(program)], program.parent, doing).splitlines()
        faults = [words for words in map(str.split, printed[:-1]) if len(words) == 3 and words[0].isdecimal()]
        if printed[len(faults) :] != [f"checked {len(batch.vectors)}"]:
            raise tools.ToolFailed(doing, "it printed something of its own, or did not finish")
        count, wrong = count + len(batch.vectors), wrong + len(faults)
        if faults and not first:
            first = _mismatch(build, batch, *faults[0])
    return count, wrong, first


def _batches(build: Build, vectors: Vectors) -> Iterator[_Batch]:
    """Each vector at both ends of its codes' steps, and then some that hold readings which no port can carry."""
    inputs, rng = build.outside.inputs, np.random.default_rng(0)
    size = max(1, _BATCH_CODES * len(vectors) // max(1, vectors.codes.size))
    for first in range(0, len(vectors), size):
        part = vectors[np.arange(first, min(first + size, len(vectors)))]
        for readings in least_readings, greatest_readings:
            yield _Batch(part, _by_input(readings, inputs, part.codes))
    synthetic = np.flatnonzero([source != "data" for source in vectors.sources])  # a mismatch may be kept on disk
    codes = vectors.codes[:, rng.choice(synthetic, _AWKWARD_WINDOWS if build.manifest.window else _AWKWARD_ROWS)]
    awkward = _by_input(partial(awkward_readings, rng=rng), inputs, codes)
    codes[: len(inputs)] = _by_input(codes_of, inputs, awkward)
    yield _Batch(Vectors.of_fields(build, "awkward", codes), awkward)


def _by_input(
    convert: Callable[[Input, np.ndarray], np.ndarray], inputs: Sequence[Input], cells: np.ndarray
) -> np.ndarray:
    of_inputs = cells[: len(inputs)]  # a threshold or TLAST may follow
    return np.array(list(map(convert, inputs, of_inputs, strict=True))).reshape(of_inputs.shape)


def _records(build: Build, batch: _Batch) -> bytes:
    """What hdl_templates/c/check.c.jinja reads. A row is laid out as a window of one sample."""
    manifest, inputs, (vectors, readings) = build.manifest, build.outside.inputs, batch
    rows, samples = len(vectors), manifest.window or 1
    sizes = lengths(vectors.codes) if manifest.window else np.ones(rows, int)
    codes = vectors.codes.reshape(len(vectors.codes), rows, samples)
    thresholds = codes[len(inputs), np.arange(rows), sizes - 1] if manifest.threshold else np.zeros(rows)
    planes = readings.reshape(len(inputs), rows, samples), codes[: len(inputs)]
    numbers = np.column_stack([sizes, thresholds, vectors.expected.T, *(plane for part in planes for plane in part)])
    encoded = _by_input(codes_of, inputs, readings).reshape(len(inputs), rows * samples)
    beats = to_beats(encoded, manifest.inputs, manifest.input_bytes).reshape(rows, -1)
    results = to_beats(vectors.expected, manifest.outputs, manifest.output_bytes)
    return np.hstack([np.ascontiguousarray(numbers, float).view(np.uint8), beats, results]).tobytes()


def _mismatch(build: Build, batch: _Batch, index: str, function: str, gave: str) -> Mismatch | None:
    """It shows the readings that the header was given."""
    _, mismatch = compare(build, batch.vectors[np.array([int(index)])], [None])
    assert mismatch
    row = mismatch.row
    if not build.manifest.window:
        readings = zip(build.outside.inputs, batch.readings[:, int(index)], strict=True)
        row = row | {port.column: text.number(reading) for port, reading in readings}
    got = _FAULTS.get(function) or (answer_text(build, int(gave)) if gave.lstrip("-").isdecimal() else gave)
    subject = f"{build.manifest.top}_{'encode with pack' if function == 'pack' else function}"
    return replace(mismatch, row=row, got=got, subject=f"{subject} in {build.manifest.c_header}")
