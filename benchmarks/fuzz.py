"""Fuzz what dnm2hw parses for a fixed time: fuzz.py [TARGET...] [--seconds 30] [--seed 0].

Each input is a damaged copy of a good one, and must give a result or a UserError of one printable line. If a library
crashes the process, the input stays in a temporary folder whose name starts with dnm2hw-fuzz.
"""

import argparse
import faulthandler
import io
import json
import logging
import random
import re
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from msgspec.structs import replace
from timing import models
from timing.forms import FORMS, edge_impulse
from timing.tables import Size, classes, windows
from xgboost import XGBRegressor

from dnm2hw import UserError, emit, explain, import_model, inspect, predict
from dnm2hw.data import read_rows, read_table
from dnm2hw.emission.backends import c
from dnm2hw.emission.board import parse_board
from dnm2hw.emission.design import Design
from dnm2hw.emission.manifest import parse_manifest
from dnm2hw.gateware.uart import protocol
from dnm2hw.model import (
    Alarm,
    AtLeast,
    Ballot,
    Below,
    CategoryInput,
    CurvePoint,
    Format,
    In,
    Model,
    NumberInput,
    Priority,
    Rule,
    Vote,
    annotate,
    dumps,
    load,
)
from dnm2hw.netlist.lower import lower

TOKEN = re.compile(rb'"[^"\n]*"|-?[\w.]+|\[[^][]*\]|\{[^{}]*\}')
ODD = b'0 1 -1 2 53 64 0.5 -0.0 1e308 5e-324 1e999 nan inf 99999999999999999999 null true [] [[]] {} "" "\\u001b\\n"'
FRAME = pd.DataFrame({"x": np.arange(12) / 4 - 1, "k": pd.Categorical([*"pqr"] * 4), "y": [*"ab"] * 6})
REPLY = protocol.Reply(0xC0, protocol.ANSWERED, b"\xdb\xdc\x00\xff", b"\x01")
SMALL = Size(rows=24, columns=3, rules=3, luts=8, window=8, channels=1, trees=2)

Target = tuple[list[bytes], Callable[[bytes], object]]


def good_model() -> Model:
    dendrites = ((AtLeast("x", 0.5), In("k", ("p",))), (Below("x", -0.25),))
    inputs = (NumberInput("x", Format(5, True, 0.25), 0.0), CategoryInput("k", ("p", "q", "r")))
    priority, vote = (
        annotate(
            Model(label="y", classes=("a", "b"), features=("x", "k"), inputs=inputs, soma=soma),
            FRAME,
            np.arange(12) % 2,
        )
        for soma in (Priority((Rule(1, dendrites),), 0), Vote((Ballot((0, 2), dendrites),), (1, 0)))
    )
    return replace(priority, curve=(CurvePoint(4, False, 0.5, vote),))


def model_target(file: Path) -> Target:
    def use(content: bytes) -> None:
        """Whatever loads must also predict, print and lower."""
        file.write_bytes(content)
        loaded = load(file)
        for model in (loaded, *(point.model for point in loaded.curve)):
            str(model)
            lower(model)
            model.predict_proba(FRAME)

    return [dumps(good_model())], use


def kinds_target(file: Path) -> Target:
    """A LUT network, a regression, a detector, an alarm, a model of signals and imported trees."""
    kinds = [kind(SMALL) for kind in (models.network, models.regression, models.detector, models.signal)]
    alarm = Alarm(0, 0.05, models.detector(SMALL).task.settings, 100, 10, sides=("0", 1))
    kinds += [replace(models.vote(SMALL), task=alarm), models.imported(SMALL)]
    rows, samples = classes(SMALL), windows(SMALL)[0]

    def use(content: bytes) -> None:
        """Whatever loads must also print, lower, become C and predict."""
        file.write_bytes(content)
        model = load(file)
        explain(model)
        c.files(Design(model))
        model.predict(samples if model.window else rows)
        model.predict_proba(samples if model.window else rows)

    # Without its evidence, more changes to a circuit get past the checks.
    return [dumps(model) for kind in kinds for model in (kind, replace(kind, evidence=None))], use


def trees_target(file: Path) -> Target:
    frame = classes(SMALL._replace(rows=60))
    frame = frame.assign(x1=frame.x1.where(frame.index % 7 > 0), x2=pd.Categorical(np.where(frame.x2 > 0, "p", "q")))
    X, y = frame.drop(columns="label"), frame.label
    xgboost = [
        models.boosted(SMALL).get_booster(),
        XGBRegressor(n_estimators=2, max_depth=2, n_jobs=1, enable_categorical=True).fit(X, y).get_booster(),
    ]
    lightgbm = LGBMClassifier(n_estimators=2, num_leaves=4, min_child_samples=3, n_jobs=1, verbose=-1)
    lightgbm_trees = lightgbm.fit(X, y + (X.x0 > 1)).booster_.model_to_string()

    def use(content: bytes) -> None:
        file.write_bytes(content)
        with suppress(UserError):
            lower(import_model(file, X))
            return
        lower(import_model(file, classes(SMALL)))

    seeds = [bytes(booster.save_raw(form)) for booster in xgboost for form in ("json", "ubj")]
    return [*seeds, *[re.sub(r"(?m)^\[(?!categorical_feature).*\n", "", lightgbm_trees).encode()] * 2], use


def manifest_target(file: Path) -> Target:
    builds = [
        (good_model(), {}),
        (good_model(), {"board": "icebreaker"}),
        (models.detector(SMALL), {"interface": "axi-lite", "threshold_port": True}),
        (models.regression(SMALL), {"language": "vhdl"}),
        (models.signal(SMALL), {}),
    ]
    folder = file.with_name("build")
    seeds = [(emit(model, folder, **options).folder / "manifest.json").read_bytes() for model, options in builds]
    return seeds, parse_manifest


def board_target(file: Path) -> Target:
    boards = sorted(files("dnm2hw.boards").iterdir(), key=lambda entry: entry.name)
    return [entry.read_bytes() for entry in boards if entry.name.endswith(".toml")], parse_board


def frame_target(file: Path) -> Target:
    def use(content: bytes) -> None:
        """No noise may cost the good frame after it, and it must not matter how the bytes are cut up."""
        stream, parser = content + protocol.reply(REPLY), protocol.ReplyParser()
        replies = [reply for at in range(0, len(stream), 3) for reply in parser.feed(stream[at : at + 3])]
        assert replies[-1] == REPLY and replies == protocol.ReplyParser().feed(stream)

    return [protocol.reply(REPLY) * 3], use


def table_target(file: Path) -> Target:
    text, workbook = FRAME.to_csv(index=False).encode(), io.BytesIO()
    FRAME.to_excel(workbook, index=False)
    arff = b"@relation r\n@attribute x real\n@attribute k {p,q,r}\n@attribute y {a,b}\n@data" + text[5:]
    european = FRAME.to_csv(sep=";", decimal=",", header=False, index=False).encode()
    model = good_model()

    def use(content: bytes) -> None:
        file.write_bytes(content)
        with suppress(UserError):
            model.classify(read_rows(file, model.schema).frame)
        read_table(file)

    typed = [FORMS[name](FRAME) for name in ("Parquet", "Feather", "JSON Lines")]
    return [text, european, arff, workbook.getvalue(), *typed], use


def forms_target(file: Path) -> Target:
    """Every form of a table of numbers, packed ones too."""
    frame, model = classes(SMALL).round(1), models.vote(SMALL)

    def use(content: bytes) -> None:
        file.write_bytes(content)
        with suppress(UserError):
            predict(model, file)
        read_table(file)

    return [form(frame) for form in FORMS.values()], use


def recordings_target(file: Path) -> Target:
    """One damaged recording among good ones, or a damaged file of windows."""
    model, (X, y), stacked = models.signal(SMALL), windows(SMALL), io.BytesIO()
    np.savez(stacked, X=X, y=y, group=np.arange(len(y)) // 6)
    samples = pd.DataFrame({"time": np.arange(24) / 8, "ch1": X[:3].ravel()})
    text = samples.to_csv(index=False).encode()
    for name in "idle_1", "idle_2", "tap_1":
        file.with_name(name).write_bytes(text)
    file = file.with_name("tap_2")

    def use(content: bytes) -> None:
        file.write_bytes(content)
        with suppress(UserError):
            predict(model, file)
        with suppress(UserError):
            read_table(file)
        inspect(file.parent, window=SMALL.window)

    return [text, edge_impulse(samples), stacked.getvalue(), FORMS[".ts"](classes(Size(rows=8)).round(1))], use


TARGETS = {
    "model": model_target,
    "kinds": kinds_target,
    "trees": trees_target,
    "manifest": manifest_target,
    "board": board_target,
    "frame": frame_target,
    "table": table_target,
    "forms": forms_target,
    "recordings": recordings_target,
}


def damage(content: bytes, rng: random.Random) -> bytes:
    """Mostly whole tokens, which get past the syntax and into the checks behind it."""
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        tokens = list(TOKEN.finditer(content))
        if tokens and rng.random() < 0.7:
            start, end = rng.choice(tokens).span()
            new = rng.choice([rng.choice(ODD.split()), rng.choice(tokens)[0]])
        else:
            start = rng.randrange(len(content) + 1)
            end = start + rng.choice([0, 1, 1, 8, len(content)])
            new = rng.choice([b"", rng.randbytes(1), rng.randbytes(4), content[start:end] * 3, b"[" * 5000])
        content = content[:start] + new + content[end:]
    return content


def fuzz(target: Target, seconds: float, rng: random.Random) -> dict[str, int]:
    seeds, use = target
    counts, shown = {"results": 0, "refusals": 0, "faults": 0}, set()
    deadline = time.process_time() + seconds
    while time.process_time() < deadline:
        content = damage(rng.choice(seeds), rng)
        try:
            use(content)
            counts["results"] += 1
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a library's panic is no Exception
            clear = isinstance(error, UserError) and str(error).isprintable()
            counts["refusals" if clear else "faults"] += 1
            where = traceback.extract_tb(error.__traceback__)[-1]
            if not clear and (where.filename, where.lineno) not in shown:
                shown.add((where.filename, where.lineno))
                print(f"{error!r:.300} at {where.filename}:{where.lineno} for {content!r:.1500}", file=sys.stderr)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=list(TARGETS), help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=float, default=30, help="of processor time for each target")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    faulthandler.enable()
    faults = 0
    for name in options.targets:
        with tempfile.TemporaryDirectory(prefix="dnm2hw-fuzz") as folder:
            counts = fuzz(TARGETS[name](Path(folder, "input")), options.seconds, random.Random(options.seed))
        print(name, json.dumps(counts), flush=True)
        faults += counts["faults"]
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
