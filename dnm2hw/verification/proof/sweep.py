"""The proof, in parts: the body's named wires, then each sum of a vote, then the answer.

The specification grows beside the circuit. Wherever a named wire of the circuit is proved equal to a part of the
specification, it takes that part's place, so that the next question spans only what lies beyond. A wire that is
missing or wrong is passed over: names can make the proof quick, and can never make it succeed.
"""

from dnm2hw.emission.results import Proof
from dnm2hw.model import Model, Tally
from dnm2hw.verification.aig import Literal
from dnm2hw.verification.circuit import Circuit
from dnm2hw.verification.proof.bodies import Context, specify
from dnm2hw.verification.proof.heads import Ends, specify_head
from dnm2hw.verification.proof.solver import Deadline, OutOfTime, Solver
from dnm2hw.verification.proof.sums import Sums, differ


def prove(circuit: Circuit, model: Model, tallied: Tally | None, seconds: float) -> tuple[Proof, list[int]]:
    """Whether `circuit` equals `model`, as far as `seconds` allow, and with a counterexample its bits for each input.

    `tallied` is a hint: what the tally wires are said to count.
    """
    if circuit.outputs is None:
        return "not proved", []
    try:
        sweep = _Sweep(circuit, Deadline(seconds))
        words = iter(circuit.inputs)
        columns = {port.column: (port, next(words)) for port in model.inputs}
        context = Context(circuit.aig, columns, len(circuit.outputs[0]), sweep.match)
        ends = Ends(model.soma.tally, specify(model.soma, context), next(words, None), circuit.outputs)
        sums = Sums(circuit, sweep.solver, sweep.cut, tallied, full_adders=model.form == "rules")
        expected = specify_head(model.head, ends, context, sums)
        if sweep.solver.possible(differ(circuit.aig, circuit.outputs, expected)):
            return "counterexample", sweep.solver.values(circuit.inputs)
    except OutOfTime:
        return "not proved", []
    return "proved", []


class _Sweep:
    def __init__(self, circuit: Circuit, deadline: Deadline) -> None:
        self.aig = circuit.aig
        self.wires = circuit.wires
        self.deadline = deadline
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
