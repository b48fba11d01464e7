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
from dnm2hw.verification.windows import lengths, window_results


@dataclass(frozen=True)
class Vectors:
    """Rows to send, and the model's answers to them."""

    sources: list[str]  # for each row
    codes: np.ndarray  # by input and row, or else windows, as windows.py has them
    expected: np.ndarray  # by output and row

    @classmethod
    def of_codes(cls, build: Build, source: str, codes: np.ndarray) -> "Vectors":
        """`codes` is by input and row, and `source` says where they came from."""
        model, rows, scores = build.outside, codes.shape[1], bool(build.manifest.scores)
        if model.window:
            return cls([source] * rows, codes, window_results(model, codes, scores=scores))
        return cls([source] * rows, codes, model.results(decode(model, codes), rows, scores=scores))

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

    def __getitem__(self, rows: np.ndarray) -> "Vectors":
        return Vectors([self.sources[row] for row in rows], self.codes[:, rows], self.expected[:, rows])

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
    cells, ports = (_window if manifest.window else _row)(build, vectors.codes[:, row])
    return len(wrong), Mismatch(
        source=vectors.sources[row],
        row=cells,
        ports=ports,
        expected=_answer_text(build, expected[row]),
        got=_answer_text(build, beats[row]),
    )


def _row(build: Build, codes: np.ndarray) -> tuple[dict[str, str], dict[str, int]]:
    """Its cells by column, and its codes by port."""
    pairs = list(zip(build.outside.inputs, build.manifest.inputs, codes.tolist(), strict=True))
    return {input_.column: _cell(input_, code) for input_, _, code in pairs}, {
        port.port: code for _, port, code in pairs
    }


def _window(build: Build, codes: np.ndarray) -> tuple[dict[str, str], dict[str, int]]:
    """A window has too many samples to show, so this gives its length and the features that the model finds in it."""
    model, length = build.outside, int(lengths(codes[:, None])[0])
    assert model.front_end
    totals = model.front_end.codes({port.column: codes[at, None, :length] for at, port in enumerate(model.inputs)})
    cells, ports = {"(samples)": str(length)}, {"(beats)": length}
    for number, column in enumerate(model.body_inputs, 1):
        ports[f"feature_{number}"] = code = int(totals[column.column][0])
        cells[column.column] = _cell(column, code)
    return cells, ports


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
