"""Choosing the number of pipeline stages."""

import math
from dataclasses import replace

from dnm2hw import tools
from dnm2hw.emission.backends.verilog import verilog_of
from dnm2hw.emission.design import Design
from dnm2hw.emission.manifest import manifest_of
from dnm2hw.netlist.pipeline import lut_depth
from dnm2hw.progress import log
from dnm2hw.synthesis.place import TooLarge, place
from dnm2hw.synthesis.synth import map_design

_LEVELS_A_STAGE = 4
_LEVELS_BEHIND_A_FRONT_END = 7  # where flip-flops count towards the budget; an iCE40 HX still makes 100 MHz
_NANOSECONDS_A_LEVEL = 7  # a LUT and its wires in a full iCE40 UltraPlus, the slowest of the devices


def usual_stages(design: Design) -> int:
    """Enough for the board's clock, or else for a brisk one, judged without place and route."""
    board = design.options.board
    levels = _LEVELS_BEHIND_A_FRONT_END if design.model.front_end else _LEVELS_A_STAGE
    if board:
        levels = max(1, int(1000 / board.clock_mhz / _NANOSECONDS_A_LEVEL))
    return min(design.most_stages, math.ceil(lut_depth(design.netlist) / levels))


def fewest_stages(design: Design, clock_mhz: float) -> tuple[int, float]:
    """A number of stages that meets the clock while one fewer does not, or else the fastest tried; and its Fmax.

    Each stage takes room, so the device bounds the search too. It raises TooLarge only if one stage does not fit.
    """
    most = min(design.most_stages, lut_depth(design.netlist))
    reached: dict[int, float] = {}
    too_few, ceiling, stages = 0, most + 1, 1
    while ceiling - too_few > 1:
        try:
            reached[stages] = _fmax(replace(design, stages=stages))
        except TooLarge:
            if stages == 1:
                raise
            log.info("With %d stages it does not fit the device", stages)
            ceiling, stages = stages, (too_few + stages) // 2
            continue
        log.info("With %d of at most %d stages: %g MHz", stages, most, reached[stages])
        too_few, ceiling = (too_few, stages) if reached[stages] >= clock_mhz else (stages, ceiling)
        stages = min(max(math.ceil(stages * clock_mhz / reached[stages]), too_few + 1), ceiling - 1)
    meeting = (stages for stages, fmax_mhz in reached.items() if fmax_mhz >= clock_mhz)
    best = min(meeting, default=max(reached, key=reached.__getitem__))
    return best, reached[best]


def _fmax(design: Design) -> float:
    """As `synth` will find it: the same text, the same options and the same seed."""
    manifest = manifest_of(design)
    with tools.scratch() as work:
        return place(manifest, map_design(manifest, verilog_of(design).encode(), work), work).fmax_mhz or math.inf
