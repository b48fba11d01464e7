"""Questions about an and-inverter graph, answered by the SAT solver CaDiCaL."""

import time
from collections.abc import Iterable, Sequence

from pysat.solvers import Cadical195

from dnm2hw.verification.aig import Aig, Literal, Number

_CONFLICTS = 3000  # between two looks at the clock


class OutOfTime(Exception):
    """The proof's deadline has passed."""


class Deadline:
    """The moment that lies `seconds` ahead."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def check(self) -> None:
        """Raise `OutOfTime` if it has come."""
        if time.monotonic() >= self._end:
            raise OutOfTime


class Solver:
    """Gates become clauses when a question first reaches them. The nodes of `free` are taken for inputs."""

    def __init__(self, aig: Aig, deadline: Deadline, free: Iterable[Literal] = ()) -> None:
        self._aig = aig
        self.deadline = deadline
        self._solver = Cadical195(bootstrap_with=[[-1]])
        self._variables = {0: 1}
        for literal in free:
            self._variables.setdefault(literal >> 1, len(self._variables) + 1)

    def assume(self, *literals: Literal) -> None:
        """From now on, at least one of these holds."""
        self._solver.add_clause(self._encode(literals))

    def possible(self, *literals: Literal) -> bool:
        """Whether all of `literals` can hold at once."""
        assumptions = self._encode(literals)
        while True:
            self.deadline.check()
            self._solver.conf_budget(_CONFLICTS)
            if (answer := self._solver.solve_limited(assumptions)) is not None:
                return answer

    def conflict(self, literals: Sequence[Literal]) -> list[Literal] | None:
        """Some of `literals` that cannot hold together, or None if all can."""
        if self.possible(*literals):
            return None
        core = set(self._solver.get_core() or ())
        return [literal for literal, encoded in zip(literals, self._encode(literals), strict=True) if encoded in core]

    def values(self, words: Iterable[Number]) -> list[int]:
        """Of inputs, unsigned, in the case that `possible` last found."""
        true = set(self._solver.get_model())
        return [sum((self._variables.get(bit >> 1) in true) << at for at, bit in enumerate(word)) for word in words]

    def _encode(self, literals: Sequence[Literal]) -> list[int]:
        for node in self._aig.walk(literals, self._variables):
            if node not in self._variables:
                gate = self._variables[node] = len(self._variables) + 1
                if operands := self._aig.operands[node]:
                    a, b = map(self._signed, operands)
                    self._solver.append_formula([[-gate, a], [-gate, b], [gate, -a, -b]])
        return list(map(self._signed, literals))

    def _signed(self, literal: Literal) -> int:
        return -self._variables[literal >> 1] if literal & 1 else self._variables[literal >> 1]
