"""The learned LUTs, and the bits that they read. Signal N of the model file is the wire READ_N or LUT_N."""

from collections.abc import Set

from dnm2hw.model import CategoryInput, Format, In, LutNetwork, NumberBit
from dnm2hw.netlist.columns import Column, Columns
from dnm2hw.netlist.gates import FALSE, Bit, Gates, Word, invert
from dnm2hw.netlist.luts.packing import Logic, Packer, constant


def outputs(gates: Gates, network: LutNetwork, columns: Columns) -> Word:
    """Its ballots, or else the label's bits."""
    gates.lut_inputs = network.lut_inputs
    packer = Packer(gates, network.lut_inputs)
    codes = {name: _recoded(gates, columns[name], format) for name, format in network.formats.items()}
    signals: list[Bit] = []
    for read in network.reads:
        if isinstance(read, NumberBit):
            bit = codes[read.column][read.place]
        else:
            bit = packer.bit(_test(packer, columns[read.column], read))
        signals += gates.name(f"READ_{len(signals)}", [bit], "reads")
    for lut in network.luts:
        bit = packer.bit(packer.look_up(lut.bits, (signals[source] for source in lut.inputs)))
        signals += gates.name(f"LUT_{len(signals)}", [bit], "luts")
    ends = tuple(signals[signal] for signal in network.outputs)
    return ends if network.tally else _valid_label(packer, ends, network.classes)


def _valid_label(packer: Packer, code: Word, classes: int) -> Word:
    """A code that is no class loses its top bit."""
    *low, top = map(Logic.of, code)
    beyond = packer.exceeds(low, constant(classes - 1, len(low)))
    return packer.port([*low, packer.apply(lambda top, beyond: top & ~beyond, top, beyond)])


def _test(packer: Packer, column: Column, test: In) -> Logic:
    assert isinstance(column.input, CategoryInput)
    return member(packer, column.word, test.codes(column.input))


def member(packer: Packer, word: Word, codes: Set[int]) -> Logic:
    """Whether `word` is one of `codes`."""
    if len(word) <= packer.size:
        return packer.look_up(sum(1 << code for code in codes), word)
    half = 1 << len(word) - 1
    upper = member(packer, word[:-1], {code - half for code in codes if code >= half})
    lower = member(packer, word[:-1], {code for code in codes if code < half})
    return packer.mux(Logic.of(word[-1]), upper, lower)


def _recoded(gates: Gates, column: Column, format: Format) -> Word:
    """The column's code in `format`. These are plain gates, so that they vanish where a user ties the high bits."""
    port = column.input.format
    negative = column.word[-1] if port.signed else FALSE
    dropped = round(format.step / port.step).bit_length() - 1
    digits, kept = column.word[dropped : port.width - port.signed], format.width - format.signed
    low, high = (*digits, *[negative] * kept)[:kept], digits[kept:]
    above = gates.and_(invert(negative), gates.any(high))
    below = gates.and_(negative, invert(gates.all(high))) if format.signed else negative
    saturated = tuple(gates.and_(invert(below), gates.or_(above, bit)) for bit in low)
    return (*saturated, negative) if format.signed else saturated
