"""From a data frame to an Amaranth design that embeds the core: an alarm that latches when a motor looks worn."""

import numpy as np
import pandas as pd
from amaranth.hdl import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.sim import Simulator

import dnm2hw

rng = np.random.default_rng(0)
readings = pd.DataFrame({"current": rng.integers(0, 1024, 2000), "vibration": rng.integers(0, 256, 2000)})
state = np.where((readings.current >= 640) & (readings.vibration >= 96), "worn", "sound")
model = dnm2hw.DendriticClassifier(effort=0.1, random_state=0).fit(readings, state).model_


class Alarm(wiring.Component):
    current: In(12)
    vibration: In(12)
    ringing: Out(1)

    def elaborate(self, platform):
        m = Module()
        m.submodules.core = core = dnm2hw.Core(model)  # its ports have room for readings beyond the training range
        m.d.comb += [core["current"].eq(self.current), core["vibration"].eq(self.vibration)]
        with m.If(core.label == model.classes.index("worn")):
            m.d.sync += self.ringing.eq(1)
        return m


alarm = Alarm()


async def watch(ctx):
    for current, vibration in (200, 30), (900, 20), (3000, 200), (200, 30):
        ctx.set(alarm.current, current)
        ctx.set(alarm.vibration, vibration)
        await ctx.tick()
        print(f"current {current:4}, vibration {vibration:3}: {'ALARM' if ctx.get(alarm.ringing) else 'quiet'}")


simulator = Simulator(alarm)
simulator.add_clock(1e-6)
simulator.add_testbench(watch)
simulator.run()
