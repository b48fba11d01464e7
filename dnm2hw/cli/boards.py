"""`dnm2hw boards`"""

import click

from dnm2hw.text import aligned


@click.command("boards")
def command() -> None:
    """List the boards that --board knows by name."""
    from dnm2hw import list_boards

    rows = [
        (board.name, board.target, board.device, board.package, f"{board.clock_mhz:g} MHz", str(board.baud))
        for board in list_boards()
    ]
    click.echo(aligned([("name", "target", "device", "package", "clock", "baud"), *rows], "<<<<>>"))
    click.echo("For another board, give --board a TOML file of your own; docs/boards.md has an example.")
