from pathlib import Path

import click

from dnm2hw.cli.hardware_options import folder_argument, json_option, place_option


@click.command("synth")
@folder_argument
@place_option
@json_option
def command(folder: Path, place: bool, as_json: bool) -> None:
    """Count a build's LUTs, find its Fmax, and make its board's bitstream."""
    from dnm2hw.emission.manifest import to_json
    from dnm2hw.report.terminal.hardware_text import synthesis_text
    from dnm2hw.synthesis.synth import synth

    result = synth(folder, place_and_route=place)
    click.echo(to_json(result) if as_json else synthesis_text(result), nl=not as_json)
