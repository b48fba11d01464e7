"""The host's end of the UART protocol."""

import math
import time
from collections import Counter, deque
from collections.abc import Sequence
from itertools import count

import serial

from dnm2hw.emission.manifest import Manifest
from dnm2hw.errors import UserError
from dnm2hw.gateware.uart import protocol

_ATTEMPTS = 3
_POLL = 0.05  # seconds
_IN_FLIGHT = 256 // _ATTEMPTS  # requests; so no sequence byte comes round while a late reply may still carry it
_BYTES_IN_FLIGHT = 4000  # their replies are shorter, and must fit the system's buffer
_SKEW = 0.04  # between the two ends' baud rates


class Link:
    """Requests go in bursts, since a USB adapter holds back what it has received for some 16 ms each time.

    One that gets no undamaged reply within `timeout` is sent again.
    """

    def __init__(self, port: serial.Serial, manifest: Manifest, timeout: float) -> None:
        self._port, self._manifest, self._timeout = port, manifest, timeout
        self._parser = protocol.ReplyParser()
        self._numbers = count()
        self.repeats = 0
        longest = _BYTES_IN_FLIGHT + 2 * manifest.input_bytes * (manifest.window or 1)
        port.timeout, port.write_timeout = _POLL, timeout + self._seconds(longest)

    def greet(self) -> None:
        """An empty row has the wrong length for every design, so any of them replies to it with its identity."""
        self._port.reset_input_buffer()
        self._exchange([b""])

    def classify(self, rows: Sequence[bytes]) -> list[int]:
        """The board's result for each row, or for each window's samples, as a beat."""
        manifest = self._manifest
        replies = self._exchange(
            [protocol.window(row, manifest.input_bytes) for row in rows] if manifest.window else rows
        )
        if any(reply.status != protocol.ANSWERED or len(reply.result) != manifest.output_bytes for reply in replies):
            raise UserError(
                f"the board on {self._port.port} did not take a row of {manifest.input_bytes} bytes; flash it again"
            )
        return [int.from_bytes(reply.result, "little") for reply in replies]

    def _exchange(self, rows: Sequence[bytes]) -> list[protocol.Reply]:
        waiting, misses = deque(range(len(rows))), Counter[int]()
        replies: dict[int, protocol.Reply] = {}
        while waiting:
            sent: dict[int, int] = {}  # rows by their sequence bytes
            burst = pause = b""
            while waiting and len(sent) < _IN_FLIGHT and len(burst) < _BYTES_IN_FLIGHT:
                number = next(self._numbers) % 256
                sent[number] = waiting.popleft()
                burst += pause + protocol.request(number, rows[sent[number]])
                pause = self._pause(number)
            self._port.write(burst)
            heard = self._await(list(sent), self._timeout + self._seconds(len(burst)))
            replies |= {sent[number]: reply for number, reply in heard.items()}
            missed = [row for row in sent.values() if row not in replies]
            misses.update(missed)
            if any(misses[row] == _ATTEMPTS for row in missed):
                raise UserError(
                    f"timed out: no reply on {self._port.port} to {_ATTEMPTS} requests, each given {self._timeout:g} "
                    "s; check that this is the board's serial port, and that `dnm2hw flash` has loaded it"
                )
            self.repeats += len(missed)
            waiting.extendleft(reversed(missed))
        return [replies[row] for row in range(len(rows))]

    def _pause(self, number: int) -> bytes:
        """The board is deaf while it replies, so empty frames fill the line for as long as that can take."""
        manifest, end = self._manifest, bytes([protocol.END])
        worst = protocol.Reply(number, protocol.ANSWERED, bytes.fromhex(manifest.identity), end * manifest.output_bytes)
        longest = len(protocol.reply(worst)) + protocol.CRC_BYTES  # with every unknown byte escaped
        thinking = manifest.latency / (10 * manifest.board.divisor) if manifest.board else 0
        # It listens again as its last byte starts, and the next request's first byte that matters is the second.
        return end * math.ceil(longest * (1 + _SKEW) + thinking - 3)

    def _await(self, numbers: list[int], seconds: float) -> dict[int, protocol.Reply]:
        """Replies come in order. A late one to an earlier burst has another number, and is dropped."""
        heard: dict[int, protocol.Reply] = {}
        deadline = time.monotonic() + seconds
        while numbers[-1] not in heard and time.monotonic() < deadline:
            for reply in self._parser.feed(self._port.read(self._port.in_waiting or 1)):
                if reply.sequence in numbers and reply.sequence not in heard:
                    self._require_identity(reply)
                    heard[reply.sequence] = reply
                    deadline = max(deadline, time.monotonic() + self._timeout)
        return heard

    def _require_identity(self, reply: protocol.Reply) -> None:
        if reply.identity.hex() != self._manifest.identity:
            raise UserError(
                f"the board on {self._port.port} holds another design ({reply.identity.hex()}) than this build "
                f"({self._manifest.identity}); load this one with `dnm2hw flash`"
            )

    def _seconds(self, size: int) -> float:
        return 10 * size / self._port.baudrate
