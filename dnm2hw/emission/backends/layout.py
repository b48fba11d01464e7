"""Yosys writes a module's declarations and statements in no useful order. This lays them out as an engineer would."""

import re
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter

from dnm2hw.emission.backends.flatten import HELPER, OTHER_LOGIC, REGISTERS, Section

_NAME = r"\\\S+ |[A-Za-z_][\w$]*"  # an escaped name ends with a space
_MENTION = re.compile(rf"(?<![\w$'.])(?:{_NAME})")
_DECLARATION = re.compile(
    rf"  (?P<kind>input|output|wire|reg) (?P<shape>(?:signed )?(?:\[\d+:\d+\] )?)(?P<name>{_NAME})(?P<rest>.*);"
)
_ASSIGNMENT = re.compile(r"  assign (?P<target>.*?) = (?P<value>.*);")
_LUT = re.compile(
    r"  (?P<module>\w+) #\(\s+\.LUT\((?P<table>\S+)\),\s+\.WIDTH\(32's?d(?P<width>\d)\)\s+\) \S+ +"
    r"\(\s+\.A\((?P<value>.*)\),\s+\.Y\((?P<target>.*)\)\s+\);\s*"
)
_STATEMENT_START = re.compile(r"\n(?=  (?!end\b|endfunction\b)[\w\\])")


def laid_out(name: str, ports: Sequence[str], body: str, sections: Sequence[Section]) -> str:
    """The module with ANSI-style `ports`, and with each wire declared once, if possible where it is assigned.

    `body` is what Yosys wrote between the list of ports and `endmodule`. Whatever is in no section comes last.
    """
    declarations: dict[str, re.Match[str]] = {}
    directions: dict[str, str] = {}
    statements = []
    for statement in _STATEMENT_START.split(body):
        if not (declared := _DECLARATION.fullmatch(statement)):
            statements.append(statement)
            continue
        if declared["kind"] in ("input", "output"):
            directions[declared["name"]] = declared["kind"]
        else:
            declarations[declared["name"]] = declared

    ranked = (wire for section in sections for wire in section.wires if wire in declarations)
    rank = {wire: at for at, wire in enumerate(ranked) if directions.get(wire) != "input"}
    statements = _earliest_names(statements, rank, declarations)
    port_lines = [_port(directions[port], declarations.pop(port)) for port in ports]
    writer = _Writer(declarations, statements)
    paragraphs = []
    for comment, members in _grouped(statements, sections):
        if lines := [line for statement in members for line in writer.write(statement)]:
            paragraphs.append("\n".join([f"  // {comment}", *lines]))
    return "\n".join([f"module {name} (", ",\n".join(port_lines), ");", "\n\n".join(paragraphs), "endmodule"])


def _port(direction: str, declared: re.Match[str]) -> str:
    kind = "reg" if declared["kind"] == "reg" else "wire"
    return f"  {direction:6} {kind:4} {declared['shape']}{declared['name']}{declared['rest']}"


def _earliest_names(
    statements: list[str], rank: Mapping[str, int], declarations: Mapping[str, re.Match[str]]
) -> list[str]:
    """Of two names for one wire, Yosys may drive either. Swap them, so that the later is a copy of the earlier."""
    earliest: dict[str, str] = {}
    for copy in filter(None, map(_ASSIGNMENT.fullmatch, statements)):
        alias, driven = copy["target"], copy["value"]
        if alias not in rank or driven not in rank:
            continue
        alike = declarations[alias].group("kind", "shape") == declarations[driven].group("kind", "shape")
        if alike and rank[alias] < rank[earliest.get(driven, driven)]:
            earliest[driven] = alias
    swaps = earliest | {alias: driven for driven, alias in earliest.items()}
    return [_MENTION.sub(lambda mention: swaps.get(mention[0], mention[0]), statement) for statement in statements]


def _driving(statement: str) -> re.Match[str] | None:
    """An assignment or a LUT, with its `target` and the `value` that it reads."""
    return _ASSIGNMENT.fullmatch(statement) or _LUT.fullmatch(statement)


def _targets(statement: str) -> list[str]:
    assignment = _driving(statement)
    return _MENTION.findall(assignment["target"]) if assignment else []


def _grouped(statements: list[str], sections: Sequence[Section]) -> Iterator[tuple[str, list[str]]]:
    """Each comment, and the statements under it."""
    serving: dict[str, list[tuple[float, str]]] = {}
    for statement in statements:
        for target in _targets(statement):
            serving.setdefault(target, []).append((float("inf"), statement))
            if helper := HELPER.fullmatch(target):
                serving.setdefault(helper[1], []).append((int(helper[2]), statement))
    for comment, wires in sections:
        yield (
            comment,
            [statement for wire in wires for _, statement in sorted(serving.get(wire, ()), key=itemgetter(0))],
        )
    clocked = [statement for statement in statements if statement.startswith("  always")]
    yield OTHER_LOGIC, [statement for statement in statements if not statement.startswith("  always")]
    yield REGISTERS, clocked


class _Writer:
    """Gives each statement once, after the assignments and the declarations of what it reads."""

    def __init__(self, declarations: Mapping[str, re.Match[str]], statements: list[str]) -> None:
        self._undeclared = dict(declarations)
        self._started: set[str] = set()
        self._drivers: dict[str, list[str]] = {}
        for statement in statements:
            for target in _targets(statement):
                self._drivers.setdefault(target, []).append(statement)

    def write(self, statement: str) -> Iterator[str]:
        """The lines that are still needed. It keeps a stack, since a chain of gates can be thousands long."""
        pending = [(statement, False)]
        while pending:
            statement, sources_written = pending.pop()
            if sources_written:
                yield from self._lines(statement)
            elif statement not in self._started:
                self._started.add(statement)
                pending.append((statement, True))
                sources = [driver for wire in _read(statement) for driver in self._drivers.get(wire, ())]
                pending += [(source, False) for source in reversed(sources)]

    def _lines(self, statement: str) -> Iterator[str]:
        yield from self._declare(_read(statement))
        assignment = _ASSIGNMENT.fullmatch(statement)
        if assignment and (declared := self._undeclared.pop(assignment["target"], None)):
            yield f"{declared[0].removesuffix(';')} = {assignment['value']};"
        else:
            yield from self._declare(_targets(statement))
            yield _on_one_line(lut) if (lut := _LUT.fullmatch(statement)) else statement

    def _declare(self, wires: list[str]) -> list[str]:
        return [self._undeclared.pop(wire)[0] for wire in wires if wire in self._undeclared]


def _on_one_line(lut: re.Match[str]) -> str:
    """The instance is named after the wire that it drives."""
    name = "_".join(re.findall(r"\w+", lut["target"]))
    return lut.expand(rf"  \g<module> #(.WIDTH(\g<width>), .LUT(\g<table>)) U_{name} (.A(\g<value>), .Y(\g<target>));")


def _read(statement: str) -> list[str]:
    assignment = _driving(statement)
    return _MENTION.findall(assignment["value"] if assignment else statement)
