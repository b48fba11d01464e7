"""Training, joined to the hardware flow that counts its LUTs."""

from dnm2hw.data import Table
from dnm2hw.model import Model
from dnm2hw.settings import Settings
from dnm2hw.train import pipeline
from dnm2hw.train.pipeline import Trained


def train(table: Table, settings: Settings) -> Trained:
    return pipeline.train(table, settings, _count_luts)


def _count_luts(model: Model) -> int:
    from dnm2hw.synthesis.synth import count_luts  # only a budget needs Amaranth and Yosys

    return count_luts(model)
