"""The checks of a stream and of a UART. They know no simulator, so that every engine runs the same ones."""

import random
from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

SAMPLES_A_BIT = 4
Seen = int | None  # None if a bit is X or Z


class Drive(NamedTuple):
    """A stream's inputs during one clock."""

    row: int
    valid: bool
    ready: bool
    last: bool = False
    reset: bool = False


def require(holds: object, fault: str) -> None:
    """Unlike `assert`, this also checks under `python -O`."""
    if not holds:
        raise AssertionError(fault)


def stream_check(rows: Sequence[int], latency: int, answers: list[Seen]) -> Generator[Drive, list[Seen], None]:
    """After a reset that must empty a full pipeline: first at full rate, then with gaps and back-pressure.

    For each clock it is sent s_axis_tready and m_axis's tvalid, tlast and tdata, as they were before the edge.
    """
    yield Drive(0, valid=False, ready=False, reset=True)
    for _ in range(latency + 2):
        filled = yield Drive(0, valid=True, ready=False)
    yield Drive(0, valid=False, ready=False, reset=True)
    rng = random.Random(0)
    lasts = [rng.random() < 0.5 for _ in rows]
    sent = clocks = 0
    valid, waiting = False, None
    while len(answers) < len(rows):
        steady = sent < len(rows) * 3 // 4
        valid = sent < len(rows) and (valid or steady or rng.random() < 0.6)
        ready = steady or rng.random() < 0.6
        at = min(sent, len(rows) - 1)
        taken, *offer = yield Drive(rows[at], valid, ready, lasts[at])
        on_time = not steady or (taken, offer[0]) == (1, clocks >= latency)
        require(on_time, "after a reset, the latency or the rate is not as stated")
        require(None not in (taken, offer[0]), "TREADY or TVALID is X")
        require(waiting in (None, offer), "a result changed while it waited for TREADY")
        require(clocks < 20 * (len(rows) + latency), "the stream stopped")
        if offer[0] and ready:
            asked = len(answers) < sent and offer[1] == lasts[len(answers)]
            require(asked, "a result came with the wrong TLAST, or unasked")
            answers.append(offer[2])
        if valid and taken:
            sent, valid = sent + 1, False
        waiting, clocks = offer if offer[0] and not ready else None, clocks + 1
    require(filled[1] == 1, "TVALID waited for TREADY")
    for _ in range(latency + 2):
        drained = yield Drive(0, valid=False, ready=True)
        require(drained[1] == 0, "a result came unasked")


def uart_levels(request: bytes, reply: bytes, divisor: int, latency: int) -> Iterator[tuple[int, int]]:
    """Each level of rx and the clocks that it lasts, until the reply must be over. Sample tx after each."""
    bits = [1, *(level for byte in request for level in (0, *(byte >> at & 1 for at in range(8)), 1))]
    for level in bits + [1] * (10 * (len(reply) + 2) + latency // divisor):
        for part in range(SAMPLES_A_BIT):
            yield level, (divisor + part) // SAMPLES_A_BIT


def uart_check(samples: Sequence[Seen], reply: bytes) -> None:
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
