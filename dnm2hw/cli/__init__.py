"""The command line: a thin layer over the API, with one module for each command."""

import atexit
import gc
import os
from importlib import import_module

import click

from dnm2hw.cli.stderr import showing_progress
from dnm2hw.errors import InterruptedAndSaved, UsageError, UserError
from dnm2hw.stopping import stopping_cleanly

# Each module defines `command`, and imports what is slow to load inside it.
COMMANDS = (
    *("build", "inspect", "train", "import", "curve", "explain", "predict", "report"),
    *("emit", "verify", "synth", "boards", "flash", "run", "compare"),
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"dnm2hw.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> object:
        try:
            with stopping_cleanly(), showing_progress():
                return super().invoke(ctx)
        except InterruptedAndSaved:
            raise SystemExit(130) from None
        except UsageError as error:
            name = str(ctx.invoked_subcommand)
            usage = click.Context(self.get_command(ctx, name) or self, ctx, name)  # so that click shows its usage
            raise click.UsageError(str(error), usage) from error
        except UserError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly, as a pipeline expects
        except OSError as error:
            where = f"{os.fsdecode(error.filename)}: " if error.filename else ""
            raise click.ClickException(f"{where}{error.strerror or error}") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="dnm2hw")
def main() -> None:
    """Turn a table of data into a tiny, readable, proven FPGA classifier."""
    atexit.register(gc.freeze)  # else Python ends by searching all its objects for cycles, a sixth of a short command
