"""`dnm2hw build`"""

import sys
from pathlib import Path
from typing import Any

import click

from dnm2hw.cli.hardware_options import emit_options, place_option, verify_options
from dnm2hw.cli.option_groups import json_option
from dnm2hw.cli.stderr import outliving_reader
from dnm2hw.cli.table_options import SpreadingCommand
from dnm2hw.cli.training_options import training_options


@click.command("build", cls=SpreadingCommand)
@training_options
@emit_options
@verify_options
@place_option
@json_option
def command(data: tuple[str, ...], folder: Path, as_json: bool, **options: Any) -> None:
    """Train, emit, verify and synthesise in one go, and write a report."""
    from dnm2hw import VerificationFailed, build
    from dnm2hw.emission.manifest import to_json

    if as_json:
        click.echo(to_json(build(data, folder, **options).summary()), nl=False)
        return
    try:
        result = build(data, folder, on_step=_show_step, **options)
    except VerificationFailed as failure:
        _show_step(failure.verification)
        raise click.ClickException(str(failure.verification.failure)) from failure
    _show(f"\nReport: {result.report}")


def _show_step(result: object) -> None:
    from dnm2hw import Build, Synthesis, Verification
    from dnm2hw.report.terminal.hardware import build_text, synthesis_text, verification_text

    match result:
        case Build():
            _show(f"\n{build_text(result, every_port=False)}")
        case Verification():
            _show(f"\n{verification_text(result)}")
        case Synthesis():
            _show(f"\n{synthesis_text(result)}")
        case _:
            _show(str(result))


def _show(text: str) -> None:
    with outliving_reader(sys.stdout):
        click.echo(text)
