"""The front end's step from one clock to the next, proved by induction against a specification of its own.

The lowering says, as a hint, what each register holds in the specification's terms. The proof shows that a reset makes
all of that true, and that one clock keeps it true, whatever the inputs are. The body is then proved on those registers.
"""

from collections.abc import Mapping
from typing import Any

from dnm2hw.emission.manifest import Manifest
from dnm2hw.emission.results import Proof
from dnm2hw.model import Model
from dnm2hw.sim.axis import RESET, RESULTS, ROWS
from dnm2hw.verification.aig import Literal, Number
from dnm2hw.verification.circuit import Circuit, Machine, circuit_of
from dnm2hw.verification.proof.features import Specification, State
from dnm2hw.verification.proof.solver import Deadline, OutOfTime, Solver

Roles = Mapping[str, tuple[Any, ...]]  # by register, what it is said to hold; `Specification.held` reads these


def prove_step(machine: Machine, manifest: Manifest, model: Model, roles: Roles, seconds: float) -> tuple[Proof, str]:
    """Whether the registers follow the specification and, if not, the first that strays from it."""
    aig, spec = machine.aig, Specification(machine.aig, model)
    deadline = Deadline(seconds)
    try:
        for resetting in True, False:
            state = spec.any_state()
            machine.state = {register >> 1: aig.input() for register, *_ in machine.registers}
            if not resetting:
                _load(machine, spec, roles, state, state.clear)
            beat = [aig.input() for _ in range(8 * manifest.input_bytes)]
            valid, last, ready = (aig.input() for _ in range(3))
            inputs = {ROWS.data: beat, ROWS.valid: [valid], ROWS.last: [last], RESULTS.ready: [ready]}
            machine.require("o", ROWS.ready, 1)
            (room,) = machine.clock({**inputs, RESET: [int(not resetting)]})[ROWS.ready]
            if room is None:
                return "counterexample", ROWS.ready
            solver = Solver(aig, deadline)
            if resetting:
                following = spec.after_reset(state)
            else:
                sample = [beat[port.offset : port.offset + port.width] for port in manifest.inputs]
                following = spec.step(state, sample, aig.both(valid, room), last, room)
                solver.assume(spec.consistent(state))
            # A total stays within its bounds, since those allow for every sample of its span.
            solver.assume(aig.both(spec.bounded(state), spec.bounded(following)))
            assert not solver.possible(spec.consistent(following) ^ 1), "the specification contradicts itself"
            for name, role in roles.items():
                if resetting and _is_total(role):
                    continue
                if solver.possible(_strays(machine, name, *spec.held(role, following))):
                    return "counterexample" if roles.keys() <= machine.named.keys() else "not proved", name
    except OutOfTime:
        return "not proved", ""
    return "proved", ""


def body_circuit(machine: Machine, manifest: Manifest, model: Model, roles: Roles) -> Circuit:
    """The result as a function of any totals that the registers hold, on the clock when a window is handed on."""
    aig, spec = machine.aig, Specification(machine.aig, model)
    state = spec.any_state()
    state.totals = {feature: spec.clipped(total, *feature.bounds) for feature, total in state.totals.items()}
    totals = {name: role for name, role in roles.items() if _is_total(role)}
    running = {RESET: [1], RESULTS.ready: [1]}
    machine.state = {}
    machine.clock({RESET: [0]})
    beside = {port.port: [aig.input() for _ in range(port.width)] for port in manifest.fields[len(manifest.inputs) :]}
    machine.clock({**running, **beside, ROWS.valid: [1], ROWS.last: [1]})
    machine.state |= {node: None for name in totals for node in machine.named.get(name, {}).values()}
    machine.clock(running)
    clear = [name for name, role in roles.items() if role == ("clear",)]
    on_time = all(machine.state[node] == 1 for name in clear for node in machine.named.get(name, {}).values())
    _load(machine, spec, totals, state, 0)
    frames = [machine.clock(running) for _ in range(manifest.latency - 1)]
    result = frames[-1][RESULTS.data] if on_time and frames[-1][RESULTS.valid] == [1] else [None]
    columns = zip(state.totals.values(), model.body_inputs, strict=True)
    inputs = [total[: column.format.width] for total, column in columns] + list(beside.values())
    return circuit_of(
        aig, inputs, [result[port.offset : port.offset + port.width] or [None] for port in manifest.outputs], frames
    )


def _is_total(role: tuple[Any, ...]) -> bool:
    """Whether it is part of a feature's total. Those hold anything on the clock after a reset, which clears them."""
    return role[0] in ("at least", "below", "total", "table") and role[1] is not None


def _load(machine: Machine, spec: Specification, roles: Roles, state: State, stale: Literal) -> None:
    """A register that does not matter in `state` may hold anything, as may the totals if they are `stale`."""
    for name, role in roles.items():
        word, matters = spec.held(role, state)
        matters = machine.aig.both(matters, stale ^ 1) if _is_total(role) else matters
        for place, node in machine.named.get(name, {}).items():
            machine.state[node] = machine.aig.choose(matters, _bit(word, place), machine.aig.input())


def _strays(machine: Machine, name: str, word: Number, matters: Literal) -> Literal:
    aig = machine.aig
    bits = ((machine.state[node], _bit(word, place)) for place, node in machine.named.get(name, {}).items())
    return aig.both(matters, aig.some(1 if got is None else aig.differ(got, wanted) for got, wanted in bits))


def _bit(word: Number, place: int) -> Literal:
    return word[place] if place < len(word) else 0
