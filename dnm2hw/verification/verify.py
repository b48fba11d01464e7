"""Holding the emitted file, as it lies on disk, to the software model: first on vectors, then by proof."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from dnm2hw.emission.build import PAGE, VERIFICATION, Build, working_on
from dnm2hw.emission.manifest import to_json
from dnm2hw.emission.results import BusVerification, Proof, Verification, VhdlVerification
from dnm2hw.errors import UserError
from dnm2hw.gateware.stream import front_end_roles
from dnm2hw.model import Model, Values
from dnm2hw.netlist.overflow import Overflow
from dnm2hw.netlist.vote import tallied
from dnm2hw.progress import log
from dnm2hw.stopping import stopping_cleanly
from dnm2hw.verification import ghdl
from dnm2hw.verification.bus import bus_share, require_map, simulate_on_gates
from dnm2hw.verification.c_header import check_header
from dnm2hw.verification.circuit import Circuit, Machine, read_circuit, read_machine
from dnm2hw.verification.directed import Directed, directed_rows
from dnm2hw.verification.export import export_vectors
from dnm2hw.verification.mismatch import Vectors, compare
from dnm2hw.verification.proof import prove
from dnm2hw.verification.proof.front_end import Roles, body_circuit, prove_step
from dnm2hw.verification.proof.registers import prove_registers
from dnm2hw.verification.side_by_side import run_windows
from dnm2hw.verification.simulate import BenchRun, gate_level, missing_icarus, simulate
from dnm2hw.verification.vectors import bench_files, bench_share, random_codes, signed, to_beats
from dnm2hw.verification.windows import directed_windows, random_windows

_SOURCES = "data", "random", "directed"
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


def verify(path: Path, checks: Checks, read_rows: RowReader | None = None, export: Path | None = None) -> Verification:
    """The result, passed or not, is also left in the folder, without any row of the user's.

    A run that is broken off leaves the earlier result, which may be the failure that keeps `flash` from a board.
    `export` names a file for the user's rows, as vectors.
    """
    with stopping_cleanly(), working_on(path) as (build, folder):
        if build.manifest.vhdl:
            ghdl.require_ghdl()
        rows = read_rows(build.model) if read_rows else None
        verifier = (_WindowVerifier if build.manifest.window else _Verifier)(build, checks)
        data = Vectors.of_values(build, *rows) if rows else None
        if data and export:
            export_vectors(build.manifest, data, export)
        result = verifier.run(data)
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
    return prove(circuit, build.outside.without_front_end(), hint, seconds)


def _both(verilog: Verification, vhdl: Verification) -> Verification:
    """The weaker of the two results, given that the Verilog has passed."""
    weaker = verilog if vhdl.passed and vhdl.proof == "proved" else vhdl
    return replace(weaker, engine=verilog.engine, vhdl=vhdl.vhdl)


class _Verifier:
    def __init__(self, build: Build, checks: Checks, subject: str = "the Verilog") -> None:
        self.whole, self.checks, self.subject = build, checks, subject
        self.build = build.core  # on a bus, all the vectors and the proof go to the module inside the registers
        if build.manifest.registers:
            require_map(build)

    @cached_property
    def circuit(self) -> Circuit:
        return read_circuit(self.build.verilog, self.build.manifest)

    def run(self, data: Vectors | None) -> Verification:
        build = self.build
        vectors, directed = self._synthetic(np.random.default_rng(1))
        if data:
            vectors += data
        result = Verification(
            digest=self.whole.digest,
            passed=True,
            engine="icarus" if self._uses_icarus() else "yosys",
            vectors=len(vectors),
            sources={source: vectors.sources.count(source) for source in _SOURCES},
            mismatches=0,
            synapses=directed.codes.shape[1] // 2 if directed.entries is None else 0,
            entries=directed.entries,
            entries_exercised=directed.exercised,
            synapses_decisive=directed.decisive,
            proof="skipped",
            gate_level=False,
        )
        log.info("Simulating %s on %s vectors", build.manifest.verilog, f"{len(vectors):,}")
        unchecked = result
        result, share = self._simulate_and_prove(unchecked, vectors)
        if result.passed and build.manifest.vhdl:
            result = _both(result, self._check_vhdl(unchecked, vectors))
        if result.passed and self.checks.gate_level:
            log.info("Simulating the synthesised netlist")
            simulation = self._icarus(gate_level(build.verilog, build.manifest), share, uart=False)
            result = self._judge(replace(result, gate_level=True), share, simulation, "the synthesised netlist")
        if result.passed and self.checks.gate_level and self.whole.manifest.registers:
            gates = gate_level(build.verilog, self.whole.manifest)
            result = self._through_bus(result, share, gates, "the synthesised netlist's bus", engine="icarus")
        if result.passed:
            result = check_header(self.whole, vectors).added_to(result)
        if result.passed and self.checks.require_proof and result.proof != "proved":
            return replace(
                result, passed=False, failure="a proof is required, and there is none; raise --proof-seconds"
            )
        return result

    def _simulate_and_prove(self, result: Verification, vectors: Vectors) -> tuple[Verification, Vectors]:
        """The result, and the vectors that a bench has time for."""
        manifest = self.whole.manifest
        result, share = self._simulate(result, vectors)
        if result.passed and manifest.registers:
            result = self._through_bus(result, share, self.build.verilog, f"{self.subject}'s bus")
        if result.passed:
            checked = manifest.wiring.checked
            result = replace(result, checked=(*checked, "UART") if manifest.board else checked)
        if result.passed and self.checks.proof_seconds:
            result = self._prove(result)
        if result.passed and self.checks.proof_seconds and manifest.registers:
            result = self._prove_registers(result)
        return result, share

    def _check_vhdl(self, unchecked: Verification, vectors: Vectors) -> Verification:
        """GHDL's netlist takes the Verilog's place. GHDL also simulates the file, as synthesis ignores some of it."""
        build = self.whole
        log.info("Checking the VHDL through GHDL")
        try:
            verifier = type(self)(ghdl.synthesised(build), self.checks, "the VHDL")
            result, share = verifier._simulate_and_prove(replace(unchecked, engine="yosys"), vectors)
            if not result.passed:
                return result
            share = share[ghdl.share(build, share.codes)]
            simulation = ghdl.simulate(build, share.codes, share.expected)
        except UserError as error:
            return replace(unchecked, passed=False, failure=f"the VHDL could not be checked: {error}")
        simulated = self._judge(unchecked, share, simulation, "the VHDL as GHDL simulates it")
        return replace(result, vhdl=VhdlVerification(len(share), result.proof)) if simulated.passed else simulated

    def _synthetic(self, rng: np.random.Generator) -> tuple[Vectors, Directed]:
        build = self.build
        directed = directed_rows(build.outside, rng)
        vectors = Vectors.of_any_threshold(build, "random", random_codes(build.outside, _RANDOM_ROWS, rng))
        return vectors + Vectors.of_codes(build, "directed", directed.codes), directed

    def _simulate(self, result: Verification, vectors: Vectors) -> tuple[Verification, Vectors]:
        """The result so far, and the vectors that a bench has time for."""
        if result.engine == "icarus":
            simulation = self._icarus(self.build.verilog, vectors, uart=True)
        else:
            simulation = self._clocked(vectors, self._yosys(vectors))
        return self._judge(result, vectors, simulation, self.subject), vectors

    def _uses_icarus(self) -> bool:
        if self.checks.engine is None and (missing := missing_icarus()):
            log.info("The vectors run through Yosys, since %s", missing)
            return False
        return self.checks.engine != "yosys"

    def _icarus(self, verilog: bytes, vectors: Vectors, *, uart: bool) -> BenchRun:
        return simulate(verilog, self.build.manifest, vectors.codes, vectors.expected, uart=uart)

    def _yosys(self, vectors: Vectors) -> BenchRun:
        if self.circuit.outputs is None:
            return BenchRun([None] * len(vectors), None)
        manifest = self.build.manifest
        beats = to_beats(self.circuit.simulate(vectors.codes), manifest.outputs, manifest.output_bytes)
        return BenchRun([int.from_bytes(beat, "little") for beat in beats], None)

    def _clocked(self, vectors: Vectors, settled: BenchRun) -> BenchRun:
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
            return BenchRun([] if None in beats else beats, str(fault))
        return BenchRun(beats, None)

    def _through_bus(
        self, result: Verification, vectors: Vectors, verilog: bytes, subject: str, engine: str | None = None
    ) -> Verification:
        """A share of the vectors through the whole module, with the checks of its registers."""
        manifest = self.whole.manifest
        share = vectors[bus_share(manifest, vectors.codes)]
        log.info("Sending %s of them through the %s registers", f"{len(share):,}", manifest.wiring.title)
        run = simulate if (engine or result.engine) == "icarus" else simulate_on_gates
        result = self._judge(result, share, run(verilog, manifest, share.codes, share.expected), subject)
        return replace(result, bus=BusVerification(len(share), result.bus.proof if result.bus else "skipped"))

    def _prove_registers(self, result: Verification) -> Verification:
        assert result.bus
        log.info("Proving the registers' wiring")
        proof, fault = prove_registers(self.whole.verilog, self.whole.manifest, self.checks.proof_seconds)
        result = replace(
            result, bus=replace(result.bus, proof=proof), proof=result.proof if proof == "proved" else proof
        )
        return (
            replace(result, passed=False, failure=f"in {self.subject}, the proof found that {fault}")
            if fault
            else result
        )

    def _judge(self, result: Verification, vectors: Vectors, simulation: BenchRun, subject: str) -> Verification:
        count, mismatch = compare(self.build, vectors, simulation.beats)
        if mismatch:
            failure = f"{subject} differs from the model on {count:,} of {len(vectors):,} vectors"
            mismatch = replace(mismatch, subject=subject)
            return replace(result, passed=False, mismatches=count, mismatch=mismatch, failure=failure)
        if simulation.failure or len(simulation.beats) < len(vectors):
            failure = simulation.failure or f"only {len(simulation.beats):,} of {len(vectors):,} vectors were checked"
            return replace(result, passed=False, vectors=len(simulation.beats), failure=f"in {subject}, {failure}")
        return result

    def _prove(self, result: Verification) -> Verification:
        build = self.build
        if self.circuit.outputs is None:
            return replace(result, passed=False, failure=f"{self.subject}'s output depends on more than the one row")
        log.info("Proving it for every input")
        proof, bits = prove_build(build, self.circuit, self.checks.proof_seconds)
        if proof == "not proved":
            log.warning("the proof did not finish in %g s; --proof-seconds allows more", self.checks.proof_seconds)
        if proof != "counterexample":
            return replace(result, proof=proof)
        return self._refuted(replace(result, passed=False, proof=proof), bits)

    def _refuted(self, result: Verification, bits: list[int]) -> Verification:
        build = self.build
        example = Vectors.of_fields(build, "proof", np.array(signed(bits, build.manifest.fields), np.int64)[:, None])
        mismatch = compare(build, example, self._yosys(example).beats)[1]
        failure = f"the proof found an input on which {self.subject} differs from the model"
        return replace(
            result, mismatches=1, mismatch=mismatch and replace(mismatch, subject=self.subject), failure=failure
        )


class _WindowVerifier(_Verifier):
    """For a model of signals. Its `circuit` is the body, as a function of the features."""

    @cached_property
    def machine(self) -> Machine:
        return read_machine(self.build.verilog, self.build.manifest)

    @cached_property
    def roles(self) -> Roles:
        return front_end_roles(self.build.netlist)

    @cached_property
    def circuit(self) -> Circuit:
        return body_circuit(self.machine, self.build.manifest, self.build.outside, self.roles)

    def _synthetic(self, rng: np.random.Generator) -> tuple[Vectors, Directed]:
        build = self.build
        directed, ends = directed_windows(build.outside, rng)
        vectors = Vectors.of_any_threshold(build, "random", random_windows(build.outside, _RANDOM_ROWS, rng))
        return vectors + Vectors.of_codes(build, "directed", np.hstack([directed.codes, ends])), directed

    def _simulate(self, result: Verification, vectors: Vectors) -> tuple[Verification, Vectors]:
        """All windows run side by side, each from a reset. A share of each source also runs in one stream."""
        sizes = [result.sources[source] for source in dict.fromkeys(vectors.sources)]
        share = vectors[bench_share(vectors.codes, sizes)]
        result = replace(result, streamed=len(share), front_end_proof="skipped", body_proof="skipped")
        result = self._judge(result, vectors, self._yosys(vectors), self.subject)
        if result.passed:
            result = super()._simulate(result, share)[0]
        return result, share

    def _yosys(self, vectors: Vectors) -> BenchRun:
        return BenchRun(run_windows(self.machine, self.build.manifest, vectors.codes), None)

    def _prove(self, result: Verification) -> Verification:
        build = self.build
        log.info("Proving the front end's step")
        proof, register = prove_step(self.machine, build.manifest, build.outside, self.roles, self.checks.proof_seconds)
        result = replace(result, proof=proof, front_end_proof=proof)
        if proof == "counterexample":
            failure = f"the proof found a step on which {self.subject}'s {register} differs from the specification"
            return replace(result, passed=False, failure=failure)
        result = super()._prove(result)
        return replace(result, body_proof=result.proof, proof=proof if result.proof == "proved" else result.proof)

    def _refuted(self, result: Verification, bits: list[int]) -> Verification:
        return replace(
            result, failure=f"the proof found features on which {self.subject}'s body differs from the model"
        )
