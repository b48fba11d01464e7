"""Where verification differs for a model of signals."""

from functools import cached_property

import numpy as np
from msgspec.structs import replace

from dnm2hw.emission.results import Verification
from dnm2hw.gateware.stream import front_end_roles
from dnm2hw.progress import log
from dnm2hw.verification.circuit import Circuit, Machine, read_machine
from dnm2hw.verification.directed import Directed
from dnm2hw.verification.mismatch import Vectors
from dnm2hw.verification.proof.front_end import Roles, body_circuit, prove_step
from dnm2hw.verification.side_by_side import run_windows
from dnm2hw.verification.simulate import BenchRun
from dnm2hw.verification.vectors import bench_share
from dnm2hw.verification.verifier import Verifier
from dnm2hw.verification.windows import directed_windows, random_windows


class WindowVerifier(Verifier):
    """A vector is a window. Its `circuit` is the body, as a function of the features."""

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
        vectors = Vectors.of_any_threshold(build, "random", random_windows(build.outside, self.random_rows, rng))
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
