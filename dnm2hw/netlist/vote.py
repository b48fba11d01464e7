"""The vote soma: a tally for each class, and a tournament among the tallies.

The proof cuts the circuit at the wires `branch_N` and `tally_C`. Between and after them any structure will do.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import takewhile, zip_longest

from dnm2hw.model import Ballot, Vote
from dnm2hw.model.soma import score_ranges
from dnm2hw.netlist.adders import is_positive, total
from dnm2hw.netlist.gates import FALSE, TRUE, Bit, Gates, Word, invert

Contender = tuple[Word, Word]  # a tally and its class


def tallied(soma: Vote, *, scores: bool) -> Vote:
    """What the tally wires count: the scores, all shifted alike so that they are cheap and never negative.

    Where the `scores` are put out too, the shift is a constant, so that they follow from the tallies.
    """
    ballots = soma.branches if scores else tuple(map(_sparsest, soma.branches))
    least = min(low for low, _ in score_ranges(Vote(ballots, soma.biases)))
    return Vote(ballots, tuple(bias - least for bias in soma.biases))


def _sparsest(ballot: Ballot) -> Ballot:
    """The same weight added to every class changes no winner. Each bit of a weight costs an adder."""

    def cost(shift: int) -> tuple[int, int]:
        return sum((weight - shift).bit_count() for weight in ballot.weights), abs(shift)

    shift = min(sorted({0, *ballot.weights}), key=cost)
    return Ballot(tuple(weight - shift for weight in ballot.weights), ballot.dendrites)


def elect(gates: Gates, soma: Vote, fired: Sequence[Bit], width: int, score_width: int | None) -> list[Word]:
    """The label and then, given a `score_width`, each class's score in two's complement."""
    if len(soma.biases) == 2 and not score_width:
        margins = (ballot.weights[1] - ballot.weights[0] for ballot in soma.branches)
        return [(is_positive(gates, zip(margins, fired, strict=True), soma.biases[1] - soma.biases[0]),)]
    counted = tallied(soma, scores=bool(score_width))
    tallies = []
    for label, bias in enumerate(counted.biases):
        terms = zip((ballot.weights[label] for ballot in counted.branches), fired, strict=True)
        tallies.append(gates.name(f"tally_{label}", total(gates, terms, bias) or (FALSE,)))
    shift = soma.biases[0] - counted.biases[0]
    scores = [total(gates, _places(tally), shift, score_width) for tally in tallies if score_width]
    return [_tournament(gates, tallies, width), *scores]


def _places(word: Word) -> list[tuple[int, Bit]]:
    return [(1 << position, bit) for position, bit in enumerate(word)]


def _tournament(gates: Gates, tallies: Sequence[Word], width: int) -> Word:
    """Neighbours meet, and the earlier takes a tie."""

    def match(early: Contender, late: Contender) -> Contender:
        overtakes = FALSE
        for a, b in zip(early[0], late[0], strict=True):
            overtakes = gates.majority(invert(a), b, overtakes)
        tally, label = (
            tuple(gates.mux(overtakes, b, a) for a, b in zip(*words, strict=True))
            for words in zip(early, late, strict=True)
        )
        # The top bit of the larger tally does not wait for the comparison.
        return (*tally[:-1], gates.or_(early[0][-1], late[0][-1])), label

    contenders = _seeded(tallies, width)
    while len(contenders) > 1:
        contenders = [reduce(match, contenders[at : at + 2]) for at in range(0, len(contenders), 2)]
    return contenders[0][1]


def _seeded(tallies: Sequence[Word], width: int) -> list[Contender]:
    """Low bits that only the biases set merely break ties. An order of the classes does that without a gate."""
    columns = list(zip_longest(*tallies, fillvalue=FALSE))
    fixed = len(list(takewhile({FALSE, TRUE}.issuperset, columns[:-1])))
    padded = list(zip(*columns, strict=True))
    order = sorted(range(len(tallies)), key=lambda label: padded[label][:fixed][::-1], reverse=True)
    return [
        (padded[label][fixed:], tuple(TRUE if label >> position & 1 else FALSE for position in range(width)))
        for label in order
    ]
