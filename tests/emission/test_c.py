import ctypes
import os
import re
import subprocess

import numpy as np
import pytest
from c_header import WARNINGS, awkward_rows, every_kind, library, written
from hardware import model_of, needs
from msgspec.structs import replace
from random_models import random_model
from random_signals import signal_model

from dnm2hw.model import (
    AtLeast,
    Ballot,
    CategoryInput,
    Format,
    FrontEnd,
    In,
    NumberInput,
    Priority,
    Rule,
    Vote,
)
from dnm2hw.model.front_end import Level, Peak, Span, Sum, Trace
from dnm2hw.verification.c_header import check_header
from dnm2hw.verification.mismatch import Vectors
from dnm2hw.verification.vectors import synthetic_codes

pytestmark = needs("cc")


def widest_signal_model():
    channel = NumberInput("ch", Format(32, True, 1.0), 0.0)
    change = Trace(Level.whole("ch", channel.format), delay=2, magnitude=True)
    features = Sum(name="sum", span=Span(0, 9), trace=change), Peak(name="peak", span=Span(2, 8, 2), trace=change)
    rules = Rule(0, ((AtLeast("sum", 2.0**33),),)), Rule(1, ((AtLeast("peak", 2.0**31 + 1),),))
    return signal_model([channel], FrontEnd(9, features), Priority(rules, 2))


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("headers")
    heavy = Vote(tuple(Ballot((2**30, -(2**30)), ((AtLeast("x", float(at)),),)) for at in range(1, 6)), (0, 2**30))
    kinds = every_kind(0) | {
        "steady": (model_of(Priority((), 1)), {}),
        "idle": (model_of(Vote((Ballot((0, 0), ((AtLeast("x", 1.0),),)), Ballot((0, 1), ((),))), (0, 0)), x="u4"), {}),
        "heavy": (model_of(heavy, x="u3"), {"scores": True}),
        "deaf": (signal_model([], FrontEnd(7, ()), Priority((), 1)), {}),
        "widest": (widest_signal_model(), {}),
        "long_priority": (random_model(1, dendrites=270, synapses=(5, 7), columns=8), {}),
        "long_vote": (random_model(1, "vote", dendrites=270, synapses=(1, 2)), {}),
    }
    return {name: written(model, folder, name, **options) for name, (model, options) in kinds.items()}


def includes(builds):
    return "".join(f'#include "{name}.h"\n' for name in builds)


@needs("c++")
@pytest.mark.parametrize("compiler", ["cc -xc -std=c99", "c++ -xc++ -std=c++11"])
def test_all_kinds_share_one_program_without_a_warning(builds, compiler):
    command = [*compiler.split(), *WARNINGS, "-fsyntax-only", "-I.", "-"]
    subprocess.run(command, input=(includes(builds) * 2).encode(), cwd=builds["vote"].folder, check=True)


def test_predict_is_pythons_when_optimised_and_needs_no_library(builds):
    builds = {name: build for name, build in builds.items() if build.model.inputs and not name.startswith("long")}
    entries = (f"double call_{name}(const double *row) {{ return {name}_predict(row); }}\n" for name in builds)
    compiled = library(includes(builds) + "".join(entries), builds["vote"].folder, "-O2", "-ffreestanding", "-nostdlib")
    for name, build in builds.items():
        rows, frame = awkward_rows(build.model, 200)
        entry = compiled[f"call_{name}"]
        entry.restype = ctypes.c_double
        answers = [entry(row.ctypes) for row in rows]
        names = build.model.classes
        assert [names[int(code)] if names else code for code in answers] == build.model.predict(frame).tolist(), name


@pytest.mark.parametrize(
    "name", ["extreme", "widest", "heavy", "steady", "deaf", "long_priority", "long_vote", "luts", "imported"]
)
def test_no_behaviour_is_undefined(builds, name, tmp_path, monkeypatch):
    sanitiser = "-fsanitize=undefined,float-cast-overflow -fno-sanitize-recover=all"
    (tmp_path / "cc").write_text(f'#!/bin/sh\nPATH="{os.environ["PATH"]}" exec cc {sanitiser} "$@"\n')
    (tmp_path / "cc").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    build = builds[name]
    vectors = Vectors.of_any_threshold(build, "random", synthetic_codes(build.outside, 300))
    check = check_header(build, vectors)
    assert check.failure is None and check.verification.vectors > 2 * len(vectors)


def test_codes_beyond_a_port_saturate(tmp_path):
    kind = CategoryInput("kind", ("p", "q", "r", "s"))
    written(model_of(Priority((Rule(1, ((In("kind", ("p", "s")),),)),), 0), x="s5", y="u12", kind=kind), tmp_path)
    source = "int both(model_code *row, uint8_t *beat) { model_pack(row, beat); return model_predict_codes(row); }"
    both, beat = library(f'#include "model.h"\n{source}\n', tmp_path).both, np.zeros(4, np.uint8)
    for codes, label, packed in (
        ((-3, 0x123, 3), 1, [0x1D, 0x23, 0x01, 3]),
        ((2**31 - 1, 4096, 32), 0, [0x0F, 0xFF, 0x0F, 7]),
        ((-(2**31), -1, -(2**31)), 0, [0x10, 0, 0, 7]),
    ):
        assert both(np.array(codes, np.int32).ctypes, beat.ctypes) == label and beat.tolist() == packed


def test_the_entries_on_codes_use_no_floating_point(builds):
    calls = {
        "vote": "uint8_t beat[99]; vote_pack(codes, beat); return beat[0] + vote_predict_codes(codes);",
        "regression_luts": "return (int)regression_luts_predict_codes(codes);",
        "signal_luts": "signal_luts_window w; return signal_luts_push_codes(&w, codes, 0) + signal_luts_result(&w);",
    }
    source = includes(calls) + "".join(
        f"int {name}(const {name}_code *codes) {{ {call} }}\n" for name, call in calls.items()
    )
    command = ["cc", "-xc", "-mgeneral-regs-only", "-S", "-o", "-", "-I.", "-"]
    folder = builds["vote"].folder
    assembly = subprocess.run(command, input=source, cwd=folder, text=True, capture_output=True, check=True).stdout
    assert "vote_predict_codes" in assembly and not re.search(r"__\w+[sd]f", assembly)


def test_users_text_stays_text(tmp_path):
    texts = "ends in \\", "trigraph ??/", '*/ "x" /*', "a\n#error\r", "größe\u202e1", "%s {{ x }}", "int", "EOF", "\\ "
    kind = CategoryInput("NULL ??/", texts)
    rules = [Rule(at, ((AtLeast(text, 3.0), In(kind.column, (text,))),)) for at, text in enumerate(texts)]
    model = model_of(Priority(tuple(rules), 0), texts, kind=kind, **dict.fromkeys(texts, "u4"))
    written(replace(model, label="label ??/"), tmp_path)
    assert (tmp_path / "model.h").read_text().isascii()
    source = """#include <stdio.h>
        #include "model.h"
        const char *named(const double *row) { return model_class_name(model_predict(row)); }
        """
    named = library(source, tmp_path).named
    named.restype = ctypes.c_char_p
    rows = (np.array([code, *[9] * len(texts)], float) for code in range(len(texts)))
    assert tuple(named(row.ctypes).decode() for row in rows) == texts


def test_it_names_nothing_that_the_circuit_does_not_use(tmp_path):
    clerk = CategoryInput("clerk", ("Ada", "secret-name"), private=True)
    model = model_of(Priority((Rule(1, ((In("clerk", ("Ada",)),),)),), 0), clerk=clerk)
    written(replace(model, features=("clerk", "secret-column")), tmp_path)
    header = (tmp_path / "model.h").read_text()
    assert "Ada" in header and "secret" not in header
