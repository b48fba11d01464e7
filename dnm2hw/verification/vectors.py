"""Test vectors: codes by port and row, what the model answers to them, and both as the bytes of a stream's beats."""

from collections.abc import Sequence

import numpy as np

from dnm2hw.emission.manifest import InputPort, Manifest, OutputPort, ScorePort, ThresholdPort
from dnm2hw.gateware.uart import protocol
from dnm2hw.model import Model, Values
from dnm2hw.verification.directed import directed_rows, landmarks
from dnm2hw.verification.windows import directed_windows, lengths, random_windows, whole

AnyPort = InputPort | ThresholdPort | OutputPort | ScorePort

_BENCH_SAMPLES = 16_384  # in all the windows that a bench runs clock by clock
_FEWEST_BENCH_WINDOWS = 8
_UART_BYTES = 400  # of a window that a bench sends to a board; each takes about a thousand clocks


def encode(model: Model, values: Values, rows: int) -> np.ndarray:
    """A gap in a column of numbers gets the model's fill value. For a model of signals, the rows are windows."""
    codes = np.empty((len(model.inputs), rows, *([model.window] if model.window else [])), np.int64)
    for row, input_ in zip(codes, model.inputs, strict=True):
        row[:] = input_.encode(values[input_.column])
    return whole(codes) if model.window else codes


def random_codes(model: Model, rows: int, rng: np.random.Generator) -> np.ndarray:
    """First all zeros, which wakes no simulator's events; then half spread out, and half at the landmarks.

    Most codes of a wide port lie beyond every threshold, so every other spread row is scaled down at random.
    """
    codes = np.zeros((len(model.inputs), rows), np.int64)
    for port, (input_, marks) in enumerate(zip(model.inputs, landmarks(model), strict=True)):
        codes[port, 1::2] = rng.integers(input_.format.least, input_.format.most + 1, rows // 2)
        codes[port, 3::4] >>= rng.integers(input_.format.width, size=rows // 4)
        codes[port, 2::2] = rng.choice(marks, (rows - 1) // 2)
    return codes


def synthetic_codes(model: Model, most: int) -> np.ndarray:
    """Up to `most` random rows, and as many directed ones."""
    rng = np.random.default_rng(0)
    if model.window:
        directed, ends = directed_windows(model, rng)
        kinds = [random_windows(model, most, rng), directed.codes, ends]
        windows = np.hstack(kinds)
        return windows[:, bench_share(windows, [kind.shape[1] for kind in kinds])]
    return np.hstack([random_codes(model, most, rng), directed_rows(model, rng, most // 2).codes])


def bench_share(windows: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
    """The indices of as many `windows` as a bench has time for. Their groups, of these `sizes`, take turns."""
    turns = np.concatenate([np.random.default_rng(0).permutation(size) for size in sizes])
    turns[np.argsort(lengths(windows), kind="stable")[:2]] = -1  # so that some are short enough for a simulated UART
    return np.argsort(turns, kind="stable")[: max(_FEWEST_BENCH_WINDOWS, _BENCH_SAMPLES // windows.shape[2])]


def to_rows(manifest: Manifest, codes: np.ndarray) -> list[bytes]:
    """The beat of each row, or the beats of each window one after another. Any threshold lies above each beat."""
    if not manifest.window:
        return list(map(bytes, to_beats(codes, manifest.fields, manifest.field_bytes)))
    windows = (codes[:-1, at, :length] for at, length in enumerate(lengths(codes)))
    return [to_beats(window, manifest.fields, manifest.field_bytes).tobytes() for window in windows]


def to_beats(codes: np.ndarray, ports: Sequence[AnyPort], size: int) -> np.ndarray:
    """`size` bytes for each row, the lowest first."""
    beats = np.zeros((codes.shape[1], size), np.uint8)
    for port, row in zip(ports, codes, strict=True):
        for shift in range(0, port.width, 8):
            beats[:, (port.offset + shift) // 8] = (row & (1 << port.width) - 1) >> shift & 0xFF
    return beats


def from_beat(beat: int, ports: Sequence[AnyPort]) -> list[int]:
    """The code of each port."""
    return signed([beat >> port.offset & (1 << port.width) - 1 for port in ports], ports)


def signed(bits: Sequence[int], ports: Sequence[AnyPort]) -> list[int]:
    """The codes that these bits stand for."""
    signs = [1 << port.width - 1 if port.signed else 0 for port in ports]
    return [(word ^ sign) - sign for word, sign in zip(bits, signs, strict=True)]


def bench_rows(manifest: Manifest, codes: np.ndarray) -> list[int]:
    """Each row or window as the number that a bench's driver takes."""
    return list(map(int.from_bytes, _bench_bytes(manifest, codes)))


def _bench_bytes(manifest: Manifest, codes: np.ndarray) -> list[bytes]:
    """The highest first. A byte of 1 stands above a window's last sample, so that the number tells how many it has."""
    mark = b"\1" if manifest.window else b""
    return [mark + row[::-1] for row in to_rows(manifest, codes)]


def uart_frames(manifest: Manifest, codes: np.ndarray, expected: np.ndarray) -> list[tuple[bytes, bytes]]:
    """Two requests and their replies, since each takes thousands of clocks. Their sequence bytes need escaping."""
    results = map(bytes, to_beats(expected, manifest.outputs, manifest.output_bytes))
    pairs = list(zip(to_rows(manifest, codes), results, strict=True))[::-1]
    if manifest.window:
        pairs.sort(key=lambda pair: abs(len(pair[0]) - _UART_BYTES))
        pairs = [(protocol.window(row, manifest.input_bytes), result) for row, result in pairs[:2]]
    identity = bytes.fromhex(manifest.identity)
    return [
        (protocol.request(number, row), protocol.reply(protocol.Reply(number, protocol.ANSWERED, identity, result)))
        for number, (row, result) in zip((protocol.END, protocol.ESCAPE), pairs, strict=False)
    ]


def bench_files(manifest: Manifest, codes: np.ndarray, expected: np.ndarray, *, uart: bool = True) -> dict[str, bytes]:
    """What sim/bench.py reads: on each line, in hexadecimal, what goes in and what must come out."""
    results = map(bytes, to_beats(expected, manifest.outputs, manifest.output_bytes)[:, ::-1])
    files = {"vectors.txt": list(zip(_bench_bytes(manifest, codes), results, strict=True))}
    if manifest.board and uart:
        files["frames.txt"] = uart_frames(manifest, codes, expected)
    return {name: "".join(f"{a.hex()} {b.hex()}\n" for a, b in pairs).encode() for name, pairs in files.items()}
