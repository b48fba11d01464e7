"""A detector's fences. They lie at round thresholds, so that each reads only the top bits of its port."""

from collections.abc import Sequence

from dnm2hw.model import Below, CategoryInput, Fence, NotIn
from dnm2hw.netlist import comparators
from dnm2hw.netlist.columns import Column, Columns
from dnm2hw.netlist.gates import Bit, Gates, Word, invert
from dnm2hw.netlist.luts import network
from dnm2hw.netlist.luts.packing import Logic, Packer, constant


def fenced(gates: Gates, fences: Sequence[Fence], columns: Columns, alarm: Bit) -> Word:
    """The label: whether the body raises the `alarm`, or one of the `fences` holds. Fence fN is the wire `fence_N`.

    Behind a LUT network they are packed into explicit LUTs, several to each, and have no wires of their own.
    """
    if not gates.lut_inputs:
        bits = (_as_gates(gates, fence, columns[fence.column]) for fence in fences)
        named = [gates.name(f"fence_{number}", [bit], "comparators")[0] for number, bit in enumerate(bits, 1)]
        return (gates.or_(gates.any(named), alarm),)
    packer = Packer(gates, gates.lut_inputs)
    beyond = packer.any_packed(_as_luts(packer, fence, columns[fence.column]) for fence in fences)
    return packer.port([packer.any([beyond, Logic.of(alarm)])])


def _as_gates(gates: Gates, fence: Fence, column: Column) -> Bit:
    if isinstance(fence, NotIn):
        assert isinstance(column.input, CategoryInput)
        return invert(comparators.member(gates, column.word, fence.codes(column.input)))
    return invert(column.at_least(fence.code(column.input.format)), isinstance(fence, Below))


def _as_luts(packer: Packer, fence: Fence, column: Column) -> Logic:
    if isinstance(fence, NotIn):
        assert isinstance(column.input, CategoryInput)
        return ~network.member(packer, column.word, fence.codes(column.input))
    if column.widened:  # plain gates vanish where a user ties the high bits
        return Logic.of(_as_gates(packer.gates, fence, column))
    format = column.input.format
    # With its sign bit inverted, a signed number counts up from `least` as an unsigned one does from zero.
    counted = list(map(Logic.of, (*column.word[:-1], invert(column.word[-1], format.signed))))
    below = packer.exceeds(constant(fence.code(format) - format.least, format.width), counted)
    return below if isinstance(fence, Below) else ~below
