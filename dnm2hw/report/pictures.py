"""The figures of a report, for the page and for separate files."""

from collections.abc import Iterator
from pathlib import Path

from dnm2hw.model import Model
from dnm2hw.report.bodies import view_of
from dnm2hw.report.curve import chosen_point, rising_at
from dnm2hw.report.figures import charts, neuron, windows
from dnm2hw.report.figures.plotting import Picture, render, style
from dnm2hw.report.heads import HeadView
from dnm2hw.report.subject import Subject


def pictures_by_section(subject: Subject) -> dict[str, dict[str, Picture]]:
    """The figures that `subject` has the facts for, by the section of the page and then by the name of their file."""
    model, view = subject.model, subject.view
    with style():
        return {
            "structure": dict(_of_front_end(subject)) | view_of(model).pictures(model.without_front_end(), model.soma),
            "accuracy": view.pictures() if view.assessments else {},
            "training": dict(_of_training(model, view)),
        }


def pictures(subject: Subject) -> dict[str, Picture]:
    """The same figures, by the name of their file alone."""
    return {name: picture for section in pictures_by_section(subject).values() for name, picture in section.items()}


def picture_files(subject: Subject, folder: Path, kind: str) -> dict[Path, bytes]:
    """The path in `folder` and the content of each figure's file, whose `kind` is svg or png."""
    drawn = pictures(subject)
    return {folder / f"{name}.{kind}": render(picture.figure, kind.lower()) for name, picture in drawn.items()}


def _of_front_end(subject: Subject) -> Iterator[tuple[str, Picture]]:
    model, build = subject.model, subject.build
    if not (record := model.training and model.training.windows):
        return
    blends = next(iter(record.typical.values()), ())  # too rare a class has none
    kinds = zip(subject.view.kinds_of_windows, blends, strict=False)
    if titles := {index: title for index, (title, blend) in enumerate(kinds) if blend}:
        caption = (
            "Each is a blend of several training windows. Dashes mark the thresholds on samples, where they apply."
        )
        if model.front_end and any(trace.delay for feature in model.front_end.features for trace in feature.traces):
            caption += " A solid slope marks a threshold on a change: so far up or down, over so many samples."
        if max(len(record.typical), len(titles)) > windows.MOST_SHOWN:
            caption += f" At most {windows.MOST_SHOWN} classes and channels are drawn."
        yield "windows", Picture(subject.view.windows_title, caption, windows.typical(model, titles))
    if build and build.synthesis and not build.manifest.board:
        sizes = {
            "LUTs": (record.luts, build.synthesis.luts),
            "flip-flops": (record.flip_flops, build.synthesis.flip_flops),
        }
    elif point := chosen_point(model):
        sizes = {"LUTs": (record.luts, point.luts)}
    else:
        return
    caption = "Synthesis merges the two, so the front end's share is an estimate. The body has the rest."
    yield "shares", Picture("Front end and body", caption, windows.shares(sizes))


def _of_training(model: Model, view: HeadView) -> Iterator[tuple[str, Picture]]:
    if model.curve:
        caption = "The circuits that training found, scored on training rows held out for validation."
        if size := rising_at(model):
            caption += f" The largest size tried, up to {size:,} LUTs, was chosen."
        yield "curve", Picture(f"{view.quality} versus LUTs", caption, charts.curve(model, view.measure))
    if not (training := model.training):
        return
    refined = " Refinement came after, and produced this circuit." if training.stage == "refine" else ""
    if training.convergence:
        caption = f"The optimiser's search for the neuron's weights.{refined}"
        yield "convergence", Picture("Convergence", caption, charts.convergence(training.convergence))
    if training.neuron:
        yield "heat-map", Picture("q/w of each synapse", f"As the optimiser left it.{refined}", neuron.heat_map(model))
        yield "before-pruning", Picture("The neuron before pruning", "", neuron.before_pruning(model))
        yield "after-pruning", Picture("The neuron after pruning", "", neuron.after_pruning(model))
