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
from dnm2hw.verification.directed import results
from dnm2hw.verification.thresholds import telling_thresholds, with_thresholds
from dnm2hw.verification.vectors import encode, from_beat, to_beats
from dnm2hw.verification.windows import lengths, window_results


@dataclass(frozen=True)
class Vectors:
    """Rows to send, and the model's answers to them."""

    sources: list[str]  # for each row
    codes: np.ndarray  # by field of the manifest and row, or else windows, as windows.py has them
    expected: np.ndarray  # by output and row

    @classmethod
    def of_codes(cls, build: Build, source: str, codes: np.ndarray) -> Vectors:
        """`codes` is by input and row, and `source` says where they came from. Any threshold is the trained one."""
        return cls.of_fields(build, source, _as_trained(build, codes))

    @classmethod
    def of_any_threshold(cls, build: Build, source: str, codes: np.ndarray) -> Vectors:
        """`of_codes` and then, if there is a threshold port, the same rows with other thresholds."""
        vectors, model = cls.of_codes(build, source, codes), build.outside
        if not (port := build.manifest.threshold):
            return vectors
        moved = with_thresholds(model, port, codes, telling_thresholds(model, port, codes))
        return vectors + cls.of_fields(build, source, moved)

    @classmethod
    def of_fields(cls, build: Build, source: str, codes: np.ndarray) -> Vectors:
        """`codes` has those of any threshold port too."""
        answer = window_results if build.manifest.window else results
        return cls([source] * codes.shape[1], codes, answer(build.outside, codes, scores=bool(build.manifest.scores)))

    @classmethod
    def of_values(cls, build: Build, values: Values, rows: int) -> Vectors:
        """The model answers the values themselves, as in `predict`, so that their encoding is checked too."""
        if not rows:
            raise UserError("the table has no rows, so it would check nothing")
        Overflow(build.outside).add(values).report()
        expected = build.model.results(values, rows, scores=bool(build.manifest.scores))
        return cls(["data"] * rows, _as_trained(build, encode(build.outside, values, rows)), expected)

    def __len__(self) -> int:
        return len(self.sources)

    def __getitem__(self, rows: np.ndarray) -> Vectors:
        return Vectors([self.sources[row] for row in rows], self.codes[:, rows], self.expected[:, rows])

    def __add__(self, other: Vectors) -> Vectors:
        codes, expected = np.hstack([self.codes, other.codes]), np.hstack([self.expected, other.expected])
        return Vectors(self.sources + other.sources, codes, expected)


def _as_trained(build: Build, codes: np.ndarray) -> np.ndarray:
    port = build.manifest.threshold
    return with_thresholds(build.outside, port, codes, np.full(codes.shape[1], port.default)) if port else codes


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
    if threshold := manifest.threshold:
        codes = vectors.codes[:, row]
        code = codes[-2, ports["(beats)"] - 1] if manifest.window else codes[-1]
        cells["(threshold)"], ports[threshold.port] = str(code), int(code)
    return len(wrong), Mismatch(
        source=vectors.sources[row],
        row=cells,
        ports=ports,
        expected=_beat_text(build, expected[row]),
        got=_beat_text(build, beats[row]),
    )


def _row(build: Build, codes: np.ndarray) -> tuple[dict[str, str], dict[str, int]]:
    """Its cells by column, and its codes by port."""
    pairs = list(zip(build.outside.inputs, build.manifest.inputs, codes.tolist(), strict=False))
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


def answer_text(build: Build, code: int) -> str:
    """The class or the number that `code` stands for."""
    head = build.model.head
    is_answer = not head.classes or 0 <= code < len(head.classes)
    return head.answer_text(code) if is_answer else f"the code {code}, which is no class"


def _beat_text(build: Build, beat: int | None) -> str:
    if beat is None:
        return "X"
    code, *scores = from_beat(beat, build.manifest.outputs)
    answer = answer_text(build, code)
    return f"{answer} (scores {', '.join(map(str, scores))})" if scores else answer


def _cell(input_: Input, code: int) -> str:
    if isinstance(input_, CategoryInput):
        return input_.categories[code] if code < len(input_.categories) else "(other)"
    return text.number(code * input_.format.step)
