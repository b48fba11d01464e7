"""Comparing two sums. SAT stalls on adders of different shapes, while their decision diagrams are simply the same."""

from collections.abc import Set
from functools import reduce

from oxidd.bdd import BDDManager
from oxidd.util import DDMemoryError

from dnm2hw.verification.aig import Aig, Literal
from dnm2hw.verification.proof.solver import Solver

_MOST_NODES = 1 << 21
_CACHE_ENTRIES = 1 << 20
_MOST_REFINEMENTS = 500


def never(aig: Aig, literal: Literal, order: list[int], cut: Set[int], solver: Solver) -> bool | None:
    """Whether `literal` holds for no input, or None if the diagram grows too large to say.

    Its variables are the nodes of `cut`, `order` first. They are not independent: two branches may never fire
    together, say. So each case that it finds is put to the solver, and whatever rules that out is taken out of it.
    """
    reached = (node for node in aig.walk([literal], cut) if node in cut or not aig.operands[node])
    nodes = list(dict.fromkeys([*order, *reached]))
    manager = BDDManager(_MOST_NODES, _CACHE_ENTRIES, 1)
    variables = dict(zip(nodes, map(manager.var, manager.add_vars(len(nodes))), strict=True))
    try:
        (cases,) = aig.evaluate([literal], variables, manager.false(), solver.deadline.check)
        for _ in range(_MOST_REFINEMENTS):
            if (cube := cases.pick_cube()) is None:
                return True
            case = [2 * node + (not value) for node, value in zip(nodes, cube, strict=True) if value is not None]
            if (conflict := solver.conflict(case)) is None:
                return False
            cases &= ~reduce(lambda a, b: a & b, aig.evaluate(conflict, variables, manager.false()), manager.true())
    except DDMemoryError:
        pass
    return None
