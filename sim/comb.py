"""The bench's driver for a combinational module. Every driver has the names that this one has."""

from collections.abc import Sequence

from dnm2hw.sim.checks import Check, Described, Seen, row_bytes

CLOCK: str | None = None


def driven(design: Described) -> dict[str, int]:
    """The width of each signal that the bench sets. All ports share one: a write costs far more than a wire."""
    return {"row": 8 * row_bytes(design)}


def watched(design: Described) -> dict[str, int]:
    """The width of each signal that the bench reads."""
    return {"result": 8 * design["output_bytes"]}


def instance(design: Described) -> str:
    """The Verilog that connects those signals to the module."""
    outputs, width = [design["output"], *design["scores"]], watched(design)["result"]
    inputs = [*design["inputs"], *filter(None, [design.get("threshold")])]
    wires = [
        f".{port['port']}({bus}[{port['offset']} +: {port['width']}])"
        for bus, ports in (("row", inputs), ("outputs", outputs))
        for port in ports
    ]
    mask = sum((1 << port["width"]) - 1 << port["offset"] for port in outputs)
    return f"""wire [{width - 1}:0] outputs;
        assign result = outputs & {width}'h{mask:x};
        {design["top"]} classifier({", ".join(wires)});"""


def check(design: Described, rows: Sequence[int], answers: list[Seen]) -> Check:
    """Add the module's answer to each of `rows` to `answers`."""
    for row in rows:
        seen = yield {"row": row}
        answers.append(seen["result"])
