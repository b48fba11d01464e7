import click


@click.command("boards")
def command() -> None:
    """List the boards that --board knows by name."""
    from dnm2hw.emission.board import built_in_boards
    from dnm2hw.report.terminal.text import aligned

    rows = [
        (board.name, board.target, board.device, board.package, f"{board.clock_mhz:g} MHz", str(board.baud))
        for board in built_in_boards().values()
    ]
    click.echo(aligned([("name", "target", "device", "package", "clock", "baud"), *rows], "<<<<>>"))
    click.echo("For another board, give --board a TOML file of your own; docs/boards.md has an example.")
