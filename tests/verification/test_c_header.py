import json
import os
import shutil

import pandas as pd
import pytest
from c_header import written
from hardware import fails, model_of, needs, succeeds
from random_signals import random_signal_model

import dnm2hw
from dnm2hw.emission.build import read_build
from dnm2hw.model import AtLeast, Below, Format, NumberInput, Priority, Rule
from dnm2hw.verification.c_header import check_header
from dnm2hw.verification.mismatch import Vectors
from dnm2hw.verification.vectors import synthetic_codes

pytestmark = needs("cc")
QUICKLY = "--engine", "yosys", "--proof-seconds", 0
MODEL = model_of(
    Priority((Rule(1, ((AtLeast("speed", 40.0), Below("tilt", 0.0)),)),), 0),
    speed=NumberInput("speed", Format(8, False, 1.0), 77.0),
    tilt=NumberInput("tilt", Format(6, True, 4.0), 0.0),
)


@pytest.fixture(scope="module")
def emitted(tmp_path_factory):
    return dnm2hw.emit(MODEL, tmp_path_factory.mktemp("emitted")).folder


@pytest.fixture
def folder(emitted, tmp_path):
    return shutil.copytree(emitted, tmp_path / "build")


def edit(folder, old, new):
    header = (folder / "model.h").read_text()
    assert old in header
    (folder / "model.h").write_text(header.replace(old, new))


def checked(folder):
    build = read_build(folder)
    return check_header(build, Vectors.of_codes(build, "random", synthetic_codes(build.outside, 200)))


def test_verify_runs_the_header_on_disk_and_its_result_holds_only_for_that(folder):
    assert "compiled, and run on" in succeeds("verify", folder, *QUICKLY)
    assert read_build(folder).verification.passed
    edit(folder, "[MODEL_IN_SPEED] >= 40", "[MODEL_IN_SPEED] > 40")
    assert read_build(folder).verification is None
    printed = fails("verify", folder, *QUICKLY)
    assert "the model gives b and model_predict_codes in model.h gives a" in printed and "40" in printed
    assert not read_build(folder).verification.passed


@pytest.mark.parametrize(
    ("old", "new", "function", "reading"),
    [
        ("{40.0}", "{39.5}", "model_predict in", "39.99999999999999"),
        ("255, 77)", "255, 0)", "model_encode", "nan"),
        ("(double)toward_zero * step > value", "(double)toward_zero > value / step", "model_encode", "-5e-324"),
        ("value >= high ? most", "value >= high ? least", "model_encode", ""),
        ("model_field(beat, 1, 0)", "model_field(beat, 1, 1)", "model_unpack", ""),
    ],
)
def test_a_planted_fault_is_caught(folder, old, new, function, reading):
    edit(folder, old, new)
    check = checked(folder)
    assert "model.h differs from the model" in check.failure
    assert check.mismatch.subject.startswith(function) and reading in ("", *check.mismatch.row.values())


@pytest.mark.parametrize(
    ("signal", "old", "new", "said"),
    [
        (False, '"a",', '"b",', "model_class_name(0) is not as"),
        (False, "UINT32_C(0x", "~UINT32_C(0x", "MODEL_IDENTITY is not as"),
        (False, "MODEL_REG_IN_TILT 0x14u", "MODEL_REG_IN_TILT 0x18u", "MODEL_REG_IN_TILT is not as"),
        (False, "(uint32_t)(bits >> low)", "(uint32_t)(bits >> 1)", "model_bus_inputs"),
        (False, "(bus, MODEL_REG_LABEL,", "(bus, MODEL_REG_STATUS,", "model_bus_predict"),
        (True, "= last || ", "= ", "model_push"),
        (True, "    if (last) {", "    if (0) {", "model_bus_push"),
        (True, "MODEL_REG_STATUS, MODEL_STATUS_VALID", "MODEL_REG_STATUS, 0", "model_bus_result"),
    ],
)
def test_a_fault_in_a_constant_a_window_or_the_driver_is_caught(signal, old, new, said, tmp_path):
    build = written(random_signal_model(0) if signal else MODEL, tmp_path)
    edit(tmp_path, old, new)
    check = check_header(build, Vectors.of_codes(build, "random", synthetic_codes(build.outside, 50)))
    assert said in (check.mismatch.subject if check.mismatch else check.failure)


@pytest.mark.parametrize(
    ("new", "failure"),
    [("return label", "compiling model.h failed: model.h:"), ("extern void exit(int); exit(0);", "did not finish")],
)
def test_a_header_that_cannot_answer_fails(folder, new, failure):
    edit(folder, "return label;", new)
    assert failure in checked(folder).failure


def test_a_missing_header_fails(folder):
    (folder / "model.h").unlink()
    assert "model.h is missing" in checked(folder).failure


def test_without_a_working_compiler_it_says_so(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "not run, since no C compiler" in succeeds("verify", folder, *QUICKLY)
    (tmp_path / "cc").symlink_to(shutil.which("false", path=os.defpath))
    check = checked(folder)
    assert check.failure is None and "makes no program" in check.verification.not_run


def test_a_folder_from_before_there_was_a_header_still_passes(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    del manifest["c_header"]
    (folder / "manifest.json").write_text(json.dumps(manifest))
    (folder / "model.h").write_text("#error the user's own")
    assert "this folder has none" in dnm2hw.verify(folder, engine="yosys").c.not_run


def test_a_users_row_that_fails_is_shown_and_not_kept(folder):
    edit(
        folder, "const double row[])\n{\n", "const double row[])\n{\n    if (row[0] == 173 && row[1] == 52) return 1;\n"
    )
    with pytest.raises(dnm2hw.VerificationFailed, match="173"):
        dnm2hw.verify(folder, pd.DataFrame({"speed": [173], "tilt": [52]}), engine="yosys", proof_seconds=0)
    assert json.loads((folder / "verification.json").read_text())["mismatch"] is None
