"""What the terminal shows of a build, its verification and its synthesis."""

from dnm2hw.emission.build import Build
from dnm2hw.emission.design import meanings, output_meanings, threshold_meaning
from dnm2hw.emission.manifest import Manifest, Ports
from dnm2hw.emission.results import BusVerification, CVerification, Mismatch, Synthesis, Verification, VhdlVerification
from dnm2hw.model import Model
from dnm2hw.text import aligned, counted, name, percent, plain

_ENGINES = {"icarus": "cocotb and Icarus Verilog", "yosys": "Yosys, on an and-inverter graph of the file"}
_PROOFS = {
    "proved": "proved: equal to the model for every input",
    "counterexample": "counterexample",
    "not proved": "not proved in the time allowed",
    "skipped": "skipped",
}
_FRONT_END_PROOFS = {
    "proved": "proved: each step from one sample to the next is as specified",
    "counterexample": "counterexample",
    "not proved": "simulated, and not proved",
    "skipped": "simulated, and not proved",
}


def module_text(manifest: Manifest) -> str:
    """The module's name, and how it connects."""
    interface = manifest.wiring
    text = f"module {manifest.top}, {interface.title}"
    if interface.clock:
        text += f", latency {counted(manifest.latency, 'clock')}"
    if manifest.window:
        text += f", one result for each window of {manifest.window:,} samples"
    return text


def build_text(build: Build) -> str:
    """What `emit` prints."""
    manifest = build.manifest
    written = str(build.folder / manifest.verilog) + (f", {manifest.vhdl.file}" if manifest.vhdl else "")
    written += f" and {manifest.c_header}" if manifest.c_header else ""
    lines = [f"Wrote {plain(written)}: {module_text(manifest)}"]
    if manifest.board:
        lines[0] += f"; top level {manifest.board_top} for {manifest.board.name}"
    if manifest.vhdl and (renamed := [f"{old} is {new}" for old, new in manifest.vhdl.ports.items() if old != new]):
        lines.append(f"  In VHDL, {', '.join(renamed)}")
    rows = port_rows(build.model, build.outside, manifest)
    if registers := manifest.registers:
        placed = *registers.inputs, *registers.settings, *registers.outputs
        table = [(*row[:2], f"{register.address:#04x}", row[2]) for row, register in zip(rows, placed, strict=True)]
        return "\n".join([*lines, aligned(table, "<<><")])
    return "\n".join([*lines, aligned(rows, "<<<")])


def port_rows(model: Model, outside: Model, ports: Ports) -> list[tuple[str, str, str]]:
    """The name, format and meaning of each of `ports`. `outside` is `model` as those ports show it."""
    texts = *meanings(model, outside), *([threshold_meaning(model)] if ports.threshold else []), *output_meanings(model)
    described = zip((*ports.fields, *ports.outputs), texts, strict=False)
    return [(port.port, f"{'s' if port.signed else 'u'}{port.width}", meaning) for port, meaning in described]


def verification_rows(result: Verification) -> list[tuple[str, str]]:
    """What was checked, as pairs of a heading and a text."""
    sources = ", ".join(f"{count:,} {source}" for source, count in result.sources.items() if count)
    vectors = [("vectors", f"{result.vectors:,} ({sources})")]
    proofs = [("proof", _PROOFS[result.proof])]
    if result.front_end_proof and result.body_proof:
        vectors = [
            ("windows", f"{result.vectors:,} ({sources}), from samples to label on the file's gates"),
            ("streamed", f"{result.streamed:,} of them, by that engine, with gaps, stalls and early TLAST"),
        ]
        proofs = [("front end", _FRONT_END_PROOFS[result.front_end_proof]), ("body", _PROOFS[result.body_proof])]
    return [
        ("engine", _ENGINES[result.engine] + ("; also at gate level" if result.gate_level else "")),
        *vectors,
        ("synapses", f"{result.synapses_decisive:,} of {result.synapses:,} seen to decide the label")
        if result.entries is None
        else ("table entries", f"{result.entries_exercised:,} of {result.entries:,} exercised"),
        *([("beyond a port", f"{counted(result.beyond_ports, 'value')}, clamped")] if result.beyond_ports else []),
        ("mismatches", f"{result.mismatches:,}"),
        *([("also checked", ", ".join(result.checked))] if result.checked else []),
        *proofs,
        *(_bus_rows(result.bus) if result.bus else []),
        *(_vhdl_rows(result.vhdl) if result.vhdl else []),
        *([("C header", _c_text(result.c))] if result.c else []),
    ]


def _c_text(result: CVerification) -> str:
    if not result.vectors:
        return f"not run, since {result.not_run}" if result.not_run else "could not be run"
    return f"compiled, and run on {result.vectors:,} vectors, also with gaps and values beyond the ports"


def _bus_rows(result: BusVerification) -> list[tuple[str, str]]:
    wiring = "proved: every bit goes where the register map says" if result.proof == "proved" else _PROOFS[result.proof]
    return [
        ("bus", f"{result.vectors:,} of them through the registers, with stalls and byte strobes"),
        ("wiring", wiring),
    ]


def _vhdl_rows(result: VhdlVerification) -> list[tuple[str, str]]:
    return [
        ("VHDL", f"all vectors on GHDL's netlist of the file, and {result.simulated:,} in GHDL's simulator"),
        ("VHDL proof", _PROOFS[result.proof]),
    ]


def verification_text(result: Verification) -> str:
    """What `verify` prints."""
    lines = [
        "Verification passed" if result.passed else "Verification FAILED",
        aligned(verification_rows(result), "<<"),
    ]
    return "\n".join([*lines, mismatch_text(result.mismatch)] if result.mismatch else lines)


def failure_text(result: Verification) -> str:
    """Why verification failed, with the input that differs if there is one."""
    return f"{result.failure}\n{mismatch_text(result.mismatch)}" if result.mismatch else str(result.failure)


def mismatch_text(mismatch: Mismatch) -> str:
    """The input on which its subject differs from the model, in values and in port codes."""
    cells = zip(mismatch.row.items(), mismatch.ports.items(), strict=True)
    rows = [(name(column), name(value), port, str(code)) for (column, value), (port, code) in cells]
    heading = (
        f"On this input ({mismatch.source}) the model gives {mismatch.expected} "
        f"and {mismatch.subject} gives {mismatch.got}"
    )
    return "\n".join([heading, aligned([("column", "value", "port", "code"), *rows], "<><>")])


def synthesis_rows(result: Synthesis) -> list[tuple[str, str, str]]:
    """Resources and timing, each as a name, a number and a unit."""
    rows = [
        ("LUTs", f"{result.luts:,}", ""),
        ("flip-flops", f"{result.flip_flops:,}", ""),
        ("carries", f"{result.carries:,}", ""),
        ("logic depth", f"{result.logic_depth:,}", "LUTs"),
        ("dendrites", f"{result.dendrites:,}", ""),
        ("inputs", f"{result.inputs:,}", ""),
        ("comparators", f"{result.comparators:,}", ""),
        ("gates", f"{result.gates:,}", "of two inputs"),
    ]
    if result.form == "luts":
        rows = [row for row in rows if row[0] not in ("dendrites", "comparators", "gates")]
    if result.device:
        share = f"{percent(result.device_share)} of the {result.device}'s {result.device_cells:,}"
        rows.append(("logic cells", f"{result.cells:,}", share))
    if result.fmax_mhz:
        rows.append(("Fmax", f"{result.fmax_mhz:.1f}", f"MHz{_fmax_note(result)}"))
    return rows


def _fmax_note(result: Synthesis) -> str:
    if result.clock_mhz:
        return f", and {result.clock_mhz:g} is needed"
    return "" if result.flip_flops else ", between registers"  # logic with no registers is timed in a harness


def synthesis_text(result: Synthesis) -> str:
    """What `synth` prints."""
    lines = [f"Synthesis of {result.top} for {result.target}", aligned(synthesis_rows(result), "<><")]
    return "\n".join([*lines, f"Bitstream: {plain(result.bitstream)}"] if result.bitstream else lines)
