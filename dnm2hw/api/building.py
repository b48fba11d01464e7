"""From a table to a verified, synthesised build folder in one go."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import msgspec
import pandas as pd

from dnm2hw.api.emitting import emit, require_placer
from dnm2hw.api.hardware import synth, verify_rows
from dnm2hw.api.keywords import BuildOptions, FilePath, Files, check_keywords
from dnm2hw.api.options import checks_of, hardware_of
from dnm2hw.api.reporting import add_page
from dnm2hw.api.training import TrainingResult, train_and_save
from dnm2hw.emission.build import Build
from dnm2hw.emission.folder import MANIFEST, Folder
from dnm2hw.emission.results import Synthesis, Verification
from dnm2hw.errors import UserError
from dnm2hw.files import check_writable
from dnm2hw.model import Model
from dnm2hw.progress import log
from dnm2hw.report.subject import Subject
from dnm2hw.report.terminal.rules import rules_text
from dnm2hw.report.terminal.summary import summary_text
from dnm2hw.report.terminal.training import SHOWN_DENDRITES
from dnm2hw.tools import compiling_yosys
from dnm2hw.verification.ghdl import require_ghdl


@dataclass(frozen=True)
class BuildResult:
    """What each step of `build` gave. `print` shows what `dnm2hw build` does."""

    training: TrainingResult
    build: Build  # the folder, with its manifest and Verilog
    verification: Verification
    synthesis: Synthesis
    model_file: Path  # of the whole model, beside the folder
    report: Path

    def __str__(self) -> str:
        summary = summary_text(Subject(self.model, self.build, record=self.training.record), self.model_file)
        parts = rules_text(self.model, SHOWN_DENDRITES), self.training.imitation, summary
        return "\n\n".join(str(part) for part in parts if part)

    @property
    def model(self) -> Model:
        """The whole model, with its curve."""
        return self.training.model

    def summary(self) -> dict[str, Any]:
        """The figures of `dnm2hw build --json`."""
        return {
            **self.training.summary(),
            **msgspec.to_builtins(self.synthesis),
            "mismatches": self.verification.mismatches,
            "verification": msgspec.to_builtins(self.verification),
            "report": str(self.report),
        }


def build(
    data: Files | pd.DataFrame,
    folder: FilePath = "build",
    *,
    place: bool = True,
    **options: Unpack[BuildOptions],
) -> BuildResult:
    """Train on a labelled table, then emit, verify and synthesise in `folder` and write a report there.

    With `place`, the design is also placed and routed if nextpnr is installed. Verilog that differs from the model
    raises `VerificationFailed`.
    """
    check_keywords(options, BuildOptions)
    folder = Path(folder)
    hardware, checks = hardware_of(options), checks_of(options)
    check_writable(folder / MANIFEST)
    if place:
        require_placer(hardware)
    if hardware.language == "vhdl":
        require_ghdl()
    if hardware.threshold_port and options.get("max_fpr") is None and options.get("task") != "anomaly":
        raise UserError("only an alarm or a detector has a threshold; give --max-fpr, or leave out --threshold-port")
    if hardware.scores:
        if options.get("task") == "regress":
            raise UserError("a regression has no scores of classes, since its value is its score; leave out --scores")
        if options.get("soma") == "priority":
            raise UserError("only a vote model has scores; leave out --scores or --soma priority")
        options["soma"] = "vote"

    if hardware.board:
        options["target"] = hardware.board.target

    model_file = _beside(folder)
    with compiling_yosys():
        training = train_and_save(data, model_file, options)
        log.info("The whole model, with its curve, is in %s", model_file)
        rows = pd.concat([table.features for table in (training.train, training.test) if table is not None])
        with Folder.locked(folder):  # for all the steps, so that another run cannot come between them
            emitted = emit(training.model, folder, hardware)
            verification = verify_rows(
                folder, checks, lambda model: (model.values(rows), len(rows)) if model.window else model.read(rows)
            )
            synthesis = synth(folder, place=place)
            report = add_page(folder, training.record, training.model.curve)
    return BuildResult(training, emitted, verification, synthesis, model_file, report)


def _beside(folder: Path) -> Path:
    """Where the whole model goes. The folder is for handing over, so its copy names only what the circuit uses."""
    if folder.name in ("", "..") or (folder.parent.exists() and not os.access(folder.parent, os.W_OK)):
        return Path("trained.model.json")
    return folder.with_name(f"{folder.name}.model.json")
