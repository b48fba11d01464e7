"""A regression's sum."""

from collections.abc import Sequence
from functools import partial
from itertools import count

from dnm2hw.model import Tally
from dnm2hw.netlist.adders import full_adders, total
from dnm2hw.netlist.gates import Bit, Gates, Word, invert
from dnm2hw.netlist.luts import counters
from dnm2hw.netlist.luts.packing import Logic, Packer


def value(gates: Gates, tally: Tally, ballots: Sequence[Bit], width: int) -> Word:
    """The one score of `tally`, in `width` bits."""
    ((least, most),) = tally.ranges
    # From this place up, the sum has the bits of `least` or else those of `most`. So a large bias takes no adders.
    top = next(place for place in count() if (most >> place) - (least >> place) <= 1)
    terms = zip(tally.weights_for(0), ballots, strict=True)
    packer = Packer(gates, gates.lut_inputs) if gates.lut_inputs else None
    adders = partial(counters.total, packer, "tally_0", traced=True) if packer else partial(full_adders, gates)
    low = gates.name("tally_0", total(adders, terms, tally.biases[0], min(top + 1, width)), "soma")
    is_high = invert(low[-1], bool(least >> top & 1))
    word = (*low, *(gates.mux(is_high, most >> place & 1, least >> place & 1) for place in range(len(low), width)))
    return packer.port(map(Logic.of, word)) if packer else word
