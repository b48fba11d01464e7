"""Each feature as a command and as a function, at a usual size and then at ten times one dimension of it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from timing import models
from timing.clock import best_of, call, command, duration
from timing.forms import FORMS
from timing.tables import Size, as_csv, as_npz, classes, numbers, windows

import dnm2hw
from dnm2hw import DendriticClassifier, DendriticDetector, DendriticRegressor

FUNCTIONS = {"train": "train_model", "import": "import_trees", "report": "write_report"}  # the others are namesakes
QUICK = {"effort": 0.1, "jobs": 1}


class Job(NamedTuple):
    """The arguments of a command, and the same as a call."""

    line: list
    function: Callable

    @classmethod
    def of(cls, name, *arguments, **options):
        line = [name, *arguments]
        for key, value in options.items():
            flag = key.replace("_", "-")
            line += [f"--{flag}"] if value is True else [f"--no-{flag}"] if value is False else [f"--{flag}", value]
        return cls(line, partial(getattr(dnm2hw, FUNCTIONS.get(name, name)), *arguments, **options))


class Feature(NamedTuple):
    name: str
    job: Callable[[Size], Job]  # it also writes the files that the job reads
    grown: str  # the dimensions to multiply by ten, in turn
    usual: Size = Size()


def table(size):
    return as_csv(classes(size))


def recorded(size):
    return as_npz(*windows(size))


def data_for(kind, size):
    return (
        recorded(size) if kind is models.signal else as_csv(numbers(size)) if kind is models.regression else table(size)
    )


def training():
    def train(data, **options):
        return lambda size: Job.of("train", data(size), **QUICK, **options)

    def trees(size, **options):
        models.boosted(size).save_model("trees.json")
        return Job.of("import", "trees.json", data=table(size), **options)

    yield Feature("train rules", train(table), "rows columns classes")
    yield Feature(
        "train a network", lambda size: train(table, form="luts", max_luts=size.luts)(size), "rows columns luts"
    )
    yield Feature("train a regression", train(lambda size: as_csv(numbers(size)), task="regress"), "rows columns")
    yield Feature("train an alarm", train(table, max_fpr=0.1), "rows columns")
    yield Feature("train a detector", train(table, task="anomaly", normal="0", max_fpr=0.1), "rows columns")
    yield Feature("train on a signal", train(recorded), "rows window channels", Size(rows=200))
    yield Feature("import", trees, "rows columns trees")
    yield Feature("import under a budget", partial(trees, max_luts=32, **QUICK), "trees")


def hardware():
    def emit(kind, size, **options):
        dnm2hw.save(kind(size), "model.json")
        return Job.of("emit", "model.json", **options)

    def on_folder(name, kind, emitted, size, **options):
        emit(kind, size, **emitted).function()
        return Job.of(name, "build", **options)

    designs = [
        ("a vote", models.vote, {}, "rules"),
        ("a network", models.network, {}, "luts"),
        ("a regression", models.regression, {}, "rules"),
        ("a detector", models.detector, {"threshold_port": True}, "columns"),
        ("a signal core", models.signal, {}, "window channels"),
        ("imported trees", models.imported, {}, "trees"),
    ]
    wrapped = [
        ("a vote in VHDL", models.vote, {"language": "vhdl"}, "rules"),
        ("a network in VHDL", models.network, {"language": "vhdl"}, "luts"),
        ("a vote on AXI4-Lite", models.vote, {"interface": "axi-lite"}, "columns"),
        ("a vote on Wishbone", models.vote, {"interface": "wishbone"}, "rules"),
    ]
    for title, kind, options, grown in designs + wrapped:
        yield Feature(f"emit {title}", partial(emit, kind, **options), grown)
        yield Feature(f"verify {title}", partial(on_folder, "verify", kind, options), grown)
    for title, kind, options, grown in designs:
        yield Feature(f"synth {title}", partial(on_folder, "synth", kind, options, place=False), grown)
        yield Feature(f"report {title}", partial(on_folder, "report", kind, options), grown)


def prediction():
    """The command reads a file. The function is the estimator's, on an array."""

    def predict(kind, estimator, size):
        model = kind(size._replace(rows=500))
        dnm2hw.save(model, "model.json")
        X = windows(size)[0] if model.window else classes(size).iloc[:, :-1].to_numpy().copy("C")
        fitted = estimator.from_model(model).set_params(n_jobs=1)
        return Job(["predict", "model.json", data_for(kind, size)], partial(fitted.predict, X))

    for title, kind, estimator, grown in [
        ("a vote", models.vote, DendriticClassifier, "rows rules"),
        ("a network", models.network, DendriticClassifier, "rows luts"),
        ("a regression", models.regression, DendriticRegressor, "rows rules"),
        ("a detector", models.detector, DendriticDetector, "rows"),
        ("a signal core", models.signal, DendriticClassifier, "rows window channels"),
        ("imported trees", models.imported, DendriticClassifier, "rows trees"),
    ]:
        usual = Size(rows=10_000 if kind is models.signal else 50_000)
        yield Feature(f"predict with {title}", partial(predict, kind, estimator), grown, usual)


def reading():
    def inspect(form, size):
        Path("table").write_bytes(form(classes(size)))
        return Job.of("inspect", "table")

    for name, form in FORMS.items():
        yield Feature(f"inspect {name}", partial(inspect, form), "rows columns", Size(rows=5000))


def rows_of(feature):
    """For the usual size and each larger one: the command's cost and the function's, and how each has grown."""
    usual = None
    for grown in "", *feature.grown.split():
        job = feature.job(feature.usual.tenfold(grown) if grown else feature.usual)
        seconds = call(job.function)
        if not usual or seconds < 0.1:  # a first call loads libraries, and short ones vary
            seconds = best_of(3 if seconds < 0.1 else 1, call, job.function)
        cost = command(*job.line)
        usual = usual or (*cost, seconds)
        growth = [f"{now / before:.1f}" for now, before in zip((*cost, seconds), usual, strict=True)]
        yield feature.name, grown or "-", cost, duration(seconds), ", ".join(growth) if grown else ""
