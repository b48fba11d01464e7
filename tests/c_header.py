"""What the tests of the C header share."""

import ctypes
import subprocess

import numpy as np
import pandas as pd
from hardware import model_of
from msgspec.structs import replace
from random_models import HEADS_AND_BODIES, random_head_model, random_lut_model, random_model
from random_signals import random_signal_head_model, random_signal_model
from sklearn.tree import DecisionTreeClassifier

import dnm2hw
from dnm2hw.emission.backends.c.header import header_of
from dnm2hw.emission.build import Build
from dnm2hw.emission.design import Design, Options
from dnm2hw.emission.manifest import manifest_of
from dnm2hw.model import AtLeast, Below, CategoryInput, Format, In, NotIn, NumberInput, Priority, Rule, published
from dnm2hw.verification.readings import awkward_readings
from dnm2hw.verification.vectors import random_codes
from dnm2hw.verification.windows import random_windows

WARNINGS = "-Wall", "-Wextra", "-pedantic", "-Wconversion", "-Wshadow", "-Werror"


def with_fills(model, seed):
    """A gap then counts as a value anywhere in its port's range."""
    rng = np.random.default_rng(seed)

    def filled(port):
        return replace(port, fill=float(rng.uniform(port.format.least, port.format.most) * port.format.step))

    return replace(
        model, inputs=tuple(filled(port) if isinstance(port, NumberInput) else port for port in model.inputs)
    )


def extreme_model(seed):
    """The widest ports, the coarsest and the finest steps, and more categories than a word has bits."""
    rng = np.random.default_rng(seed)
    shapes = (53, True, -30), (53, False, 0), (32, False, 3), (32, True, -1), (1, True, 900), (9, True, -1060)
    numbers = [
        NumberInput(f"x{at}", Format(bits, signed, 2.0**power), 0.0) for at, (bits, signed, power) in enumerate(shapes)
    ]
    kind = CategoryInput("kind", tuple(f"k{code}" for code in range(70)))

    def test(port):
        code = rng.choice([port.format.most, port.format.least + 1, int(not port.format.signed)])
        return (AtLeast, Below)[rng.integers(2)](port.column, float(code) * port.format.step)

    def listed():
        return (In, NotIn)[rng.integers(2)](
            "kind", tuple(sorted(rng.choice(kind.categories, 30, replace=False).tolist()))
        )

    rules = tuple(Rule(at % 3, ((test(port), test(numbers[at - 1]), listed()),)) for at, port in enumerate(numbers))
    return model_of(Priority(rules, 1), ("a", "b", "c"), **{port.column: port for port in (*numbers, kind)})


def imported_model(seed):
    """Its ports round to float32, and have a code for missing."""
    rng = np.random.default_rng(seed)
    X = np.where(rng.random((200, 3)) < 0.2, np.nan, rng.normal(size=(200, 3)))
    return dnm2hw.import_model(
        DecisionTreeClassifier(max_leaf_nodes=10, random_state=0).fit(X, rng.integers(3, size=200)), X
    )


def every_kind(seed):
    """By name, a random model, and options that suit it."""
    kinds = {
        "ordered": (random_model(seed, dendrites=70, synapses=(4, 6)), {}),
        "vote": (random_model(seed, "vote", dendrites=70), {"scores": True, "saturate": "s16"}),
        "label_luts": (random_lut_model(seed, lut_inputs=6, narrowed=True), {"target": "xilinx"}),
        "luts": (random_lut_model(seed, ballots=9, narrowed=True), {"scores": True}),
        "signal_priority": (random_signal_model(seed, window=7, features=3), {}),
        "signal_luts": (random_signal_model(seed + 1, "luts"), {"scores": True}),
        "signal_detector": (random_signal_head_model(seed + 2, "detector"), {"threshold_port": True}),
        "signal_regression": (random_signal_head_model(seed + 3, "regression"), {}),
        "extreme": (extreme_model(seed), {}),
    }
    for at, (head, body) in enumerate(HEADS_AND_BODIES):
        options = {"threshold_port": head != "regression" and body in ("vote", "luts")}
        kinds[f"{head}_{body.replace(' ', '_')}"] = random_head_model(seed + at, head, body), options
    kinds = {name: (with_fills(model, seed), options) for name, (model, options) in kinds.items()}
    return kinds | {"imported": (imported_model(seed), {})}


def awkward_rows(model, count, seed=0):
    """As C takes them, and as `predict` does. For signals they are windows."""
    rng = np.random.default_rng(seed)
    if model.window:
        codes = random_windows(model, count, rng)[:-1].reshape(len(model.inputs), -1)
    else:
        codes = random_codes(model, count, rng)
    rows = np.array([awkward_readings(port, row, rng) for port, row in zip(model.inputs, codes, strict=True)])
    frame = pd.DataFrame({port.column: _cells(port, row) for port, row in zip(model.inputs, rows, strict=True)})
    return np.ascontiguousarray(rows.reshape(len(rows), count, -1).swapaxes(0, 1)), frame


def _cells(port, readings):
    if isinstance(port, NumberInput):
        return readings
    return [dict(enumerate(port.categories)).get(reading, "unseen") for reading in readings]


def written(model, folder, name="model", **options):
    """Only the header, on a bus so that it has all its parts."""
    design = Design(published(model), Options(name=name, interface="wishbone", **options), stages=1)
    (folder / f"{name}.h").write_text(header_of(design))
    return Build(folder, manifest_of(design), design.model, b"")


def library(source, folder, *flags):
    """`source` may include the headers in `folder`."""
    path = folder / "library.so"
    command = ["cc", "-std=c99", *WARNINGS, *flags, "-shared", "-fPIC", "-I.", "-xc", "-", "-o", path]
    subprocess.run(command, input=source.encode(), cwd=folder, check=True)
    return ctypes.CDLL(str(path))
