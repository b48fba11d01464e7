"""Holding the circuit's adders to a tally. Each result is the circuit's own word if that is proved right."""

import math
from collections.abc import Iterator, Sequence, Set
from itertools import count

from dnm2hw.model import Tally
from dnm2hw.verification.aig import Aig, Literal, Number
from dnm2hw.verification.circuit import Circuit
from dnm2hw.verification.proof import specification as spec
from dnm2hw.verification.proof.adders import shorten
from dnm2hw.verification.proof.counters import follow
from dnm2hw.verification.proof.diagrams import never
from dnm2hw.verification.proof.solver import Solver

Addends = tuple[list[int], int]  # one class's weights and its bias


def differ(aig: Aig, words: Sequence[Number], expected: Sequence[Number]) -> Literal:
    """Whether any bit of `words` is not as `expected`."""
    return aig.some(aig.unequal(*pair) for pair in zip(words, expected, strict=True))


class Sums:
    """The sums of `circuit`, which need not look behind the nodes of `cut`.

    There are two hints: what the tally wires are said to count, and whether they are made of full adders or counters.
    """

    def __init__(
        self, circuit: Circuit, solver: Solver, cut: Set[int], tallied: Tally | None, *, full_adders: bool
    ) -> None:
        self.aig = circuit.aig
        self.wires = circuit.wires
        self.solver = solver
        self.cut = cut
        self.tallied = tallied
        self.full_adders = full_adders

    def second_wins(self, index: int, label: Number, tally: Tally, ballots: Number) -> Number:
        """The label of two classes. The second wins unless its lead, less one, is negative."""
        (first, first_bias), (second, second_bias) = _columns(tally)
        lead = [b - a for a, b in zip(first, second, strict=True)], second_bias - first_bias - 1
        return [self._sum(index, [label[0] ^ 1], ballots, *lead, _width(*lead))[0] ^ 1]

    def value(self, word: Number, tally: Tally, ballots: Number) -> Number:
        """The one score. Above the bits in which it varies, it is as at one end of its range or as at the other."""
        ((weights, bias),) = _columns(tally)
        least, most = _ends(weights, bias)
        assert len(word) >= _width(weights, bias) - (least >= 0), "the value overflows its port"
        place = next(place for place in count() if most >> place in (least >> place, (least >> place) + 1))
        low, named = word[: place + 1], self.wires.get("tally_0", ())
        low = named if len(named) == len(low) else low
        low = self._sum(0, low, ballots, weights, bias, len(low))
        at_least, at_most = (spec.constant(end, len(word))[len(low) :] for end in (least, most))
        return [*low, *spec.select(self.aig, low[-1] ^ least >> place & 1, at_most, at_least)]

    def vote(self, label: Number | None, scores: Sequence[Number], tally: Tally, ballots: Number) -> Sequence[Number]:
        """Any `label`, and then the `scores`."""
        counted, hint = tally, self.tallied
        if hint and _same_winners(tally, hint) and (not scores or hint.weights == tally.weights):
            counted = hint
        columns = _columns(counted)
        words = [self.wires.get(f"tally_{index}", []) for index in range(len(columns))]
        width = max(*(_width(*column) for column in columns), *(len(word) + 1 for word in words))
        padded = ([*word, *[0] * (width - len(word))] for word in words)
        sums = [self._sum(index, word, ballots, *columns[index], width) for index, word in enumerate(padded)]

        expected = [spec.largest(self.aig, sums, len(label))] if label else []
        for score, total, column in zip(scores, sums, _columns(tally), strict=False):
            assert len(score) >= _width(*column), "a score overflows its port"
            extended = [*total, *[total[-1]] * len(score)][: len(score)]
            expected.append(
                spec.add(self.aig, extended, spec.constant(tally.biases[0] - counted.biases[0], len(score)))
            )
        outputs = [label, *scores] if label else scores
        return outputs if self._follows(differ(self.aig, outputs, expected), sums, columns) else expected

    def _sum(self, index: int, word: Number, ballots: Number, weights: Sequence[int], bias: int, width: int) -> Number:
        """The top bits of a sum of `width` bits: `word` if it is proved to hold them, else the specification's."""
        terms, bias = spec.by_node(zip(weights, ballots, strict=True), bias)
        if self.full_adders:
            digits = [(part, ballot) for weight, ballot in terms for part in _parts(weight)]
            shortened = shorten(self.aig, word, self.cut, digits, bias)
        else:
            shortened = follow(self.aig, self.wires, index, terms, bias, width)
        equal, expected = self._compare(word, *shortened, width)
        if equal is None:
            equal = self._compare(word, terms, bias, width)[0]
        return word if equal else expected

    def _compare(self, word: Number, terms: Sequence[spec.Term], start: int, width: int) -> tuple[bool | None, Number]:
        """The terms are added in the order in which the circuit meets them, so that one order suits both diagrams."""
        cut = self.cut | {literal >> 1 for _, literal in terms}
        places = {node: place for place, node in enumerate(self.aig.walk(word, cut)) if node in cut}
        ordered = sorted(terms, key=lambda term: places.get(term[1] >> 1, math.inf))
        expected = spec.weighted_sum(self.aig, ordered, start, width)[-len(word) :]
        return never(self.aig, self.aig.unequal(word, expected), list(places), cut, self.solver), expected

    def _follows(self, wrong: Literal, sums: Sequence[Number], columns: Sequence[Addends]) -> bool:
        """Whether the outputs are right for all sums within their ranges, whatever adders lie before them."""
        solver = Solver(self.aig, self.solver.deadline, free=[bit for total in sums for bit in total])
        for total, column in zip(sums, columns, strict=True):
            low, high = (spec.constant(end, len(total)) for end in _ends(*column))
            solver.assume(spec.less(self.aig, total, low) ^ 1)
            solver.assume(spec.less(self.aig, high, total) ^ 1)
        return not solver.possible(wrong)


def _columns(tally: Tally) -> list[Addends]:
    return [([weights[label] for weights in tally.weights], bias) for label, bias in enumerate(tally.biases)]


def _ends(weights: Sequence[int], bias: int) -> tuple[int, int]:
    return bias + sum(min(weight, 0) for weight in weights), bias + sum(max(weight, 0) for weight in weights)


def _parts(weight: int) -> Iterator[int]:
    """Powers of two that add up to `weight`. Any would be right, but those that the circuit adds are quick."""
    sign, rest = (1, weight) if weight > 0 else (-1, -weight)
    for place in range(rest.bit_length() + 1):
        digit = -1 if rest % 4 == 3 and rest > 3 else rest % 2
        rest = (rest - digit) // 2
        yield sign * digit << place
    assert not rest


def _width(weights: Sequence[int], bias: int) -> int:
    """Of a signed number that holds every value of the sum."""
    return 1 + max((~end if end < 0 else end).bit_length() for end in _ends(weights, bias))


def _same_winners(tally: Tally, other: Tally) -> bool:
    """They differ only by amounts that go to every class alike."""
    ours, theirs = ([vote.biases, *vote.weights] for vote in (tally, other))
    return len(ours) == len(theirs) and all(
        len({a - b for a, b in zip(*rows, strict=True)}) == 1 for rows in zip(ours, theirs, strict=True)
    )
