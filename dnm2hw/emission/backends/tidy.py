"""Yosys writes one line for each gate. This joins them into expressions that people can read."""

import re
from collections import Counter

_TEMPORARY = re.compile(r"(?<![\w\\.$])_\d+_(?!\w)")
_OPERAND = r"~? ?[\w$]+(?:\[\d+\])?"
_GATE = re.compile(rf"  assign (?P<wire>[\w$]+)(?:\[\d+\])? = {_OPERAND}(?: (?P<operator>[&|^]) {_OPERAND})?;")


def inlined(lines: list[str]) -> list[str]:
    """Write each single-bit temporary into the one gate that reads it.

    Both gates are one bit wide, so Verilog's rules on widths cannot change what either means.
    """
    single = {match[1] for line in lines if (match := re.fullmatch(r"  (?:wire|output) ([\w$]+);", line))}
    gates = {at: gate for at, line in enumerate(lines) if (gate := _GATE.fullmatch(line))}
    gates = {at: gate for at, gate in gates.items() if gate["wire"] in single or gate.string[gate.end("wire")] == "["}
    mentions = Counter(wire for line in lines for wire in _TEMPORARY.findall(line))
    read = {wire for gate in gates.values() for wire in _TEMPORARY.findall(gate.string, gate.end("wire"))}
    # Three mentions are the declaration, the assignment and one reader.
    inner = {gate["wire"]: gate for gate in gates.values() if gate["wire"] in read and mentions[gate["wire"]] == 3}

    def expression(gate: re.Match[str]) -> str:
        def operand(mention: re.Match[str]) -> str:
            if not (source := inner.get(mention[0])):
                return mention[0]
            bare = "~" not in gate.string and source["operator"] is None
            return expression(source) if bare else f"({expression(source)})"

        return _TEMPORARY.sub(operand, gate.string.partition(" = ")[2][:-1].replace("~ ", "~"))

    kept = []
    for at, line in enumerate(lines):
        if at not in gates:
            kept += [] if line.removeprefix("  wire ").removesuffix(";") in inner else [line]
        elif gates[at]["wire"] not in inner:
            kept.append(f"{line.partition(' = ')[0]} = {expression(gates[at])};")
    return kept
