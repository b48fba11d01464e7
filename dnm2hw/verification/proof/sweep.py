"""The proof, in parts: each branch, then each tally, then the label.

The specification grows beside the circuit. Wherever a named wire of the circuit is proved equal to a part of the
specification, it takes that part's place, so that the next question spans only what lies beyond. A wire that is
missing or wrong is passed over: names can make the proof quick, and can never make it succeed.
"""

import math
from collections.abc import Sequence

from dnm2hw.emission.results import Proof
from dnm2hw.model import Model, Priority, Vote
from dnm2hw.verification.aig import Literal, Number
from dnm2hw.verification.circuit import Circuit
from dnm2hw.verification.proof import specification as spec
from dnm2hw.verification.proof.adders import shorten
from dnm2hw.verification.proof.diagrams import never
from dnm2hw.verification.proof.solver import Deadline, OutOfTime, Solver

Column = tuple[list[int], int]  # one class's weights and its bias


def prove(circuit: Circuit, model: Model, tallied: Vote | None, seconds: float) -> tuple[Proof, list[int]]:
    """With a counterexample, its bits for each input. `tallied` is a hint: what the tally wires are said to count."""
    if circuit.outputs is None:
        return "not proved", []
    try:
        sweep = _Sweep(circuit, circuit.outputs, model, Deadline(seconds))
        expected: Sequence[Number]
        if isinstance(model.soma, Priority):
            expected = [spec.first(circuit.aig, model.soma, sweep.fired, len(circuit.outputs[0]))]
        else:
            expected = sweep.vote(model.soma, tallied)
        if sweep.solver.possible(sweep.wrong(expected)):
            return "counterexample", sweep.solver.values(circuit.inputs)
    except OutOfTime:
        return "not proved", []
    return "proved", []


class _Sweep:
    def __init__(self, circuit: Circuit, outputs: Sequence[Number], model: Model, deadline: Deadline) -> None:
        self.aig, self.wires, self.outputs, self.deadline = circuit.aig, circuit.wires, outputs, deadline
        self.solver = Solver(self.aig, deadline)
        self.fired: list[Literal] = []
        self.cut: set[int] = set()
        for number, fires in enumerate(spec.branches(self.aig, model, circuit.inputs), 1):
            wire = self.wires.get(f"branch_{number}", [fires])[0]
            self.fired.append(fires if self.solver.possible(self.aig.differ(wire, fires)) else wire)
            self.cut |= {wire >> 1, self.fired[-1] >> 1}

    def wrong(self, expected: Sequence[Number]) -> Literal:
        return self.aig.some(self.aig.unequal(*pair) for pair in zip(self.outputs, expected, strict=True))

    def vote(self, soma: Vote, hint: Vote | None) -> Sequence[Number]:
        """The label and any scores."""
        label, *scores = self.outputs
        if len(soma.biases) == 2 and not scores:
            # The second class wins unless its lead, less one, is negative.
            (first, first_bias), (second, second_bias) = _columns(soma)
            lead = [b - a for a, b in zip(first, second, strict=True)], second_bias - first_bias - 1
            return [[self._sum([label[0] ^ 1], *lead, _width(*lead))[0] ^ 1]]

        counted = soma
        if hint and _same_winners(soma, hint) and (not scores or hint.branches == soma.branches):
            counted = hint
        columns = _columns(counted)
        words = [self.wires.get(f"tally_{index}", []) for index in range(len(columns))]
        width = max(*(_width(*column) for column in columns), *(len(word) + 1 for word in words))
        padded = ([*word, *[0] * (width - len(word))] for word in words)
        tallies = [self._sum(word, *column, width) for word, column in zip(padded, columns, strict=True)]

        expected = [spec.largest(self.aig, tallies, len(label))]
        for score, tally, column in zip(scores, tallies, _columns(soma), strict=False):
            assert len(score) >= _width(*column), "a score overflows its port"
            extended = [*tally, *[tally[-1]] * len(score)][: len(score)]
            expected.append(spec.add(self.aig, extended, spec.constant(soma.biases[0] - counted.biases[0], len(score))))
        return self.outputs if self._follows(self.wrong(expected), tallies, columns) else expected

    def _sum(self, word: Number, weights: Sequence[int], bias: int, width: int) -> Number:
        """The top bits of a sum of `width` bits: `word` if it is proved to hold them, else the specification's."""
        terms = [term for term in zip(weights, self.fired, strict=True) if term[0]]
        equal, expected = self._compare(word, *shorten(self.aig, word, self.cut, terms, bias), width)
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

    def _follows(self, wrong: Literal, tallies: Sequence[Number], columns: Sequence[Column]) -> bool:
        """Whether the outputs are right for all tallies within their ranges, whatever adders lie before them."""
        solver = Solver(self.aig, self.deadline, free=[bit for tally in tallies for bit in tally])
        for tally, column in zip(tallies, columns, strict=True):
            low, high = (spec.constant(end, len(tally)) for end in _ends(*column))
            solver.assume(spec.less(self.aig, tally, low) ^ 1)
            solver.assume(spec.less(self.aig, high, tally) ^ 1)
        return not solver.possible(wrong)


def _columns(soma: Vote) -> list[Column]:
    return [([ballot.weights[label] for ballot in soma.branches], bias) for label, bias in enumerate(soma.biases)]


def _ends(weights: Sequence[int], bias: int) -> tuple[int, int]:
    return bias + sum(min(weight, 0) for weight in weights), bias + sum(max(weight, 0) for weight in weights)


def _width(weights: Sequence[int], bias: int) -> int:
    """Of a signed number that holds every value of the sum."""
    return 1 + max((~end if end < 0 else end).bit_length() for end in _ends(weights, bias))


def _same_winners(soma: Vote, other: Vote) -> bool:
    """They differ only by amounts that go to every class alike."""
    ours, theirs = ([each.biases, *(ballot.weights for ballot in each.branches)] for each in (soma, other))
    return len(ours) == len(theirs) and all(
        len({a - b for a, b in zip(*rows, strict=True)}) == 1 for rows in zip(ours, theirs, strict=True)
    )
