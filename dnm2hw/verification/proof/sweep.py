"""The proof, in parts: the body's named wires, then each sum of a vote, then the label.

The specification grows beside the circuit. Wherever a named wire of the circuit is proved equal to a part of the
specification, it takes that part's place, so that the next question spans only what lies beyond. A wire that is
missing or wrong is passed over: names can make the proof quick, and can never make it succeed.
"""

import math
from collections.abc import Sequence

from dnm2hw.emission.results import Proof
from dnm2hw.model import Model, Tally
from dnm2hw.verification.aig import Literal, Number
from dnm2hw.verification.circuit import Circuit
from dnm2hw.verification.proof import specification as spec
from dnm2hw.verification.proof.adders import shorten
from dnm2hw.verification.proof.bodies import Context, specify
from dnm2hw.verification.proof.counters import follow
from dnm2hw.verification.proof.diagrams import never
from dnm2hw.verification.proof.solver import Deadline, OutOfTime, Solver

Addends = tuple[list[int], int]  # one class's weights and its bias


def prove(circuit: Circuit, model: Model, tallied: Tally | None, seconds: float) -> tuple[Proof, list[int]]:
    """Whether `circuit` equals `model`, as far as `seconds` allow, and with a counterexample its bits for each input.

    `tallied` is a hint: what the tally wires are said to count.
    """
    if circuit.outputs is None:
        return "not proved", []
    try:
        sweep = _Sweep(circuit, circuit.outputs, Deadline(seconds), full_adders=model.form == "rules")
        columns = {port.column: (port, word) for port, word in zip(model.inputs, circuit.inputs, strict=True)}
        body_bits = specify(model.soma, Context(circuit.aig, columns, len(circuit.outputs[0]), sweep.match))
        tally = model.soma.tally
        expected = sweep.vote(tally, body_bits, tallied) if tally else [body_bits]
        if sweep.solver.possible(sweep.wrong(expected)):
            return "counterexample", sweep.solver.values(circuit.inputs)
    except OutOfTime:
        return "not proved", []
    return "proved", []


class _Sweep:
    def __init__(self, circuit: Circuit, outputs: Sequence[Number], deadline: Deadline, *, full_adders: bool) -> None:
        self.aig = circuit.aig
        self.wires = circuit.wires
        self.outputs = outputs
        self.deadline = deadline
        self.full_adders = full_adders  # a hint of what the sums are made of; else they are counters
        self.solver = Solver(self.aig, deadline)
        self.cut: set[int] = set()  # the nodes behind which the sums need not look

    def match(self, name: str, specified: Literal) -> Literal:
        """The circuit's wire of that `name` if it always equals `specified`, else `specified`."""
        wire = self.wires.get(name, [specified])[0]
        differs = self.aig.differ(wire, specified)
        matched = wire if self._never_nearby(differs) or not self.solver.possible(differs) else specified
        self.cut |= {wire >> 1, matched >> 1}
        return matched

    def _never_nearby(self, literal: Literal) -> bool:
        """Whether `literal` is 0 for all values of the few cut wires that it reads, tried in turn, as suits a LUT."""
        self.deadline.check()
        tabulated = self.aig.tabulate([literal], self.cut)
        return tabulated is not None and not tabulated[2].any()

    def wrong(self, expected: Sequence[Number]) -> Literal:
        return self.aig.some(self.aig.unequal(*pair) for pair in zip(self.outputs, expected, strict=True))

    def vote(self, tally: Tally, ballots: Number, hint: Tally | None) -> Sequence[Number]:
        """The label and any scores."""
        label, *scores = self.outputs
        if len(tally.biases) == 2 and not scores:
            # The second class wins unless its lead, less one, is negative.
            (first, first_bias), (second, second_bias) = _columns(tally)
            lead = [b - a for a, b in zip(first, second, strict=True)], second_bias - first_bias - 1
            return [[self._sum(0, [label[0] ^ 1], ballots, *lead, _width(*lead))[0] ^ 1]]

        counted = tally
        if hint and _same_winners(tally, hint) and (not scores or hint.weights == tally.weights):
            counted = hint
        columns = _columns(counted)
        words = [self.wires.get(f"tally_{index}", []) for index in range(len(columns))]
        width = max(*(_width(*column) for column in columns), *(len(word) + 1 for word in words))
        padded = ([*word, *[0] * (width - len(word))] for word in words)
        sums = [self._sum(index, word, ballots, *columns[index], width) for index, word in enumerate(padded)]

        expected = [spec.largest(self.aig, sums, len(label))]
        for score, total, column in zip(scores, sums, _columns(tally), strict=False):
            assert len(score) >= _width(*column), "a score overflows its port"
            extended = [*total, *[total[-1]] * len(score)][: len(score)]
            expected.append(
                spec.add(self.aig, extended, spec.constant(tally.biases[0] - counted.biases[0], len(score)))
            )
        return self.outputs if self._follows(self.wrong(expected), sums, columns) else expected

    def _sum(self, index: int, word: Number, ballots: Number, weights: Sequence[int], bias: int, width: int) -> Number:
        """The top bits of a sum of `width` bits: `word` if it is proved to hold them, else the specification's."""
        terms = [term for term in zip(weights, ballots, strict=True) if term[0]]
        if self.full_adders:
            shortened = shorten(self.aig, word, self.cut, terms, bias)
        else:
            shortened = follow(self.aig, self.wires, index, terms, bias)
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
        solver = Solver(self.aig, self.deadline, free=[bit for total in sums for bit in total])
        for total, column in zip(sums, columns, strict=True):
            low, high = (spec.constant(end, len(total)) for end in _ends(*column))
            solver.assume(spec.less(self.aig, total, low) ^ 1)
            solver.assume(spec.less(self.aig, high, total) ^ 1)
        return not solver.possible(wrong)


def _columns(tally: Tally) -> list[Addends]:
    return [([weights[label] for weights in tally.weights], bias) for label, bias in enumerate(tally.biases)]


def _ends(weights: Sequence[int], bias: int) -> tuple[int, int]:
    return bias + sum(min(weight, 0) for weight in weights), bias + sum(max(weight, 0) for weight in weights)


def _width(weights: Sequence[int], bias: int) -> int:
    """Of a signed number that holds every value of the sum."""
    return 1 + max((~end if end < 0 else end).bit_length() for end in _ends(weights, bias))


def _same_winners(tally: Tally, other: Tally) -> bool:
    """They differ only by amounts that go to every class alike."""
    ours, theirs = ([vote.biases, *vote.weights] for vote in (tally, other))
    return len(ours) == len(theirs) and all(
        len({a - b for a, b in zip(*rows, strict=True)}) == 1 for rows in zip(ours, theirs, strict=True)
    )
