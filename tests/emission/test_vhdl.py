"""The VHDL means what the Amaranth design does, under names that VHDL takes, and its header can be copied."""

import itertools
import json
import operator
import re
import subprocess

import pytest
from amaranth.hdl import Cat, ClockDomain, Module, Mux, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.sim import Simulator
from hardware import fails, model_of, needs, succeeds
from hypothesis import given
from hypothesis import strategies as st
from random_models import random_lut_model

import dnm2hw
from dnm2hw import tools
from dnm2hw.emission.backends.vhdl.entity import entity_of
from dnm2hw.emission.templates import render
from dnm2hw.emission.vhdl_names import Namespace, is_vhdl_name
from dnm2hw.model import AtLeast, Below, CategoryInput, Priority, Rule
from dnm2hw.model import In as OneOf

BINARY = ["add", "sub", "mul", "and_", "or_", "xor", "eq", "ne", "lt", "le", "gt", "ge"]


def ghdl(folder, *arguments):
    done = subprocess.run(["ghdl", *arguments], cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


class Operators(wiring.Component):
    """Each operator of Amaranth's on operands of unlike widths and signs, and each kind of register."""

    def __init__(self):
        self.x = Signal(7)
        a, b, bit = self.x[:3], self.x[3:6], self.x[6]
        pairs = [(a, b[:2]), (a.as_signed(), b), (a.as_signed(), b[:2].as_signed()), (bit, a[0]), (a, 5)]
        self.values = [getattr(operator, name)(*pair) for name in BINARY for pair in pairs]
        for word in a, a.as_signed(), bit:
            self.values += [~word, -word, word.any(), word.all(), word.xor(), word == 0, word << b[:2], word >> b[:2]]
            self.values += [Mux(bit, word, b), word.bit_select(b, 1), word.word_select(b[:2], 2)]
        self.registers = [Signal(3, init=5, reset_less=reset_less) for reset_less in (True, True, True, False, False)]
        super().__init__({"clk": In(1), "given": In(7), "result": Out(len(Cat(*self.values, *self.registers)))})

    def elaborate(self, platform):
        m = Module()
        m.domains.sync = domain = ClockDomain(local=True)
        m.d.comb += [self.x.eq(self.given), self.result.eq(Cat(*self.values, *self.registers))]
        m.d.comb += [domain.clk.eq(self.clk), domain.rst.eq(self.x[:2] == 1)]
        plain, enabled, cleared, reset, both = self.registers
        m.d.sync += [plain.eq(plain + self.x), reset.eq(reset ^ self.x[2:])]
        with m.If(self.x[3]):
            m.d.sync += [enabled.eq(plain), cleared.eq(Mux(self.x[4], 2, reset)), both.eq(both - 1)]
        return m


@needs("ghdl")
def test_every_cell_does_what_amaranths_simulator_does(tmp_path):
    component, inputs, expected = Operators(), [at * 37 % 128 for at in range(128)], []

    async def bench(ctx):
        for given_ in inputs:
            ctx.set(component.given, given_)
            expected.append(ctx.get(component.result))
            ctx.set(component.clk, 1)
            ctx.set(component.clk, 0)

    simulator = Simulator(component)
    simulator.add_testbench(bench)
    simulator.run()

    ports = ["clk => clock", "given => driven", "result => watched"]
    piped = render("bench.vhd", top="cells", driven=7, watched=len(component.result), connections=ports, mark="=")
    (tmp_path / "cells.vhd").write_text(entity_of("cells", {"cells": Operators()}) + piped)
    for standard in "--std=93", "--std=08":
        ghdl(tmp_path, "-a", standard, "cells.vhd")
        ghdl(tmp_path, "-e", standard, "cells_bench")
        with tools.conversation(["ghdl", "-r", standard, "cells_bench", "--unbuffered"], tmp_path, "it", "=") as ask:
            assert [int(ask(f"{given_:07b}"), 2) for given_ in inputs] == expected


def test_an_unknown_cell_is_refused_by_name():
    class Divider(wiring.Component):
        a: In(4)
        b: In(signed(4))
        y: Out(4)

        def elaborate(self, platform):
            m = Module()
            m.d.comb += self.y.eq(self.a // self.b)
            return m

    with pytest.raises(NotImplementedError, match=r"cell \$div"):
        entity_of("divider", {"divider": Divider()})


@given(st.lists(st.text("aAnot_$1[", max_size=5) | st.sampled_from(["Signal", "std_logic", "x"]), max_size=30))
def test_names_are_legal_and_differ_in_more_than_case(wishes):
    names = list(map(Namespace(["X"]).add, wishes))
    assert all(map(is_vhdl_name, names))
    assert len({"x", *map(str.lower, names)}) == len(names) + 1


@needs("ghdl")
def test_awkward_names_and_hostile_text_give_a_file_that_is_proved(tmp_path):
    columns = ["range", "range in", "Signal", "std_logic", "resize", "READ 1", "n12 o", "psl", "dendrite 1", "wire 0"]
    columns += ["x\nend entity;\r\x0b\x85", "größe 温度 */ \\", "pragma translate_off", "label out"]
    rules = tuple(Rule(at % 2, ((AtLeast(column, 3), Below(columns[at - 1], 2)),)) for at, column in enumerate(columns))
    model = model_of(Priority(rules, 0), ("a\nb", "é\x0c"), **dict.fromkeys(columns, "u2"))
    dnm2hw.emit(model, tmp_path, language="vhdl", name="Sorter")

    vhdl = json.loads((tmp_path / "manifest.json").read_text())["vhdl"]
    renamed = {port: name for port, name in vhdl["ports"].items() if port != name}
    assert vhdl["file"] == "Sorter.vhd"
    assert renamed == {
        "range": "range_in_v2",
        "label": "label_out",
        **{port: f"{port}_in" for port in ("signal", "std_logic", "resize", "read_1", "n12_o", "psl", "label_out")},
    }
    assert re.fullmatch(rb"[ -~\n]*", (tmp_path / "Sorter.vhd").read_bytes())
    for standard in "--std=93", "--std=08":
        assert ghdl(tmp_path, "-a", standard, "Sorter.vhd") == ""
    assert dnm2hw.verify(tmp_path, engine="yosys").vhdl.proof == "proved"


@pytest.mark.parametrize("name", ["Entity", "two__bars", "last_", "IEEE", "work", "Std_Logic", "X", "label_out"])
def test_a_name_that_vhdl_cannot_take_is_refused(name, tmp_path):
    dnm2hw.save(model_of(Priority((Rule(1, ((AtLeast("x", 3),),)),), 0), x="u2"), tmp_path / "m.json")
    said = fails("emit", tmp_path / "m.json", "--language", "vhdl", "--name", name, "-o", tmp_path / "build")
    assert "VHDL" in said and "--name" in said
    assert not (tmp_path / "build").exists()


def test_it_has_the_comments_and_wires_of_the_verilog_and_goes_with_the_option(tmp_path):
    dnm2hw.save(random_lut_model(3, ballots=6), tmp_path / "m.json")
    folder = tmp_path / "build"
    assert "label is label_out" in succeeds("emit", tmp_path / "m.json", "--language", "vhdl", "-o", folder)
    verilog, vhdl = ((folder / name).read_text() for name in ("model.v", "model.vhd"))
    for line in re.findall(r"^(?:  // |// - x|//   reads)(.*)", verilog, re.M):
        assert line in vhdl
    named = r"\b(?:READ|LUT|tally)_\d+\b"
    assert set(re.findall(named, verilog)) == set(re.findall(named, vhdl))
    kept = re.search(r"attribute keep of (.*?):", vhdl, re.S)[1].split(",")
    assert len(kept) == verilog.count("model_lut #(.") > 0
    assert 'vhdlSource-93\n    files: ["model.vhd"]' in (folder / "model.core").read_text()

    succeeds("emit", tmp_path / "m.json", "-o", folder)
    assert (folder / "model.v").read_text() == verilog
    assert not (folder / "model.vhd").exists()
    assert "vhdl" not in (folder / "manifest.json").read_text() + (folder / "model.core").read_text()


@needs("ghdl")
@pytest.mark.parametrize("interface", ["comb", "axis"])
def test_the_lines_to_copy_clamp_their_signals(interface, tmp_path):
    tests = Below("tiny", -3), AtLeast("vast", 2**39), AtLeast("flag", 1), OneOf("kind", ("p",))
    kind = CategoryInput("kind", ("p", "q"))
    model = model_of(Priority((Rule(1, (tests,)),), 0), tiny="s4", vast="u40", flag="u1", kind=kind)
    dnm2hw.emit(model, tmp_path, language="vhdl", interface=interface)
    vhdl = (tmp_path / "model.vhd").read_text()
    block = re.sub(r"(?m)^--", "", re.search(r"--     B_model.*?end block;", vhdl, re.S)[0])
    ports = re.findall(r"^    (\w+) +: \w+ +([^;\n]*)", vhdl, re.M)
    signals = "".join(f"signal {port} : {type_};" for port, type_ in ports if port not in model.features)
    answer = "label_out" if interface == "comb" else "m_axis_tdata(0)"
    clock = "aclk <= '0'; wait for 1 ns; aclk <= '1';" * 8 if interface == "axis" else ""
    running = "aresetn <= '1'; s_axis_tvalid <= '1'; m_axis_tready <= '1';" if clock else ""

    steps = []
    for row in itertools.product([-100, -4, -3, 12], [-1, 2**39 - 1, 2**39, 2**41], [-1, 0, 2], [-4, 0, 1, 4]):
        holds = row[0] < -3 and row[1] >= 2**39 and row[2] >= 1 and row[3] == 0
        steps += [f'{name} <= x"{value % 2**48:012x}";' for name, value in zip(model.features, row, strict=True)]
        steps.append(f"pass; assert {answer} = '{holds:d}' severity failure;")
    (tmp_path / "user.vhd").write_text(f"""
        library ieee; use ieee.std_logic_1164.all; use ieee.numeric_std.all;
        entity user is end; architecture copied of user is
          signal tiny, vast, flag, kind : signed(47 downto 0) := (others => '0'); {signals}
        begin {block} {running}
          process procedure pass is begin {clock.replace("'1';", "'1'; wait for 1 ns;")} wait for 1 ns; end;
          begin {" ".join(steps)} report "all rows"; wait; end process;
        end;""")
    ghdl(tmp_path, "-a", "--std=93", "model.vhd", "user.vhd")
    assert "all rows" in ghdl(tmp_path, "--elab-run", "--std=93", "user")
