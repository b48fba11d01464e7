import os
import sys
from pathlib import Path
from typing import Any

import click

from dnm2hw.cli.hardware_options import emit_options, json_option, place_option, verify_options
from dnm2hw.cli.stderr import outliving_reader
from dnm2hw.cli.train import run_training, training_options
from dnm2hw.progress import log


@click.command("build")
@training_options
@emit_options
@verify_options
@place_option
@json_option
def command(hardware: Any, folder: Path, checks: Any, place: bool, as_json: bool, **training: Any) -> None:
    """Train, emit, verify and synthesise in one go, and write a report."""
    import msgspec
    import pandas as pd

    from dnm2hw.api.emitting import emit, require_placer
    from dnm2hw.emission.folder import MANIFEST, Folder
    from dnm2hw.emission.manifest import to_json
    from dnm2hw.files import check_writable
    from dnm2hw.model import check_replaceable, save
    from dnm2hw.report.html.page import add_page
    from dnm2hw.report.terminal import hardware_text
    from dnm2hw.synthesis.synth import synth
    from dnm2hw.verification.verify import verify

    def show(text: str) -> None:
        if not as_json:
            with outliving_reader(sys.stdout):
                click.echo(f"\n{text}")

    check_writable(folder / MANIFEST)
    whole = _beside(folder)
    check_writable(whole)
    check_replaceable(whole)
    if place:
        require_placer(hardware)
    if hardware.scores:
        if training["soma"] == "priority":
            raise click.ClickException("only a vote model has scores; leave out --scores or --soma priority")
        training["soma"] = "vote"
    run = run_training(training, whole)
    save(run.model, whole)
    log.info("The whole model, with its curve, is in %s", whole)
    if not as_json:
        with outliving_reader(sys.stdout):
            run.show()
    rows = pd.concat([table.features for table in (run.train, run.test) if table is not None])
    with Folder.locked(folder):  # for all the steps, so that another run cannot come between them
        show(hardware_text.build_text(emit(run.model, folder, hardware), every_port=False))
        verification = verify(folder, checks, lambda model: model.read(rows))
        show(hardware_text.verification_text(verification))
        if verification.failure:
            raise click.ClickException(hardware_text.failure_text(verification) if as_json else verification.failure)
        synthesis = synth(folder, place_and_route=place)
        show(hardware_text.synthesis_text(synthesis))
        page = add_page(folder, run.test, run.model.curve, run.train)
    show(f"Report: {page}")
    if as_json:
        summary = {**run.summary, **msgspec.to_builtins(synthesis), "mismatches": verification.mismatches}
        click.echo(to_json(summary | {"verification": verification, "report": str(page)}), nl=False)


def _beside(folder: Path) -> Path:
    """Where the whole model goes. The folder is for handing over, so its copy names only what the circuit uses."""
    if folder.name in ("", "..") or (folder.parent.exists() and not os.access(folder.parent, os.W_OK)):
        return Path("trained.model.json")
    return folder.with_name(f"{folder.name}.model.json")
