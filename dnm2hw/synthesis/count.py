"""Counting a model's LUTs, as training under a budget does."""

from typing import NamedTuple

from dnm2hw import tools
from dnm2hw.emission.backends.verilog import verilog_of
from dnm2hw.emission.design import Design, Options
from dnm2hw.fabrics import DEFAULT_TARGET, FABRICS, Fabric
from dnm2hw.model import Model
from dnm2hw.synthesis.cells import map_for_counting


class LogicSize(NamedTuple):
    """How many LUTs a circuit takes, and the most of them in a row."""

    luts: int
    depth: int


def measure_logic(model: Model, fabric: Fabric = FABRICS[DEFAULT_TARGET]) -> LogicSize:
    """The size of the comb module with narrow ports. Several threads may call this at once.

    ABC's result depends on the order of the text, so this synthesises the very text that `emit` writes.
    """
    design = Design(model, Options(saturate="none"))
    with tools.scratch() as folder:
        cells = map_for_counting(verilog_of(design).encode(), design.options.name, fabric, folder)
    return LogicSize(cells.count(fabric.luts), cells.depth())


def count_luts(model: Model, fabric: Fabric = FABRICS[DEFAULT_TARGET]) -> int:
    """The LUTs of `measure_logic`."""
    return measure_logic(model, fabric).luts
