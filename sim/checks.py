"""What the drivers share, and the check of a UART. They know no simulator, so that every engine runs the same."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol

SAMPLES_A_BIT = 4
Seen = int | None  # None if a bit is X or Z
Described = Mapping[str, Any]  # manifest.json
# For each clock a check yields all the inputs, and is sent the outputs as they were before the edge.
Check = Generator[dict[str, int], dict[str, Seen]]


class Driver(Protocol):
    """The module that runs rows through one interface."""

    def driven(self, design: Described) -> dict[str, int]:
        """The width of each signal that the bench sets."""

    def watched(self, design: Described) -> dict[str, int]:
        """The width of each signal that the bench reads."""

    def check(self, design: Described, rows: Sequence[int], answers: list[Seen]) -> Check:
        """Add the answers to `rows` to `answers`. A broken handshake raises an AssertionError."""


def require(holds: object, fault: str) -> None:
    """Unlike `assert`, this also checks under `python -O`."""
    if not holds:
        raise AssertionError(fault)


def drive(steps: Generator[Any, Any, Any], clock: Callable[[Any], Any]) -> Any:
    """Run a check to its end, and give what it returns. `clock` takes one clock's inputs, and gives its outputs."""
    try:
        inputs = next(steps)
        while True:
            inputs = steps.send(clock(inputs))
    except StopIteration as end:
        return end.value


def port_for_port(design: Described, ports: Iterable[str]) -> str:
    """The Verilog that connects each of the module's `ports` to the bench's signal of that name."""
    wires = ", ".join(f".{port}({port})" for port in ports)
    return f"{design['top']} classifier({wires});"


def row_bytes(design: Described) -> int:
    """The size of a row, or of a sample, as a driver gets it: a beat, and above that the code of any threshold port."""
    threshold = design.get("threshold")
    return design["input_bytes"] + (-(-threshold["width"] // 8) if threshold else 0)


def uart_levels(request: bytes, reply: bytes, divisor: int, latency: int) -> Iterator[tuple[int, int]]:
    """Each level of rx and the clocks that it lasts, until the reply must be over. Sample tx after each."""
    bits = [1, *(level for byte in request for level in (0, *(byte >> at & 1 for at in range(8)), 1))]
    for level in bits + [1] * (10 * (len(reply) + 2) + latency // divisor):
        for part in range(SAMPLES_A_BIT):
            yield level, (divisor + part) // SAMPLES_A_BIT


def uart_check(samples: Sequence[Seen], reply: bytes) -> None:
    """Require that the samples of tx spell `reply`."""
    require(None not in samples, "the UART's tx is X")
    heard, at = bytearray(), 0
    while at < len(samples):
        if samples[at]:
            at += 1
            continue
        bits = samples[at + 1 : at + 10 * SAMPLES_A_BIT : SAMPLES_A_BIT]
        require(len(bits) == 10 and (bits[0], bits[9]) == (0, 1), "over the UART, a byte had no start or stop bit")
        heard.append(sum(1 << place for place, bit in enumerate(bits[1:9]) if bit))
        at += 9 * SAMPLES_A_BIT + 2
    require(heard == reply, f"over the UART, the reply was {heard.hex() or 'missing'}, and should be {reply.hex()}")
