"""The few bytes by which a host tells one design from another."""

import hashlib

import msgspec

from dnm2hw.gateware.uart.protocol import IDENTITY_BYTES
from dnm2hw.model import Model
from dnm2hw.netlist.ports import PortWidths, widened


def identity_of(model: Model, *, scores: bool, saturate: PortWidths, threshold_port: bool) -> bytes:
    """Equal for designs that give the same bytes for the same bytes."""
    meaning = widened(model, saturate).inputs, model.classes, model.soma, scores
    front_end = [model.front_end] if model.front_end else []
    task = [model.task, threshold_port] if model.task else []
    return hashlib.sha256(msgspec.json.encode([*meaning, *front_end, *task])).digest()[:IDENTITY_BYTES]
