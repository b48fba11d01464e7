"""The steps of verification, in their order: the vectors, the proof, any registers and VHDL, and the C header."""

from functools import cached_property

import numpy as np
from msgspec.structs import replace

from dnm2hw.emission.build import Build
from dnm2hw.emission.results import BusVerification, Proof, Verification, VhdlVerification
from dnm2hw.errors import UserError
from dnm2hw.netlist.vote import tallied
from dnm2hw.progress import log
from dnm2hw.verification import ghdl
from dnm2hw.verification.bus import bus_share, require_map, simulate_on_gates
from dnm2hw.verification.c_header import check_header
from dnm2hw.verification.checks import Checks
from dnm2hw.verification.circuit import Circuit, read_circuit
from dnm2hw.verification.directed import Directed, directed_rows
from dnm2hw.verification.mismatch import Vectors, compare
from dnm2hw.verification.proof import prove
from dnm2hw.verification.proof.registers import prove_registers
from dnm2hw.verification.simulate import BenchRun, gate_level, simulate
from dnm2hw.verification.vectors import bench_rows, random_codes, signed, to_beats, uart_frames

_SOURCES = "data", "random", "directed"
_STREAMED_ROWS = 2000  # that the Yosys engine also runs clock by clock


def prove_build(build: Build, circuit: Circuit, seconds: float) -> tuple[Proof, list[int]]:
    """The lowering says what its tally wires count. The proof checks that, like every other hint."""
    hint = tallied(build.model.soma, scores=bool(build.manifest.scores))
    return prove(circuit, build.outside.without_front_end(), hint, seconds)


def _weaker(verilog: Verification, vhdl: Verification) -> Verification:
    """Of the two results, given that the Verilog has passed."""
    weaker = verilog if vhdl.passed and vhdl.proof == "proved" else vhdl
    return replace(weaker, engine=verilog.engine, vhdl=vhdl.vhdl)


class Verifier:
    """For a model of rows. `subject` is what its messages call the build's Verilog."""

    random_rows = 1000

    def __init__(self, build: Build, checks: Checks, subject: str = "the Verilog") -> None:
        self.whole, self.checks, self.subject = build, checks, subject
        self.build = build.core  # on a bus, all the vectors and the proof go to the module inside the registers
        if build.manifest.registers:
            require_map(build)

    @cached_property
    def circuit(self) -> Circuit:
        """What the proof is about."""
        return read_circuit(self.build.verilog, self.build.manifest)

    def run(self, data: Vectors | None) -> Verification:
        """`data` has the user's rows. It stops at the first step that fails."""
        build = self.build
        vectors, directed = self._synthetic(np.random.default_rng(1))
        if data:
            vectors += data
        result = Verification(
            digest=self.whole.digest,
            passed=True,
            engine=self.checks.choose_engine(),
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
            result = _weaker(result, self._check_vhdl(unchecked, vectors))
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
            share = share[ghdl.simulated_share(build, share.codes)]
            simulation = ghdl.simulate(build, share.codes)
        except UserError as error:
            return replace(unchecked, passed=False, failure=f"the VHDL could not be checked: {error}")
        simulated = self._judge(unchecked, share, simulation, "the VHDL as GHDL simulates it")
        return replace(result, vhdl=VhdlVerification(len(share), result.proof)) if simulated.passed else simulated

    def _synthetic(self, rng: np.random.Generator) -> tuple[Vectors, Directed]:
        build = self.build
        directed = directed_rows(build.outside, rng)
        vectors = Vectors.of_any_threshold(build, "random", random_codes(build.outside, self.random_rows, rng))
        return vectors + Vectors.of_codes(build, "directed", directed.codes), directed

    def _simulate(self, result: Verification, vectors: Vectors) -> tuple[Verification, Vectors]:
        """The result so far, and the vectors that a bench has time for."""
        if result.engine == "icarus":
            simulation = self._icarus(self.build.verilog, vectors, uart=True)
        else:
            simulation = self._clocked(vectors, self._yosys(vectors))
        return self._judge(result, vectors, simulation, self.subject), vectors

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
        try:
            if manifest.wiring.clock:
                streamed = check_interface(verilog, manifest, bench_rows(manifest, codes))
                beats = streamed + beats[len(streamed) :]
            if manifest.board:
                check_uart(verilog, manifest, uart_frames(manifest, codes, expected))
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
        if (engine or result.engine) == "icarus":
            simulation = simulate(verilog, manifest, share.codes, share.expected)
        else:
            simulation = simulate_on_gates(verilog, manifest, share.codes)
        result = self._judge(result, share, simulation, subject)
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
