"""Holding the emitted file, as it lies on disk, to the software model: first on vectors, then by proof."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from dnm2hw.emission.build import PAGE, VERIFICATION, Build, working_on
from dnm2hw.emission.manifest import to_json
from dnm2hw.emission.results import Proof, Verification
from dnm2hw.errors import UserError
from dnm2hw.model import Model, Values
from dnm2hw.netlist.overflow import Overflow
from dnm2hw.netlist.vote import tallied
from dnm2hw.progress import log
from dnm2hw.stopping import stopping_cleanly
from dnm2hw.verification.circuit import Circuit, read_circuit
from dnm2hw.verification.directed import directed_rows
from dnm2hw.verification.mismatch import Vectors, compare
from dnm2hw.verification.proof import prove
from dnm2hw.verification.simulate import Simulation, gate_level, missing_icarus, simulate
from dnm2hw.verification.vectors import bench_files, random_codes, signed, to_beats

_RANDOM_ROWS = 1000
_STREAMED_ROWS = 2000  # that the Yosys engine also runs clock by clock

# Given the model, the values of its inputs in the user's rows, and the number of those rows.
RowReader = Callable[[Model], tuple[Values, int]]


@dataclass(frozen=True, kw_only=True)
class Checks:
    """The keywords of `dnm2hw.verify`."""

    engine: str | None = None
    proof_seconds: float = 60
    require_proof: bool = False
    gate_level: bool = False

    def __post_init__(self) -> None:
        if self.engine not in (None, "icarus", "yosys"):
            raise UserError(f"the engine is icarus or yosys, not {self.engine!r}")
        if not self.proof_seconds >= 0:
            raise UserError(f"the proof's time cannot be {self.proof_seconds}")
        if (self.engine == "icarus" or self.gate_level) and (missing := missing_icarus()):
            raise UserError(missing)


def verify(path: Path, checks: Checks, read_rows: RowReader | None = None) -> Verification:
    """The result, passed or not, is also left in the folder, without any row of the user's.

    A run that is broken off leaves the earlier result, which may be the failure that keeps `flash` from a board.
    """
    with stopping_cleanly(), working_on(path) as (build, folder):
        rows = read_rows(build.model) if read_rows else None
        result = _Verifier(build, checks).run(Vectors.of_values(build, *rows) if rows else None)
        if rows:
            result = replace(result, beyond_ports=Overflow(build.outside).add(rows[0]).counts.total())
        if not result.passed:
            folder.discard([PAGE])  # it would tell of an earlier success
        private = result.mismatch and result.mismatch.source == "data"
        folder.add(VERIFICATION, to_json(replace(result, mismatch=None) if private else result))
    return result


def prove_build(build: Build, circuit: Circuit, seconds: float) -> tuple[Proof, list[int]]:
    """The lowering says what its tally wires count. The proof checks that, like every other hint."""
    hint = tallied(build.model.soma, scores=bool(build.manifest.scores))
    return prove(circuit, build.outside, hint, seconds)


class _Verifier:
    def __init__(self, build: Build, checks: Checks) -> None:
        self.build, self.checks = build, checks

    @cached_property
    def circuit(self) -> Circuit:
        return read_circuit(self.build.verilog, self.build.manifest)

    def run(self, data: Vectors | None) -> Verification:
        build, rng = self.build, np.random.default_rng(1)
        directed = directed_rows(build.outside, rng)
        vectors = Vectors.of_codes(build, "random", random_codes(build.outside, _RANDOM_ROWS, rng))
        vectors += Vectors.of_codes(build, "directed", directed.codes)
        if data:
            vectors += data
        result = Verification(
            digest=build.digest,
            passed=True,
            engine="icarus" if self._uses_icarus() else "yosys",
            vectors=len(vectors),
            sources={source: vectors.sources.count(source) for source in ("data", "random", "directed")},
            mismatches=0,
            synapses=directed.codes.shape[1] // 2,
            synapses_decisive=directed.decisive,
            proof="skipped",
            gate_level=False,
        )
        log.info("Simulating %s on %s vectors", build.manifest.verilog, f"{len(vectors):,}")
        if result.engine == "icarus":
            simulation = self._icarus(build.verilog, vectors, uart=True)
        else:
            simulation = self._clocked(vectors, self._yosys(vectors))
        result = self._judge(result, vectors, simulation, "the Verilog")
        if result.passed:
            checked = build.manifest.wiring.checked
            result = replace(result, checked=(*checked, "UART") if build.manifest.board else checked)
        if result.passed and self.checks.proof_seconds:
            result = self._prove(result)
        if result.passed and self.checks.gate_level:
            log.info("Simulating the synthesised netlist")
            simulation = self._icarus(gate_level(build.verilog, build.manifest), vectors, uart=False)
            result = self._judge(replace(result, gate_level=True), vectors, simulation, "the synthesised netlist")
        if result.passed and self.checks.require_proof and result.proof != "proved":
            return replace(
                result, passed=False, failure="a proof is required, and there is none; raise --proof-seconds"
            )
        return result

    def _uses_icarus(self) -> bool:
        if self.checks.engine is None and (missing := missing_icarus()):
            log.info("The vectors run through Yosys, since %s", missing)
            return False
        return self.checks.engine != "yosys"

    def _icarus(self, verilog: bytes, vectors: Vectors, *, uart: bool) -> Simulation:
        return simulate(verilog, self.build.manifest, vectors.codes, vectors.expected, uart=uart)

    def _yosys(self, vectors: Vectors) -> Simulation:
        if self.circuit.outputs is None:
            return Simulation([None] * len(vectors), None)
        manifest = self.build.manifest
        beats = to_beats(self.circuit.simulate(vectors.codes), manifest.outputs, manifest.output_bytes)
        return Simulation([int.from_bytes(beat, "little") for beat in beats], None)

    def _clocked(self, vectors: Vectors, settled: Simulation) -> Simulation:
        """Add to the datapath's answers what the bench checks in Icarus: the handshakes, the reset and the UART."""
        verilog, manifest, beats = self.build.verilog, self.build.manifest, settled.beats
        if not (manifest.wiring.clock or manifest.board):
            return settled
        from dnm2hw.verification.clocked import check_interface, check_uart  # here, since numba is slow to load

        codes, expected = vectors.codes[:, :_STREAMED_ROWS], vectors.expected[:, :_STREAMED_ROWS]
        lines = {
            name: [[bytes.fromhex(word) for word in line.split()] for line in content.decode().splitlines()]
            for name, content in bench_files(manifest, codes, expected).items()
        }
        try:
            if manifest.wiring.clock:
                streamed = check_interface(verilog, manifest, [int.from_bytes(row) for row, _ in lines["vectors.txt"]])
                beats = streamed + beats[len(streamed) :]
            if manifest.board:
                check_uart(verilog, manifest, lines["frames.txt"])
        except AssertionError as fault:
            return Simulation(beats if self.circuit.outputs else [], str(fault))
        return Simulation(beats, None)

    def _judge(self, result: Verification, vectors: Vectors, simulation: Simulation, subject: str) -> Verification:
        count, mismatch = compare(self.build, vectors, simulation.beats)
        if mismatch:
            failure = f"{subject} differs from the model on {count:,} of {len(vectors):,} vectors"
            return replace(result, passed=False, mismatches=count, mismatch=mismatch, failure=failure)
        if simulation.failure or len(simulation.beats) < len(vectors):
            failure = simulation.failure or f"only {len(simulation.beats):,} of {len(vectors):,} vectors were checked"
            return replace(result, passed=False, vectors=len(simulation.beats), failure=f"in {subject}, {failure}")
        return result

    def _prove(self, result: Verification) -> Verification:
        build = self.build
        if self.circuit.outputs is None:
            return replace(result, passed=False, failure="the Verilog's output depends on more than the one row")
        log.info("Proving it for every input")
        proof, bits = prove_build(build, self.circuit, self.checks.proof_seconds)
        if proof == "not proved":
            log.warning("the proof did not finish in %g s; --proof-seconds allows more", self.checks.proof_seconds)
        if proof != "counterexample":
            return replace(result, proof=proof)
        example = Vectors.of_codes(build, "proof", np.array(signed(bits, build.manifest.inputs), np.int64)[:, None])
        mismatch = compare(build, example, self._yosys(example).beats)[1]
        failure = "the proof found an input on which the Verilog differs from the model"
        return replace(result, passed=False, proof=proof, mismatches=1, mismatch=mismatch, failure=failure)
