"""A system on a chip in Amaranth: a tiny CPU, two sensors, a lamp and the classifier share one Wishbone bus."""

import numpy as np
import pandas as pd
from amaranth.hdl import Array, Const, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.sim import Simulator

import dnm2hw

rng = np.random.default_rng(0)
readings = pd.DataFrame({"current": rng.integers(0, 1024, 2000), "vibration": rng.integers(0, 256, 2000)})
state = np.where((readings.current >= 640) & (readings.vibration >= 96), "worn", "sound")
model = dnm2hw.DendriticClassifier(effort=0.1, random_state=0).fit(readings, state).model_

# The memory map, in bytes. The classifier has the upper half.
CURRENT, VIBRATION, LAMP, CLASSIFIER = 0x000, 0x004, 0x008, 0x100
WISHBONE = dnm2hw.WishboneCore.bus_signature(address_bits=9)
LOAD, STORE, STORE_CONSTANT = range(3)


class Cpu(wiring.Component):
    """It has one register, and runs its program for ever. An instruction is an operation, an address and a constant."""

    bus: Out(WISHBONE)

    def __init__(self, program):
        self.program = program
        super().__init__()

    def elaborate(self, platform):
        m = Module()
        step, accumulator = Signal(range(len(self.program))), Signal(32)
        operation, address, constant = (
            Array(Const(field, 32) for field in fields)[step] for fields in zip(*self.program, strict=True)
        )
        bus = self.bus
        m.d.comb += [bus.cyc.eq(1), bus.stb.eq(1), bus.sel.eq(0b1111), bus.adr.eq(address >> 2)]
        m.d.comb += [bus.we.eq(operation != LOAD), bus.dat_w.eq(accumulator)]
        with m.If(operation == STORE_CONSTANT):
            m.d.comb += bus.dat_w.eq(constant)
        with m.If(bus.ack):
            m.d.sync += step.eq(step + 1)
            with m.If(step == len(self.program) - 1):
                m.d.sync += step.eq(0)
            with m.If(operation == LOAD):
                m.d.sync += accumulator.eq(bus.dat_r)
        return m


def firmware(core):
    """Copy the sensors to the inputs, start, and copy the label to the lamp. The addresses come from the core."""
    control, label = core.registers.control, core.registers.outputs[0]
    return [
        (LOAD, CURRENT, 0),
        (STORE, CLASSIFIER + core["current"].address, 0),
        (LOAD, VIBRATION, 0),
        (STORE, CLASSIFIER + core["vibration"].address, 0),
        (STORE_CONSTANT, CLASSIFIER + control.address, 1 << control.bit("start")),
        (LOAD, CLASSIFIER + label.address, 0),  # the bus waits until the result is there
        (STORE, LAMP, 0),
    ]


class System(wiring.Component):
    current: In(12)  # these fit the core's registers, so the firmware need not clamp them
    vibration: In(12)
    lamp: Out(1)

    def elaborate(self, platform):
        m = Module()
        m.submodules.core = core = dnm2hw.WishboneCore(model, stages=1)
        m.submodules.cpu = cpu = Cpu(firmware(core))
        bus = cpu.bus
        m.d.comb += [getattr(core.bus, name).eq(getattr(bus, name)) for name in ("adr", "dat_w", "sel", "we", "stb")]
        with m.If(bus.adr >= CLASSIFIER >> 2):
            m.d.comb += [core.bus.cyc.eq(bus.cyc), bus.ack.eq(core.bus.ack), bus.dat_r.eq(core.bus.dat_r)]
        with m.Else():
            m.d.comb += [bus.ack.eq(bus.cyc & bus.stb), bus.dat_r.eq(Array([self.current, self.vibration])[bus.adr[0]])]
            with m.If(bus.ack & bus.we & (bus.adr == LAMP >> 2)):
                m.d.sync += self.lamp.eq(bus.dat_w)
        return m


system = System()
trials = pd.DataFrame({"current": [200, 900, 3000, 200], "vibration": [30, 20, 200, 30]})


async def watch(ctx):
    for (current, vibration), predicted in zip(trials.to_numpy().tolist(), model.predict(trials), strict=True):
        ctx.set(system.current, current)
        ctx.set(system.vibration, vibration)
        await ctx.tick().repeat(40)  # the program runs more than twice
        shown = model.classes[ctx.get(system.lamp)]
        print(f"current {current:4}, vibration {vibration:3}: predict says {predicted}, and the lamp {shown}")


simulator = Simulator(system)
simulator.add_clock(1e-6)
simulator.add_testbench(watch)
simulator.run()
