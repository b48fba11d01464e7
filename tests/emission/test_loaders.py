"""Whatever a manifest or a board file holds, loading it gives a result or one clear error."""

import json
from contextlib import suppress
from importlib import import_module

import pytest
from hardware import QUICK_BOARD, succeeds
from hypothesis import given
from hypothesis import strategies as st
from random_models import random_model

from dnm2hw import UserError, save
from dnm2hw.emission.board import load_board, parse_board
from dnm2hw.emission.build import read_build
from dnm2hw.emission.design import Design, Options
from dnm2hw.emission.manifest import manifest_of, parse_manifest, to_json

MODEL = random_model(0, "vote")
MANIFEST = manifest_of(Design(MODEL, Options(board=load_board("ulx3s"), scores=True), 2))

scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3)
)


@st.composite
def damaged(draw, good):
    at = draw(st.integers(0, len(good)))
    return good[:at] + draw(st.binary(max_size=4)) + good[at + draw(st.integers(0, 4)) :]


def test_a_manifest_loads_as_it_was_saved():
    assert parse_manifest(to_json(MANIFEST)) == MANIFEST


@given(damaged(to_json(MANIFEST)) | st.binary())
def test_damaged_manifests(content):
    with suppress(UserError):
        assert parse_manifest(content).top.isidentifier()


@given(st.sampled_from(MANIFEST.__struct_fields__), values)
def test_a_build_whose_manifest_loads_has_the_models_ports(tmp_path_factory, field, value):
    folder = tmp_path_factory.getbasetemp() / "manifests"
    save(MODEL, folder / "model.json")
    (folder / "model.v").touch()
    (folder / "manifest.json").write_text(json.dumps(json.loads(to_json(MANIFEST)) | {field: value}))
    with suppress(UserError, FileNotFoundError):
        loaded = read_build(folder).manifest
        assert (loaded.inputs, loaded.output) == (MANIFEST.inputs, MANIFEST.output)


@pytest.mark.parametrize(
    "change", [{"top": "m; exec -- ls"}, {"top": "m\n"}, {"verilog": "../m.v"}, {"verilog": "json.py"}, {"latency": 0}]
)
def test_a_manifest_holds_no_command_and_no_path(change):
    with pytest.raises(UserError, match="is damaged"):
        parse_manifest(json.dumps(json.loads(to_json(MANIFEST)) | change).encode())


def test_a_damaged_manifests_text_is_shown_as_text():
    board = {"r\x7fx\n": 6}
    with pytest.raises(UserError, match="unknown field") as refusal:
        parse_manifest(json.dumps(json.loads(to_json(MANIFEST)) | {"board": board}).encode())
    assert str(refusal.value).isprintable()


@given(damaged(QUICK_BOARD.encode()) | st.binary())
def test_damaged_boards(content):
    with suppress(UserError):
        assert parse_board(content).divisor >= 8


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rx_pin = 9", "", "missing required field `rx_pin`"),
        ("rx_pin = 9", "rx_pin = 8", "a pin each"),
        ("rx_pin = 9", "rx_pin = 9\ntie_low = [9]", "a pin each"),
        ("rx_pin = 9", 'rx_pin = "9; x"', "rx_pin"),
        ('"hx1k"', '"hx1k --run x.py"', "device"),
        ("clock_mhz = 8", "clock_mhz = nan", "clock_mhz"),
        ("clock_mhz = 8", "clock_mhz = 8.5", "cannot be made from"),
        ("baud", "bawd", "unknown field `bawd`"),
    ],
)
def test_a_board_file_says_what_is_wrong(old, new, message):
    with pytest.raises(UserError, match=message):
        parse_board(QUICK_BOARD.replace(old, new).encode())


@pytest.mark.parametrize(
    ("name", "module", "platform"),
    [
        ("icebreaker", "icebreaker", "ICEBreakerPlatform"),
        ("icestick", "icestick", "ICEStickPlatform"),
        ("ulx3s", "ulx3s", "ULX3S_12F_Platform"),
        ("tangnano9k", "tang_nano_9k", "TangNano9kPlatform"),
    ],
)
def test_built_in_pins_are_those_of_amaranth_boards(name, module, platform):
    reference, board = getattr(import_module(f"amaranth_boards.{module}"), platform), load_board(name)
    resources = {resource.name: resource for resource in reference.resources if resource.number == 0}
    clock = resources[reference.default_clk]
    pins = {"clk": clock.ios[0].names[0]} | {signal.name: signal.ios[0].names[0] for signal in resources["uart"].ios}
    assert all(pins[port] == str(pin) for port, pin in board.pins.items())
    assert board.clock_mhz * 1e6 == clock.clock.frequency
    assert name in succeeds("boards")


def test_the_ulx3s_holds_its_esp32s_gpio0_high():
    resources = import_module("amaranth_boards.ulx3s").ULX3S_12F_Platform.resources
    (pin,) = (
        io.ios[0].names[0]
        for resource in resources
        if resource.name == "esp32"
        for io in resource.ios
        if io.name == "gpio0"
    )
    assert load_board("ulx3s").ties == {f"tie_{pin}": True}
