"""Cutting a netlist into stages of equal depth, counted in a fabric's LUTs."""

from dnm2hw.fabrics import DEFAULT_TARGET, FABRICS, Fabric
from dnm2hw.netlist.gates import KeptLut
from dnm2hw.netlist.lower import Netlist

_DEFAULT_FABRIC = FABRICS[DEFAULT_TARGET]


def lut_levels(netlist: Netlist, fabric: Fabric) -> list[int]:
    """For each node, about how many LUTs lie on the longest path to it. A gate joins its operands' LUT if it fits."""
    levels: list[int] = []
    leaves: list[set[int]] = []
    nodes = netlist.gates.nodes
    for index in range(len(nodes)):
        operands = netlist.gates.operands(index)
        level = max((levels[operand] for operand in operands), default=0)
        merged = {
            leaf for operand in operands for leaf in (leaves[operand] if levels[operand] == level else (operand,))
        }
        kept = [
            isinstance(nodes[node], KeptLut) for node in (index, *operands) if node == index or levels[node] == level
        ]
        if operands and (level == 0 or len(merged) > fabric.lut_inputs or any(kept)):
            level, merged = level + 1, set(operands)
        levels.append(level)
        leaves.append(merged)
    return levels


def lut_depth(netlist: Netlist, fabric: Fabric = _DEFAULT_FABRIC) -> int:
    """About how many LUTs lie on the longest path, and at least 1. More stages than this make no design faster."""
    levels = lut_levels(netlist, fabric)
    return max([1, *(levels[index] for index in netlist.live)])


def schedule(netlist: Netlist, stages: int, fabric: Fabric = _DEFAULT_FABRIC) -> list[int]:
    """For each node, how many registers lie between the inputs and it."""
    depth = lut_depth(netlist, fabric)
    return [max(0, min(level, depth) * min(stages, depth) - 1) // depth for level in lut_levels(netlist, fabric)]
