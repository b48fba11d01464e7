"""Python, C, Verilog and VHDL agree on random models of every kind, also on readings that no port can carry.

`verify` holds the three files to what `predict` makes of the readings. DNM2HW_SEEDS=N tries more models.
"""

import os

import numpy as np
import pytest
from c_header import awkward_rows, every_kind
from hardware import needs

import dnm2hw

# Each body, each head and the front end, in the fewest models.
KINDS = "alarm_vote", "label_luts", "detector_priority", "regression_luts", "signal_priority", "imported"


@needs("cc")
@needs("ghdl")
@pytest.mark.parametrize("seed", range(1, 1 + int(os.environ.get("DNM2HW_SEEDS", 1))))
@pytest.mark.parametrize("kind", KINDS)
def test_they_agree(kind, seed, tmp_path):
    model, options = every_kind(seed)[kind]
    readings, frame = awkward_rows(model, 100, seed)
    assert np.isnan(readings).any() and np.isinf(readings).any()
    dnm2hw.emit(model, tmp_path, language="vhdl", **options, **{"pipeline": 1} if model.window else {})
    result = dnm2hw.verify(tmp_path, frame, engine="yosys", proof_seconds=0)
    assert result.sources["data"] == 100 and result.beyond_ports > 0
    assert result.vhdl.simulated > 0 and result.c.vectors > 2 * result.vectors
