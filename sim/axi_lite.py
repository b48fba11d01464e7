"""The bench's driver for AXI4-Lite, and the names of the ports. They stand here since the bench must run alone."""

from collections.abc import Mapping, Sequence
from typing import Any

from dnm2hw.sim.checks import Check, Described, Seen, port_for_port, require
from dnm2hw.sim.registers import ALL_BYTES, IRQ, Master, Steps, check_registers

CLOCK, RESET, PREFIX = "aclk", "aresetn", "s_axi_"
OKAY, SLVERR = 0, 2
_REQUESTS = {"aw": ("awaddr",), "w": ("wdata", "wstrb"), "ar": ("araddr",)}  # the channels, and what they carry
_RESPONSES = {"b": ("bresp",), "r": ("rresp", "rdata")}


def driven(design: Described) -> dict[str, int]:
    """The width of each port that the bench sets, apart from the clock."""
    bits = design["registers"]["address_bits"]
    handshakes = dict.fromkeys(["awvalid", "wvalid", "bready", "arvalid", "rready"], 1)
    return {RESET: 1} | _ports({"awaddr": bits, "wdata": 32, "wstrb": 4, "araddr": bits} | handshakes)


def watched(design: Described) -> dict[str, int]:
    """The width of each port that the bench reads."""
    handshakes = dict.fromkeys(["awready", "wready", "bvalid", "arready", "rvalid"], 1)
    return {IRQ: 1} | _ports({"bresp": 2, "rresp": 2, "rdata": 32} | handshakes)


def instance(design: Described) -> str:
    """The Verilog that connects the bench's signals to the module."""
    return port_for_port(design, [CLOCK, *driven(design), *watched(design)])


def check(design: Described, rows: Sequence[int], answers: list[Seen]) -> Check:
    """Add the answers to `rows` to `answers`."""
    return check_registers(BusMaster(design, stalls=False), design, rows, answers)


def _ports(signals: Mapping[str, Any]) -> dict[str, Any]:
    return {PREFIX + name: value for name, value in signals.items()}


class BusMaster(Master):
    """Each channel stalls on its own. Some requests come while the response to an earlier one waits."""

    def pins(self, *, reset: bool = False) -> dict[str, Any]:
        """No request is valid."""
        widths = {"awaddr": self.address_bits, "araddr": self.address_bits, "wdata": 32, "wstrb": 4}
        noise = {name: self.noise(width) for name, width in (widths | {"bready": 1, "rready": 1}).items()}
        return {RESET: int(not reset)} | _ports(noise | {"awvalid": 0, "wvalid": 0, "arvalid": 0})

    def write(self, address: Any, word: Any, strobes: Any = ALL_BYTES, *, mapped: bool | None = True) -> Steps[None]:
        """Some have a read beside them, or another write behind them. Those go to address 0, the identity."""
        requests: dict[str, list[tuple[Any, ...]]] = {"aw": [(address,)], "w": [(word, strobes)], "ar": []}
        if self._sometimes():
            requests["aw"].append((0,))
            requests["w"].append((self.noise(32), ALL_BYTES))
        if self._sometimes():
            requests["ar"].append((0,))
        responses = yield from self._exchange(requests)
        self._require_responses(responses["b"], mapped)

    def read(self, address: Any, *, mapped: bool | None = True) -> Steps[Any]:
        """Some have another read behind them."""
        responses = yield from self._exchange({"aw": [], "w": [], "ar": [(address,)] + [(0,)] * self._sometimes()})
        self._require_responses(responses["r"], mapped)
        return responses["r"][0][1]

    def break_off(self, address: int, word: int) -> Steps[None]:
        """The reset finds a response waiting on each channel."""
        request = {"awaddr": address, "wdata": word, "wstrb": ALL_BYTES, "awvalid": 1, "wvalid": 1, "arvalid": 1}
        for _ in range(2):
            yield from self.clock(_ports(request | {"bready": 0, "rready": 0}))
        yield from self.clock({RESET: 0} | _ports({"bready": 0, "rready": 0}))

    def require_quiet(self, seen: Mapping[str, Seen]) -> None:
        """No response."""
        require(seen[f"{PREFIX}bvalid"] == seen[f"{PREFIX}rvalid"] == 0, "a response came unasked")

    def _sometimes(self) -> bool:
        return self.stalls and self.rng.random() < 0.1

    def _require_responses(self, responses: Sequence[tuple[Any, ...]], mapped: bool | None) -> None:
        first, *others = (response[0] for response in responses)
        right = mapped is None or first == (OKAY if mapped else SLVERR)
        require(right and others.count(OKAY) == len(others), "the response is OKAY where it should be SLVERR, or back")

    def _exchange(self, requests: Mapping[str, list[tuple[Any, ...]]]) -> Steps[dict[str, list[tuple[Any, ...]]]]:
        """Send all of `requests`, by channel, and take a response to each."""
        sent = dict.fromkeys(_REQUESTS, 0)
        responses: dict[str, list[tuple[Any, ...]]] = {channel: [] for channel in _RESPONSES}
        waiting: dict[str, tuple[Any, ...]] = {}  # the responses that were refused on the clock before
        pauses = {channel: self.pause() for channel in (*_REQUESTS, *_RESPONSES)}
        for _ in range(2 * self.patience):
            offering = [name for name in _REQUESTS if sent[name] < len(requests[name]) and not pauses[name]]
            pins = {f"{channel}ready": int(not pauses[channel]) for channel in _RESPONSES}
            for channel in offering:
                pins[f"{channel}valid"] = 1
                pins |= zip(_REQUESTS[channel], requests[channel][sent[channel]], strict=True)
            ports = yield from self.clock(_ports(pins))
            seen = {name.removeprefix(PREFIX): value for name, value in ports.items()}

            asked = {"b": min(sent["aw"], sent["w"]), "r": sent["ar"]}
            for channel, names in _RESPONSES.items():
                valid, offer = seen[f"{channel}valid"], tuple(seen[name] for name in names)
                require(valid in (0, 1), "BVALID or RVALID is X")
                require(not valid or len(responses[channel]) < asked[channel], "a response came unasked")
                before = waiting.pop(channel, None)
                require(before is None or (valid and offer == before), "a response changed while it waited")
                if valid and pauses[channel]:
                    waiting[channel] = offer
                    pauses[channel] -= 1
                elif valid:
                    responses[channel].append(offer)
            for channel in _REQUESTS:
                require(seen[f"{channel}ready"] in (0, 1), "AWREADY, WREADY or ARREADY is X")
                sent[channel] += channel in offering and seen[f"{channel}ready"]
                pauses[channel] = max(0, pauses[channel] - 1)
            if (len(responses["b"]), len(responses["r"])) == (len(requests["aw"]), len(requests["ar"])):
                return responses
        raise AssertionError("a request was never answered")
