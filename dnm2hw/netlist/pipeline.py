"""Cutting a netlist into stages of equal depth."""

from dnm2hw.netlist.lower import Netlist

_LUT_INPUTS = 4


def lut_levels(netlist: Netlist) -> list[int]:
    """For each node, about how many LUTs lie on the longest path to it. A gate joins its operands' LUT if it fits."""
    levels: list[int] = []
    leaves: list[set[int]] = []
    for index in range(len(netlist.gates.nodes)):
        operands = netlist.gates.operands(index)
        level = max((levels[operand] for operand in operands), default=0)
        merged = {leaf for each in operands for leaf in (leaves[each] if levels[each] == level else (each,))}
        if operands and (level == 0 or len(merged) > _LUT_INPUTS):
            level, merged = level + 1, set(operands)
        levels.append(level)
        leaves.append(merged)
    return levels


def lut_depth(netlist: Netlist) -> int:
    """At least 1. More stages than this make no design faster."""
    levels = lut_levels(netlist)
    return max([1, *(levels[index] for index in netlist.live)])


def schedule(netlist: Netlist, stages: int) -> list[int]:
    """For each node, how many registers lie between the inputs and it."""
    depth = lut_depth(netlist)
    return [max(0, min(level, depth) * min(stages, depth) - 1) // depth for level in lut_levels(netlist)]
