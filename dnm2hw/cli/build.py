from pathlib import Path
from typing import Any

import click

from dnm2hw.cli.hardware_options import emit_options, json_option, place_option, verify_options
from dnm2hw.cli.train import keep, run_training, training_options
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

    from dnm2hw.files import check_writable
    from dnm2hw.flow.emit import emit, require_placer
    from dnm2hw.flow.folder import MANIFEST, MODEL, Folder
    from dnm2hw.flow.manifest import to_json
    from dnm2hw.flow.synth import synth
    from dnm2hw.flow.verify import verify
    from dnm2hw.model import dumps
    from dnm2hw.report import hardware_text
    from dnm2hw.report.page import add_page

    def show(text: str) -> None:
        if not as_json:
            click.echo(f"\n{text}")

    check_writable(folder / MANIFEST)
    if place:
        require_placer(hardware)
    if hardware.scores:
        if training["soma"] == "priority":
            raise click.ClickException("only a vote model has scores; leave out --scores or --soma priority")
        training["soma"] = "vote"
    run = run_training(training)
    if not as_json:
        run.show()
    rows = pd.concat([table.features for table in (run.train, run.test) if table is not None])
    with Folder.locked(folder):  # for all the steps, so that another run cannot come between them
        try:
            show(hardware_text.build_text(emit(run.model, folder, hardware), every_port=False))
        finally:
            if not (copy := folder / MODEL).is_file() or copy.read_bytes() != dumps(run.model):
                log.info("The trained model is kept in %s", keep(run.model, copy))
        verification = verify(folder, checks, lambda model: model.read(rows))
        show(hardware_text.verification_text(verification))
        if verification.failure:
            raise click.ClickException(hardware_text.failure_text(verification) if as_json else verification.failure)
        synthesis = synth(folder, place_and_route=place)
        show(hardware_text.synthesis_text(synthesis))
        page = add_page(folder, run.test)
    show(f"Report: {page}")
    if as_json:
        summary = {**run.summary, **msgspec.to_builtins(synthesis), "mismatches": verification.mismatches}
        click.echo(to_json(summary | {"verification": verification, "report": str(page)}), nl=False)
