"""LUTs that keep their mapping through synthesis, as instances of one small Verilog module."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from amaranth.build import Platform
from amaranth.hdl import Cat, Const, Elaboratable, Instance, Module, Signal, Value


@dataclass(frozen=True)
class LutModule:
    """The module for the design `top`. Elaborating with this as the platform gives instances of it."""

    top: str

    @property
    def name(self) -> str:
        """After the design's, so that the files of two models can be used together."""
        return f"{self.top}_lut"

    @property
    def verilog(self) -> str:
        """Its parameters and ports are named as those of a LUT in Yosys."""
        return (files("dnm2hw.hdl_templates") / "lut.v").read_text().replace("model_lut", self.name).rstrip()


class LutCell(Elaboratable):
    """Drives `output` with the bit of `table` that the `inputs` spell, the first being lowest."""

    def __init__(self, inputs: Sequence[Value], table: int, output: Signal) -> None:
        self._inputs = Cat(inputs)
        self._table = Const(table, 1 << len(inputs))
        self._output = output

    def elaborate(self, platform: Platform | LutModule | None) -> Module | Instance:
        """Without a platform, as in Amaranth's simulator, it is plain logic."""
        if isinstance(platform, Platform):
            module = LutModule("dnm2hw")
            platform.add_file(f"{module.name}.v", module.verilog)
        elif isinstance(platform, LutModule):
            module = platform
        else:
            m = Module()
            m.d.comb += self._output.eq(self._table.bit_select(self._inputs, 1))
            return m
        return Instance(module.name, p_WIDTH=len(self._inputs), p_LUT=self._table, i_A=self._inputs, o_Y=self._output)
