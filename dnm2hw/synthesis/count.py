"""Counting a model's LUTs, as training under a budget does."""

from dataclasses import replace
from typing import NamedTuple

from dnm2hw import tools
from dnm2hw.emission.backends.verilog import verilog_of
from dnm2hw.emission.design import Design, Options
from dnm2hw.fabrics import DEFAULT_TARGET, FABRICS
from dnm2hw.model import Model
from dnm2hw.netlist.gates import Gate, KeptLut
from dnm2hw.synthesis.cells import map_for_counting
from dnm2hw.synthesis.timing import usual_stages


class LogicSize(NamedTuple):
    """How many LUTs a circuit takes, and the most of them in a row."""

    luts: int
    depth: int
    flip_flops: int = 0  # only a model of signals is counted with any


def measure_logic(model: Model, target: str = DEFAULT_TARGET) -> LogicSize:
    """The size of the comb module with narrow ports or, for a model of signals, of the whole core.

    ABC's result depends on the order of the text, so this synthesises the very text that `emit` writes. Where
    all is explicit LUTs that the target can hold, synthesis would change nothing, and they are just counted.
    Several threads may call this at once.
    """
    design, fabric = Design(model, Options(target=target, saturate="none")), FABRICS[target]
    if model.front_end:
        design = replace(design, stages=usual_stages(design))
    elif design.lut_module:
        gates, live = design.netlist.gates, design.netlist.live
        if not any(isinstance(gates.nodes[index], Gate) for index in live):
            luts = sum(isinstance(gates.nodes[index], KeptLut) for index in live)
            return LogicSize(luts, max((gates.depths[index] for index in live), default=0))
    with tools.scratch() as folder:
        cells = map_for_counting(verilog_of(design).encode(), design.options.name, fabric, folder)
    return LogicSize(cells.count(fabric.luts), cells.depth(), cells.count(fabric.flip_flops))


def count_luts(model: Model, target: str = DEFAULT_TARGET) -> int:
    """The LUTs of `measure_logic`."""
    return measure_logic(model, target).luts
