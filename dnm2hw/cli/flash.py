"""`dnm2hw flash`"""

from pathlib import Path

import click

from dnm2hw.cli.hardware_options import folder_argument


@click.command("flash")
@folder_argument
@click.option("--persistent", is_flag=True, help="Write the flash memory, as is always done on iCE40 boards.")
def command(folder: Path, persistent: bool) -> None:
    """Load a verified build's bitstream onto its board, with openFPGALoader."""
    from dnm2hw import flash

    click.echo(f"Loaded {flash(folder, persistent=persistent)}")
