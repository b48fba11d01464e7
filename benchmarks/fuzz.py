"""Fuzz what dnm2hw parses for a fixed time: fuzz.py [TARGET...] [--seconds 30] [--seed 0].

Each input is a damaged copy of a good one, and must give a result or a UserError of one printable line.
"""

import argparse
import gzip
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
from msgspec.structs import replace

from dnm2hw import UserError, emit
from dnm2hw.data import read_rows, read_table
from dnm2hw.emission.board import parse_board
from dnm2hw.emission.manifest import parse_manifest
from dnm2hw.gateware.uart import protocol
from dnm2hw.model import (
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


def manifest_target(file: Path) -> Target:
    folders = [file.with_name("comb"), file.with_name("board")]
    emit(good_model(), folders[0])
    emit(good_model(), folders[1], board="icebreaker")
    return [(folder / "manifest.json").read_bytes() for folder in folders], parse_manifest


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
    text, workbook, arrays = FRAME.to_csv(index=False).encode(), io.BytesIO(), io.BytesIO()
    FRAME.to_excel(workbook, index=False)
    np.savez(arrays, X=FRAME[["x"]], y=np.arange(12) % 2)
    arff = b"@relation r\n@attribute x real\n@attribute k {p,q,r}\n@attribute y {a,b}\n@data" + text[5:]
    european = FRAME.to_csv(sep=";", decimal=",", header=False, index=False).encode()
    model = good_model()

    def use(content: bytes) -> None:
        file.write_bytes(content)
        with suppress(UserError):
            model.classify(read_rows(file, model.schema).frame)
        read_table(file)

    return [text, european, arff, gzip.compress(text), FRAME.to_parquet(), workbook.getvalue(), arrays.getvalue()], use


TARGETS = {
    "model": model_target,
    "manifest": manifest_target,
    "board": board_target,
    "frame": frame_target,
    "table": table_target,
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
    faults = 0
    for name in options.targets:
        with tempfile.TemporaryDirectory() as folder:
            counts = fuzz(TARGETS[name](Path(folder, "input")), options.seconds, random.Random(options.seed))
        print(name, json.dumps(counts), flush=True)
        faults += counts["faults"]
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
