"""Vectors with the model's answers, and the first one that hardware gets wrong, in the user's own terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dnm2hw import text
from dnm2hw.emission.build import Build
from dnm2hw.emission.results import Mismatch
from dnm2hw.errors import UserError
from dnm2hw.model import CategoryInput, Input, Values
from dnm2hw.netlist.overflow import Overflow
from dnm2hw.verification.directed import decode
from dnm2hw.verification.vectors import encode, from_beat, to_beats


@dataclass(frozen=True)
class Vectors:
    """Rows to send, and the model's answers to them."""

    sources: list[str]  # for each row
    codes: np.ndarray  # by input and row
    expected: np.ndarray  # by output and row

    @classmethod
    def of_codes(cls, build: Build, source: str, codes: np.ndarray) -> "Vectors":
        """`codes` is by input and row, and `source` says where they came from."""
        rows = codes.shape[1]
        expected = build.outside.results(decode(build.outside, codes), rows, scores=bool(build.manifest.scores))
        return cls([source] * rows, codes, expected)

    @classmethod
    def of_values(cls, build: Build, values: Values, rows: int) -> "Vectors":
        """The model answers the values themselves, as in `predict`, so that their encoding is checked too."""
        if not rows:
            raise UserError("the table has no rows, so it would check nothing")
        Overflow(build.outside).add(values).report()
        expected = build.model.results(values, rows, scores=bool(build.manifest.scores))
        return cls(["data"] * rows, encode(build.outside, values, rows), expected)

    def __len__(self) -> int:
        return len(self.sources)

    def __add__(self, other: "Vectors") -> "Vectors":
        codes, expected = np.hstack([self.codes, other.codes]), np.hstack([self.expected, other.expected])
        return Vectors(self.sources + other.sources, codes, expected)


def compare(build: Build, vectors: Vectors, beats: Sequence[int | None]) -> tuple[int, Mismatch | None]:
    """How many of `beats` are wrong, and the first."""
    manifest = build.manifest
    expected = [
        int.from_bytes(beat, "little") for beat in to_beats(vectors.expected, manifest.outputs, manifest.output_bytes)
    ]
    wrong = [row for row, beat in enumerate(beats) if beat != expected[row]]
    if not wrong:
        return 0, None
    row = wrong[0]
    codes = vectors.codes[:, row].tolist()
    return len(wrong), Mismatch(
        source=vectors.sources[row],
        row={input_.column: _cell(input_, code) for input_, code in zip(build.outside.inputs, codes, strict=True)},
        ports={port.port: code for port, code in zip(manifest.inputs, codes, strict=True)},
        expected=_answer_text(build, expected[row]),
        got=_answer_text(build, beats[row]),
    )


def _answer_text(build: Build, beat: int | None) -> str:
    if beat is None:
        return "X"
    classes = build.model.classes
    label, *scores = from_beat(beat, build.manifest.outputs)
    answer = text.name(classes[label]) if label < len(classes) else f"the code {label}, which is no class"
    return f"{answer} (scores {', '.join(map(str, scores))})" if scores else answer


def _cell(input_: Input, code: int) -> str:
    if isinstance(input_, CategoryInput):
        return input_.categories[code] if code < len(input_.categories) else "(other)"
    return text.number(code * input_.format.step)
