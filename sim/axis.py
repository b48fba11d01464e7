"""The bench's driver for AXI4-Stream, and the names of the ports. They stand here since the bench must run alone."""

import random
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from dnm2hw.sim.checks import Check, Described, Seen, port_for_port, require, row_bytes


class Channel(NamedTuple):
    """The ports of one stream."""

    data: str
    valid: str
    ready: str
    last: str


CLOCK, RESET = "aclk", "aresetn"
ROWS = Channel("s_axis_tdata", "s_axis_tvalid", "s_axis_tready", "s_axis_tlast")
RESULTS = Channel("m_axis_tdata", "m_axis_tvalid", "m_axis_tready", "m_axis_tlast")


def driven(design: Described) -> dict[str, int]:
    """The width of each port that the bench sets, apart from the clock."""
    ports = {ROWS.data: 8 * design["input_bytes"], ROWS.valid: 1, RESULTS.ready: 1, ROWS.last: 1, RESET: 1}
    threshold = design.get("threshold")
    return ports | ({threshold["port"]: threshold["width"]} if threshold else {})


def watched(design: Described) -> dict[str, int]:
    """The width of each port that the bench reads."""
    return {ROWS.ready: 1, RESULTS.valid: 1, RESULTS.last: 1, RESULTS.data: 8 * design["output_bytes"]}


def instance(design: Described) -> str:
    """The Verilog that connects the bench's signals to the module."""
    return port_for_port(design, [CLOCK, *driven(design), *watched(design)])


def check(design: Described, rows: Sequence[int], answers: list[Seen]) -> Check:
    """Add the answers to `rows` to `answers`, after a reset that must empty a full pipeline."""
    steps = (_check_windows if design.get("window") else _check_rows)(design, rows, answers)
    threshold = design.get("threshold")
    with suppress(StopIteration):
        inputs = next(steps)
        while True:
            if threshold:  # it lies above the beat, and goes to a port of its own
                code, inputs[ROWS.data] = divmod(inputs[ROWS.data], 1 << threshold["offset"])
                inputs[threshold["port"]] = code % (1 << threshold["width"])
            inputs = steps.send((yield inputs))


def _check_rows(design: Described, rows: Sequence[int], answers: list[Seen]) -> Check:
    latency = design["latency"]
    yield _inputs(valid=False, ready=False, reset=True)
    for _ in range(latency + 2):
        filled = yield _inputs(valid=True, ready=False)
    yield _inputs(valid=False, ready=False, reset=True)
    yield from _transfer(rows, latency, answers)
    require(filled[RESULTS.valid] == 1, "TVALID waited for TREADY")
    for _ in range(latency + 2):
        drained = yield _inputs(valid=False, ready=True)
        require(drained[RESULTS.valid] == 0, "a result came unasked")


def _transfer(rows: Sequence[int], latency: int, answers: list[Seen]) -> Check:
    """First at full rate, then with gaps and back-pressure."""
    rng = random.Random(0)
    lasts = [rng.random() < 0.5 for _ in rows]
    sent = clocks = 0
    valid = False
    waiting = None  # the result that was refused on the clock before
    while len(answers) < len(rows):
        steady = sent < len(rows) * 3 // 4
        valid = sent < len(rows) and (valid or steady or rng.random() < 0.6)
        ready = steady or rng.random() < 0.6
        at = min(sent, len(rows) - 1)
        seen = yield _inputs(rows[at], valid=valid, ready=ready, last=lasts[at])

        taken, offered = seen[ROWS.ready], seen[RESULTS.valid]
        offer = offered, seen[RESULTS.last], seen[RESULTS.data]
        on_time = not steady or (taken, offered) == (1, clocks >= latency)
        require(on_time, "after a reset, the latency or the rate is not as stated")
        require(None not in (taken, offered), "TREADY or TVALID is X")
        require(waiting in (None, offer), "a result changed while it waited for TREADY")
        require(clocks < 20 * (len(rows) + latency), "the stream stopped")

        if offered and ready:
            asked = len(answers) < sent and seen[RESULTS.last] == lasts[len(answers)]
            require(asked, "a result came with the wrong TLAST, or unasked")
            answers.append(seen[RESULTS.data])
        if valid and taken:
            sent += 1
            valid = False
        waiting = offer if offered and not ready else None
        clocks += 1


def _check_windows(design: Described, rows: Sequence[int], answers: list[Seen]) -> Check:
    """Half of the windows follow a reset that finds the core full, and half one that finds a window half done."""
    size, latency = row_bytes(design), design["latency"]
    packed = [row.to_bytes(row.bit_length() // 8 + 1, "little")[:-1] for row in rows]  # less the mark above the last
    windows = [[int.from_bytes(row[at : at + size], "little") for at in range(0, len(row), size)] for row in packed]
    rng = random.Random(0)
    yield _inputs(valid=False, ready=False, reset=True)
    for _ in range(latency + 2):
        filled = yield _inputs(rng.getrandbits(8 * size), valid=True, ready=False, last=True)
    yield _inputs(valid=False, ready=False, reset=True)
    yield from _transfer_windows(design, windows[: len(windows) // 2], answers, rng)
    require(filled[RESULTS.valid] == 1, "TVALID waited for TREADY")
    for _ in range(design["window"] - 1):
        yield _inputs(rng.getrandbits(8 * size), valid=True, ready=True)
    yield _inputs(valid=False, ready=True, reset=True)
    yield from _transfer_windows(design, windows[len(windows) // 2 :], answers, rng)


def _transfer_windows(design: Described, windows: list[list[int]], answers: list[Seen], rng: random.Random) -> Check:
    """First at full rate, then with gaps and back-pressure. A window that is too short ends with TLAST."""
    full, latency = design["window"], design["latency"]
    beats = [
        (sample, at == len(window) - 1, len(window) < full) for window in windows for at, sample in enumerate(window)
    ]
    owed: list[tuple[bool, int | None]] = []  # for each result to come, its TLAST and, if it is next, its clock
    sent = clocks = stall = idle = 0
    valid = False
    waiting = None  # the result that was refused on the clock before
    while idle < latency + 2:
        steady = sent < len(beats) * 2 // 3
        if not valid:
            valid = sent < len(beats) and (steady or rng.random() < 0.7)
            junk = rng.getrandbits(8 * row_bytes(design)), True, False
            sample, closes, early = beats[sent] if valid else junk
            last = closes and (early or rng.random() < 0.5)
        seen = yield _inputs(sample, valid=valid, ready=not stall, last=last)

        taken, offered = seen[ROWS.ready], seen[RESULTS.valid]
        offer = offered, seen[RESULTS.last], seen[RESULTS.data]
        require(None not in (taken, offered), "TREADY or TVALID is X")
        require(taken or len(owed) > 1, "a sample was refused, though no two windows were waiting")
        require(waiting in (None, offer), "a result changed while it waited for TREADY")
        require(owed or not offered, "a result came unasked")
        due = owed[0][1] if owed else None
        require(due is None or offered == (clocks >= due), "the latency is not as stated")
        require(clocks < 20 * (len(windows) + 1) * (full + latency), "the stream stopped")

        waiting = offer if offered and stall else None
        if offered and not stall:
            require(seen[RESULTS.last] == owed.pop(0)[0], "a result came with the wrong TLAST")
            answers.append(seen[RESULTS.data])
            stall = 0 if steady else rng.choice([0, 1, 3, 2 * full])
        elif offered:
            stall -= 1
        if valid and taken:
            owed += [(last, None if owed else clocks + latency)] if closes else []
            sent += 1
            valid = False
        idle += sent == len(beats) and not owed
        clocks += 1


def _inputs(row: int = 0, *, valid: bool, ready: bool, last: bool = False, reset: bool = False) -> dict[str, int]:
    return {ROWS.data: row, ROWS.valid: valid, RESULTS.ready: ready, ROWS.last: last, RESET: not reset}
