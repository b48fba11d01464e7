"""What the terminal shows of a build, its verification and its synthesis."""

from dnm2hw.emission.build import Build
from dnm2hw.emission.design import meanings
from dnm2hw.emission.manifest import Ports
from dnm2hw.emission.results import Mismatch, Synthesis, Verification
from dnm2hw.model import Model
from dnm2hw.model.wording import name, plain
from dnm2hw.report.terminal.text import aligned, counted, percent

_SHOWN_PORTS = 40

ENGINES = {"icarus": "cocotb and Icarus Verilog", "yosys": "Yosys, on an and-inverter graph of the file"}
PROOFS = {
    "proved": "proved: equal to the model for every input",
    "counterexample": "counterexample",
    "not proved": "not proved in the time allowed",
    "skipped": "skipped",
}


def build_text(build: Build, *, every_port: bool = True) -> str:
    manifest = build.manifest
    kind = f"AXI4-Stream, latency {counted(manifest.latency, 'clock')}" if manifest.latency else "combinational"
    lines = [f"Wrote {plain(str(build.folder / manifest.verilog))}: module {manifest.top}, {kind}"]
    if manifest.board:
        lines[0] += f"; top level {manifest.board_top} for {manifest.board.name}"
    rows = port_rows(build.model, build.outside, manifest)
    if not every_port and len(rows) > _SHOWN_PORTS:
        return f"{lines[0]}\n  {counted(len(manifest.inputs), 'input port')}, which its header lists"
    return "\n".join([*lines, aligned(rows, "<<<")])


def port_rows(model: Model, outside: Model, ports: Ports) -> list[tuple[str, str, str]]:
    classes = ", ".join(f"{code} = {name(label)}" for code, label in enumerate(ports.output.classes))
    scores = (f"the score of {name(label)}" for label in ports.output.classes)
    described = zip((*ports.inputs, *ports.outputs), (*meanings(model, outside), classes, *scores), strict=False)
    return [(port.port, f"{'s' if port.signed else 'u'}{port.width}", meaning) for port, meaning in described]


def verification_rows(result: Verification) -> list[tuple[str, str]]:
    sources = ", ".join(f"{count:,} {source}" for source, count in result.sources.items() if count)
    return [
        ("engine", ENGINES[result.engine] + ("; also at gate level" if result.gate_level else "")),
        ("vectors", f"{result.vectors:,} ({sources})"),
        ("synapses", f"{result.synapses_decisive:,} of {result.synapses:,} seen to decide the label"),
        *([("beyond a port", f"{counted(result.beyond_ports, 'value')}, clamped")] if result.beyond_ports else []),
        ("mismatches", f"{result.mismatches:,}"),
        *([("also checked", ", ".join(result.checked))] if result.checked else []),
        ("proof", PROOFS[result.proof]),
    ]


def verification_text(result: Verification) -> str:
    lines = [
        "Verification passed" if result.passed else "Verification FAILED",
        aligned(verification_rows(result), "<<"),
    ]
    return "\n".join([*lines, mismatch_text(result.mismatch)] if result.mismatch else lines)


def failure_text(result: Verification) -> str:
    return f"{result.failure}\n{mismatch_text(result.mismatch)}" if result.mismatch else str(result.failure)


def mismatch_text(mismatch: Mismatch, subject: str = "the Verilog") -> str:
    cells = zip(mismatch.row.items(), mismatch.ports.items(), strict=True)
    rows = [(name(column), name(value), port, str(code)) for (column, value), (port, code) in cells]
    heading = (
        f"On this input ({mismatch.source}) the model gives {mismatch.expected} and {subject} gives {mismatch.got}"
    )
    return "\n".join([heading, aligned([("column", "value", "port", "code"), *rows], "<><>")])


def synthesis_rows(result: Synthesis) -> list[tuple[str, str, str]]:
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
    if result.device:
        share = f"{percent(result.device_share)} of the {result.device}'s {result.device_cells:,}"
        rows.append(("logic cells", f"{result.cells:,}", share))
    if result.fmax_mhz:
        needed = f", and {result.clock_mhz:g} is needed" if result.clock_mhz else ""
        rows.append(
            ("Fmax", f"{result.fmax_mhz:.1f}", f"MHz{needed or ('' if result.latency else ', between registers')}")
        )
    return rows


def synthesis_text(result: Synthesis) -> str:
    lines = [f"Synthesis of {result.top} for {result.target}", aligned(synthesis_rows(result), "<><")]
    return "\n".join([*lines, f"Bitstream: {plain(result.bitstream)}"] if result.bitstream else lines)
