from random_models import random_model

from dnm2hw.fabrics import FABRICS
from dnm2hw.netlist import lower
from dnm2hw.netlist.pipeline import lut_depth

NETLIST = lower(random_model(0, "vote", dendrites=30))


def test_each_named_wire_and_output_has_its_section():
    sections = {"dendrite": "dendrites", "branch": "dendrites", "tally": "soma", "label": "soma"}
    names = [*NETLIST.gates.names, "label"]
    assert NETLIST.sections == {name: sections.get(name.split("_")[0], "comparators") for name in names}


def test_larger_luts_make_fewer_levels():
    assert lut_depth(NETLIST, FABRICS["xilinx"]) < lut_depth(NETLIST, FABRICS["ice40"])
