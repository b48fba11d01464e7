"""A back end gives files for a design, by their names. A build folder holds those of all of them."""

from collections.abc import Callable

from dnm2hw.emission.backends import c, fusesoc, verilog, vhdl
from dnm2hw.emission.design import Design

BackEnd = Callable[[Design], dict[str, bytes]]
BACK_ENDS: tuple[BackEnd, ...] = (verilog.files, vhdl.files, c.files, fusesoc.files)


def files_of(design: Design) -> dict[str, bytes]:
    """The files of every back end."""
    return {name: content for back_end in BACK_ENDS for name, content in back_end(design).items()}
