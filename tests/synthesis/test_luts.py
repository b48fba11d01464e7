"""LUT networks in Yosys."""

import pytest
from amaranth.back import rtlil
from amaranth.vendor import SiliconBluePlatform
from msgspec.structs import replace
from random_models import random_lut_model, random_model, random_values

import dnm2hw
from dnm2hw.fabrics import FABRICS
from dnm2hw.model import Training
from dnm2hw.model.validate import validate
from dnm2hw.synthesis.cells import synthesise
from dnm2hw.synthesis.toolchain import Yosys


@pytest.mark.parametrize("target", FABRICS)
def test_measuring_and_synth_count_what_the_whole_flow_leaves(tmp_path, target):
    fabric = FABRICS[target]
    model = random_lut_model(3, luts=10, lut_inputs=fabric.lut_inputs, ballots=5 * (target in ("ice40", "xilinx")))
    build = dnm2hw.emit(replace(model, training=Training("refine", {"target": target})), tmp_path / "build")
    result = dnm2hw.synth(tmp_path / "build", place=False)
    # With its module edited, each LUT is synthesised as it is in a user's flow.
    whole = synthesise(build.verilog.replace(b"LUT[A];", b"LUT[A] ;"), "model", fabric, tmp_path)
    assert result.target == target and result.luts > 5
    assert Yosys(target).measure(model)[:2] == (result.luts, result.logic_depth)
    assert (whole.count(fabric.luts), whole.depth()) == (result.luts, result.logic_depth)


def test_luts_that_are_too_wide_for_the_target_bring_a_warning_and_are_not_kept(tmp_path, caplog):
    model = random_lut_model(0, luts=6, lut_inputs=6)
    assert b"keep_hierarchy" not in dnm2hw.emit(model, tmp_path, target="ice40").verilog
    assert "6 inputs" in caplog.text
    assert dnm2hw.synth(tmp_path, place=False).luts == Yosys("ice40").measure(model).luts > 6
    dnm2hw.verify(tmp_path, engine="yosys", require_proof=True)


def test_two_networks_live_in_one_design(tmp_path):
    first, second = (dnm2hw.emit(random_lut_model(0), tmp_path / name, name=name).verilog for name in "ab")
    assert synthesise(first + second, "b", FABRICS["generic"], tmp_path).count(r"\$lut")


def test_an_amaranth_platform_gets_the_module_that_keeps_the_luts():
    class Bare(SiliconBluePlatform):
        device, package = "iCE40HX1K", "TQ144"
        resources = ()
        connectors = ()

    platform = Bare()
    text = rtlil.convert(dnm2hw.Core(random_lut_model(0)), platform=platform)
    assert "cell \\dnm2hw_lut" in text and "keep_hierarchy" in platform.extra_files["dnm2hw_lut.v"]


@pytest.mark.parametrize("target", ["ice40", "xilinx"])
def test_mapped_rules_give_the_same_answers(target):
    models = [
        random_model(seed, soma, dendrites=seed * 6, classes=5) for seed in range(4) for soma in ("priority", "vote")
    ]
    for model, network in zip(models, Yosys(target).map_to_luts(models), strict=True):
        mapped, values = replace(model, soma=network), random_values(model, 2000)
        validate(mapped)
        assert (mapped.decide(values, 2000) == model.decide(values, 2000)).all()
        assert network.lut_inputs == FABRICS[target].lut_inputs and network.tally == model.soma.tally
