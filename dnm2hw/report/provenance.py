"""What a reviewer needs to tie a report to one design, and to make that design again."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib.metadata import version
from typing import NamedTuple

from dnm2hw import tools
from dnm2hw.emission.design import Design
from dnm2hw.files import Fingerprint
from dnm2hw.model import Model, published
from dnm2hw.optim import OPTIMIZERS
from dnm2hw.report.record import digest_of
from dnm2hw.report.subject import Subject
from dnm2hw.text import counted, plain

_Settings = Mapping[str, object]


class Fact(NamedTuple):
    """One line of the page's provenance, as harmless text."""

    heading: str
    text: str
    sha256: str = ""


def identity_of(subject: Subject) -> str:
    """That of the build, or of the design that `emit` gives with no options."""
    return subject.build.manifest.identity if subject.build else Design(published(subject.model)).identity.hex()


def seen_in_training(subject: Subject) -> bool:
    """Whether the rows that the figures are of come from a file of their own that training also read."""
    tested, record = subject.view.tested, subject.record
    return bool(tested and record and {file.sha256 for file in tested.files} & {file.sha256 for file in record.data})


def facts(subject: Subject) -> Iterator[Fact]:
    """The design, its data and its tools."""
    build, record, tested = subject.build, subject.record, subject.view.tested
    meaning = "as the manifest and the hardware give it" if build else "if it is emitted with no options"
    yield Fact("Design identity", f"{identity_of(subject)}, {meaning}")
    yield Fact("Model", "model.json, as a build folder has it", digest_of(subject.model))
    if build:
        yield Fact("Verilog", build.manifest.verilog, hashlib.sha256(build.verilog).hexdigest())
    if build and build.manifest.vhdl and build.vhdl:
        yield Fact("VHDL", build.manifest.vhdl.file, hashlib.sha256(build.vhdl).hexdigest())
    settings = subject.model.training.settings if subject.model.training else {}
    if isinstance(trees := settings.get("trees"), int):
        yield Fact("Imported from", plain(f"{settings.get('source')}, {counted(trees, 'tree')}"))
    if record and record.data:
        yield from _files("Data", record.data)
    else:
        yield Fact("Data", "not on record")
    if tested and tested.files:
        yield from _files(plain(tested.rows_are).capitalize(), tested.files)
    elif tested and record and record.data:
        yield Fact(plain(tested.rows_are).capitalize(), "set aside from that data")
    if record and record.dnm2hw:
        counting = f", with LUTs counted by Yosys {record.yosys}" if record.yosys else ""
        yield Fact("Model made by", plain(f"dnm2hw {record.dnm2hw}{counting}"))
    if build and (synthesis := build.synthesis) and synthesis.yosys:
        placing = f", placed and routed by nextpnr {synthesis.nextpnr}" if synthesis.nextpnr else ""
        yield Fact("Synthesised by", plain(f"Yosys {synthesis.yosys}{placing}"))
    yield Fact("Page made by", f"dnm2hw {version('dnm2hw')}, installed with Yosys {tools.version_of(tools.YOSYS)}")


def _files(heading: str, files: Sequence[Fingerprint]) -> Iterator[Fact]:
    for place, file in enumerate(files):
        kind = "" if file.files is None else f", a folder of {counted(file.files, 'file')}"
        yield Fact("" if place else heading, plain(file.name) + kind, plain(file.sha256))


def _refines(settings: _Settings) -> bool:
    return bool(settings.get("refine", True))


def _budgeted(settings: _Settings) -> bool:
    return settings.get("max_luts") is not None


def _may_be_luts(settings: _Settings) -> bool:
    free_choice = settings.get("form") == settings.get("soma") == "auto"
    free_choice &= settings.get("task") != "anomaly"
    return settings.get("form") == "luts" or (free_choice and _refines(settings) and _budgeted(settings))


def _has_sigmoids(settings: _Settings) -> bool:
    """The gates are scored as they are, unless the fitness or the optimizer's gradient is the neuron's."""
    optimizer = settings.get("optimizer")
    return settings.get("fitness") == "neuron" or optimizer in ("bp", "sgd") or optimizer not in OPTIMIZERS


def _has_rate(settings: _Settings) -> bool:
    return settings.get("task") == "anomaly" or settings.get("max_fpr") is not None


def _weighs_classes(settings: _Settings) -> bool:
    return settings.get("task") != "regress" and not _has_rate(settings)


_RESULTS = "measure", "rising_at", "source", "trees", "agreement", "unlabelled_rows"  # recorded among the settings

# When a setting has an effect. One that is not listed has one whenever it has a value.
_MATTERS: dict[str, Callable[[_Settings], bool]] = {
    **dict.fromkeys(_RESULTS, lambda _: False),
    "task": lambda settings: settings["task"] != "classify",
    "target": lambda settings: _refines(settings) or _budgeted(settings) or bool(settings.get("max_depth")),
    "form": lambda settings: (
        _may_be_luts(settings) or (settings["form"] == "rules" and _may_be_luts({**settings, "form": "auto"}))
    ),
    "soma": lambda settings: settings["soma"] != "auto" or _weighs_classes(settings),
    "image": lambda settings: _may_be_luts(settings) or (not _refines(settings) and settings.get("soma") == "vote"),
    "effort": _refines,
    "metric": _weighs_classes,
    "resample": lambda settings: settings["resample"] != "none",
    "loss": lambda settings: settings.get("fitness") == "neuron",
    "steepness": _has_sigmoids,
    "soma_threshold": lambda settings: (
        _has_sigmoids(settings) and settings.get("soma") != "vote" and not _has_rate(settings)
    ),
    "population": lambda settings: settings.get("optimizer") != "bp",
}


def effective_settings(model: Model) -> dict[str, str]:
    """The settings of training that bore on `model`, named as the command line's options, as harmless text."""
    settings = model.training.settings if model.training else {}
    return {
        plain(setting.replace("_", "-")): plain(("no", "yes")[value] if isinstance(value, bool) else str(value))
        for setting, value in settings.items()
        if value not in (None, "") and (setting not in _MATTERS or _MATTERS[setting](settings))
    }
