"""The driver's calls go to the gates of the emitted Wishbone module."""

import ctypes

import numpy as np
from c_header import awkward_rows, library
from dnm2hw.sim import wishbone
from hardware import model_of, needs
from msgspec.structs import replace
from random_signals import random_signal_head_model

import dnm2hw
from dnm2hw.model import AtLeast, Ballot, Regression, Vote
from dnm2hw.verification.clocked import _Module

pytestmark = needs("cc")

LOAD = ctypes.CFUNCTYPE(ctypes.c_uint32, ctypes.c_void_p, ctypes.c_uint32)
STORE = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_uint32, ctypes.c_uint32)


class Bus(ctypes.Structure):
    _fields_ = ("load", LOAD), ("store", STORE), ("device", ctypes.c_void_p)


def connected(build):
    """A pointer to its bus, and the functions of its header."""
    core = _Module(build.verilog, build.manifest, "model", wishbone.CLOCK)
    core.run({wishbone.RESET: 1, wishbone.CYC: 0, wishbone.STB: 1, wishbone.SEL: 15}, 1)

    def cycle(_, address, word=None):
        request = {wishbone.ADR: address >> 2, wishbone.DAT_W: word or 0, wishbone.WE: int(word is not None)}
        core.run({wishbone.RESET: 0, wishbone.CYC: 1, **request}, 0)
        for _ in range(100):
            if core.read(wishbone.ACK):
                break
            core.run({}, 1)
        answer = core.read(wishbone.DAT_R)
        core.run({}, 1)
        core.run({wishbone.CYC: 0}, 8)  # a CPU takes its time between accesses
        return answer

    header = (build.folder / "model.h").read_text().replace("static inline ", "")
    return ctypes.pointer(Bus(LOAD(cycle), STORE(cycle))), library(header, build.folder)


def test_inputs_and_a_value_of_two_words(tmp_path):
    tests = AtLeast("wide", -(2.0**35)), AtLeast("wide", 2.0**33 + 1), AtLeast("status", 9.0)
    vote = Vote(tuple(Ballot((3**at,), ((test,),)) for at, test in enumerate(tests)), (-(2**40),))
    model = replace(model_of(vote, (), wide="s40", status="u5"), task=Regression(0.25))
    bus, driver = connected(dnm2hw.emit(model, tmp_path, interface="wishbone", pipeline=2))
    assert driver.model_bus_matches(bus)
    rows, frame = awkward_rows(model, 40)
    value = ctypes.c_double()
    for row, expected in zip(rows, model.predict(frame), strict=True):
        assert driver.model_bus_predict(bus, row.ctypes, ctypes.byref(value)) and value.value == expected
    dead = ctypes.pointer(Bus(LOAD(lambda *_: 0), STORE(lambda *_: None)))
    assert not driver.model_bus_matches(dead) and not driver.model_bus_predict(dead, rows.ctypes, ctypes.byref(value))


def test_windows_with_their_scores_thresholds_and_flags(tmp_path):
    model = random_signal_head_model(1, "alarm", window=7)
    build = dnm2hw.emit(model, tmp_path, interface="wishbone", scores=True, threshold_port=True)
    bus, driver = connected(build)
    windows, _ = awkward_rows(model, 12)
    label, scores, port = ctypes.c_int(), np.zeros(2, np.int32), build.manifest.threshold

    def send(window, *, last=False):
        for at, sample in enumerate(window.T.copy(), 1):
            driver.model_bus_push(bus, sample.ctypes, last and at == window.shape[1])

    assert driver.model_bus_threshold(bus) == port.default
    for at, whole in enumerate(windows):
        window, threshold = whole[:, : at % 7 + 1], (-(10**6), -1, 10**6, 1)[at % 4]
        driver.model_bus_set_threshold(bus, threshold)
        assert driver.model_bus_threshold(bus) == np.clip(threshold, -(1 << port.width - 1), (1 << port.width - 1) - 1)
        assert not driver.model_bus_result(bus, ctypes.byref(label))
        send(window, last=window.shape[1] < 7)
        driver.model_bus_scores(bus, scores.ctypes)
        assert driver.model_bus_result(bus, ctypes.byref(label))
        values = {channel.column: samples[None] for channel, samples in zip(model.inputs, window, strict=True)}
        expected = model.results(values, 1, scores=True, thresholds=np.array([threshold]))
        assert [label.value, *scores] == expected[:, 0].tolist()

    assert not driver.model_bus_overrun(bus)
    send(np.hstack(windows[:2]))
    assert driver.model_bus_overrun(bus) and not driver.model_bus_overrun(bus)
    driver.model_bus_restart(bus)
    assert not driver.model_bus_result(bus, ctypes.byref(label))


def test_a_mapped_core_is_words_in_memory(tmp_path):
    vote = Vote((Ballot((0, 1), ((AtLeast("x", 3.0),),)),), (0, 0))
    registers = dnm2hw.emit(model_of(vote, x="u4"), tmp_path, interface="axi-lite").manifest.registers
    source = """#include "model.h"
        int ask(void *base, const double *row) {
            const model_bus bus = model_bus_at((uintptr_t)base);
            int label;
            return model_bus_matches(&bus) && model_bus_predict(&bus, row, &label) ? label : -1;
        }
        """
    memory = np.array([registers.identity.reset, 1, 0, 1, 0], np.uint32)
    assert library(source, tmp_path).ask(memory.ctypes, np.array([99.0]).ctypes) == 1
    assert memory[[registers.control.address // 4, registers.inputs[0].address // 4]].tolist() == [1, 15]
