"""A weighted vote: a sum of the ballots for each class, and a tournament among the sums.

The proof cuts the circuit at the ballots and at the wires `tally_C`. Between and after them any structure will do.
"""

from collections.abc import Iterable, Sequence
from functools import partial, reduce
from itertools import takewhile, zip_longest

from dnm2hw.model import Body, Tally
from dnm2hw.netlist.adders import Adders, Term, full_adders, is_positive, total
from dnm2hw.netlist.gates import FALSE, TRUE, Bit, Gates, Word, invert
from dnm2hw.netlist.luts import counters, tournament
from dnm2hw.netlist.luts.packing import Logic, Packer

Contender = tuple[Word, Word]  # a sum and its class


def tallied(body: Body, *, scores: bool) -> Tally | None:
    """What the wires `tally_C` count in the gates of `body`, with or without ports for the `scores`."""
    return _shifted(body.tally, scores=scores) if body.tally else None


def _shifted(tally: Tally, *, scores: bool) -> Tally:
    """The scores, all shifted alike so that they are cheap and never negative.

    Where the `scores` are put out too, the shift is a constant, so that they follow from the sums.
    """
    weights = tally.weights if scores else tuple(map(_sparsest, tally.weights))
    least = min(low for low, _ in Tally(weights, tally.biases).ranges)
    return Tally(weights, tuple(bias - least for bias in tally.biases))


def _sparsest(weights: tuple[int, ...]) -> tuple[int, ...]:
    """The same weight added to every class changes no winner. Each bit of a weight costs an adder."""

    def cost(shift: int) -> tuple[int, int]:
        return sum((weight - shift).bit_count() for weight in weights), abs(shift)

    shift = min(sorted({0, *weights}), key=cost)
    return tuple(weight - shift for weight in weights)


def elect(gates: Gates, tally: Tally, ballots: Sequence[Bit], width: int, score_width: int | None) -> list[Word]:
    """The label in `width` bits and then, given a `score_width`, each class's score in two's complement."""
    packer = Packer(gates, gates.lut_inputs) if gates.lut_inputs else None
    plain = partial(full_adders, gates)
    if len(tally.biases) == 2 and not score_width:
        margins = (second - first for first, second in tally.weights)
        return [decision(gates, "tally_0", zip(margins, ballots, strict=True), tally.biases[1] - tally.biases[0])]
    counted = _shifted(tally, scores=bool(score_width))
    sums = []
    for label, bias in enumerate(counted.biases):
        terms = zip(counted.weights_for(label), ballots, strict=True)
        name = f"tally_{label}"
        sums.append(gates.name(name, total(_adders(gates, name), terms, bias) or (FALSE,), "soma"))
    shift = tally.biases[0] - counted.biases[0]
    scores = [total(plain, places(word), shift, score_width) for word in sums if score_width]
    seeded = _seeded(sums, width)
    return [tournament.winner(packer, seeded, tally.heat) if packer else _tournament(gates, seeded), *scores]


def decision(gates: Gates, name: str, terms: Iterable[Term], constant: int) -> Word:
    """A label of one bit: whether the sum exceeds zero. The wires of its adders are called after `name`."""
    wins = is_positive(_adders(gates, name), terms, constant)
    return Packer(gates, gates.lut_inputs).port([Logic.of(wins)]) if gates.lut_inputs else (wins,)


def _adders(gates: Gates, name: str) -> Adders:
    if gates.lut_inputs:
        return partial(counters.total, Packer(gates, gates.lut_inputs), name)
    return partial(full_adders, gates)


def places(word: Word) -> list[Term]:
    """Each bit with its weight in an unsigned number."""
    return [(1 << position, bit) for position, bit in enumerate(word)]


def _tournament(gates: Gates, contenders: Sequence[Contender]) -> Word:
    """Neighbours meet, and the earlier takes a tie."""

    def match(early: Contender, late: Contender) -> Contender:
        overtakes = FALSE
        for a, b in zip(early[0], late[0], strict=True):
            overtakes = gates.majority(invert(a), b, overtakes)
        larger, label = (
            tuple(gates.mux(overtakes, b, a) for a, b in zip(*words, strict=True))
            for words in zip(early, late, strict=True)
        )
        # The top bit of the larger sum does not wait for the comparison.
        return (*larger[:-1], gates.or_(early[0][-1], late[0][-1])), label

    while len(contenders) > 1:
        contenders = [reduce(match, contenders[at : at + 2]) for at in range(0, len(contenders), 2)]
    return contenders[0][1]


def _seeded(sums: Sequence[Word], width: int) -> list[Contender]:
    """Low bits that only the biases set merely break ties. An order of the classes does that without a gate."""
    columns = list(zip_longest(*sums, fillvalue=FALSE))
    fixed = len(list(takewhile({FALSE, TRUE}.issuperset, columns[:-1])))
    padded = list(zip(*columns, strict=True))
    order = sorted(range(len(sums)), key=lambda label: padded[label][:fixed][::-1], reverse=True)
    return [
        (padded[label][fixed:], tuple(TRUE if label >> position & 1 else FALSE for position in range(width)))
        for label in order
    ]
