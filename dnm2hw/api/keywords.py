"""The keywords of the public functions. Each is the command line's option of the same name, and has its default."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypedDict, TypeGuard

if TYPE_CHECKING:
    import pandas as pd

    from dnm2hw.data.options import Task
    from dnm2hw.fabrics import Target
    from dnm2hw.model import Model
    from dnm2hw.optim.search import Search
    from dnm2hw.settings import Fitness, Form, Loss, Metric, Resampling, SomaChoice

FilePath = str | PathLike[str]
Files = FilePath | Sequence[FilePath]  # files and folders, which make one table
ColumnChoice = str | int | Sequence[str | int]  # one or several, each by its name or by its position from 1


class LayoutOptions(TypedDict, total=False):
    """How a file is cut into cells. Whatever is left out is worked out from the file."""

    separator: str | None  # one character, "tab" or "space"
    decimal: str | None  # "." or ","
    header: bool | None  # whether the table starts with names
    skip_lines: int | None  # above the table
    encoding: str | None  # of a text file, such as "cp1251"
    sheet: str | None  # of a workbook
    missing: str | Sequence[str]  # further spellings of a missing value
    radix: Mapping[str | int, str] | None  # from a column to "hex", "bin", "oct" or "dec"
    skip_bad_lines: bool  # drop the damaged lines of a log


class ReadingOptions(LayoutOptions, total=False):
    """What the columns are for."""

    label: ColumnChoice | None  # the column to predict, or those of a one-hot label
    ignore: ColumnChoice  # left out
    keep: ColumnChoice  # used, though they look like an ID or a date
    categorical: ColumnChoice  # read as categories
    classes: Sequence[str]  # the order of the classes


class DependenceOptions(TypedDict, total=False):
    """How the rows depend on each other, which every split keeps to."""

    split_by_order: bool  # they are a time series, so the last ones are held out
    group: str | None  # rows that share this column stay on one side


class SearchOptions(TypedDict, total=False):
    """What `train_model` and `compare_files` both ask of the search."""

    soma: SomaChoice  # whether the first dendrite that fires decides, or all vote
    refine: bool  # without, the result is the optimizer's pruned neuron
    effort: float  # scales the search: 0.2 is quick, 5 is thorough
    without: Sequence[str]  # mechanisms of FG-ADE that are switched off
    fitness: Fitness  # score an individual as its gates, or as the papers' sigmoid neuron
    loss: Loss  # what the neuron's fitness measures
    dendrites: int  # of each neuron that the optimizer evolves
    population: int  # the optimizer's individuals
    evaluations: int  # the optimizer's budget for each neuron
    steepness: float  # of the neuron's sigmoids
    soma_threshold: float  # where the neuron fires
    resample: Resampling  # how the classes of the training rows are balanced


class TrainOptions(ReadingOptions, DependenceOptions, SearchOptions, total=False):
    """The options of `dnm2hw train`."""

    window: int | None  # each row is a sample of a signal, and so many make a window
    test: Files | None  # test on these rows, and train on all of the data
    test_size: float | None  # else the share of the rows to test on, 0.3 by default
    task: Task  # "classify", "regress" for a number, or "anomaly" to learn from normal rows alone
    max_fpr: float | None  # make an alarm that fires on at most this share of negative rows; a detector's is 0.01
    positive: Hashable  # the class that an alarm fires on, by default the rarer; for a detector, that of the anomalies
    normal: Hashable  # for a detector, the class of a labelled table that is normal
    max_luts: int | None  # the budget
    target: Target | None  # the FPGA family whose LUTs are counted: the board's, else "ice40"
    form: Form  # "rules", "luts", or "auto" for a LUT network where it gains under a budget
    max_depth: int | None  # the most LUTs in a row
    image: str | None  # such as "28x28": the columns are pixels, line by line
    metric: Metric  # what to train for
    class_weight: Mapping[Any, float] | Literal["balanced"] | None  # how many times a class's rows count
    formats: Mapping[str, str] | None  # from a column, or "*" for all other numbers, to a format such as "u12"
    ports_like: Model | FilePath | None  # keep this model's ports and class codes
    teacher: object  # a fitted predictor, or a function of the rows, for the circuit to imitate
    seed: int  # of the split and of the search
    jobs: int | None  # threads, by default one for each core
    optimizer: str | Callable[[Search], object]  # by name, or a minimiser of your own


class ImportOptions(LayoutOptions, total=False):
    """The options of `dnm2hw import`. Those after `max_luts` bear only on a circuit that imitates the trees."""

    label: str | int | None  # the column with the true answers, if there is one
    ignore: ColumnChoice  # left out
    classes: Sequence[str]  # their names, in the model's order
    test: Files | pd.DataFrame | None  # measure on these rows
    leaf_bits: int | None  # of an ensemble's leaves; by default the fewest that change no answer
    formats: Mapping[str, str] | None  # from a column, or "*" for all other numbers, to a format such as "u12"
    target: Target | None  # the FPGA family
    max_luts: int | None  # train a circuit of this size, with the trees as its teacher
    test_size: float | None  # without `test`, the share of the rows to measure on
    split_by_order: bool  # those are the last ones
    form: Form | None
    max_depth: int | None
    effort: float | None
    seed: int
    jobs: int | None


class EmitOptions(TypedDict, total=False):
    """The options of `dnm2hw emit`."""

    target: Target | None  # the FPGA family: the board's, else the model's
    device: str | None  # to place on, such as "up5k"
    board: FilePath | None  # add a UART top level for a board, by its name or its TOML file
    interface: str | None  # "comb", "axis", "axi-lite" or "wishbone"
    pipeline: int | None  # the stages of a clocked core, which are its latency
    clock_mhz: float | None  # find the fewest stages that meet this clock
    name: str  # of the module and its file
    language: str  # "verilog", or "vhdl" for a VHDL file beside it
    scores: bool  # also put out a vote's scores
    threshold_port: bool  # make an alarm's threshold an input
    saturate: int | str | None  # the number ports: "wide", "none" for the narrowest, or a width such as 16 or "s16"


class CheckOptions(TypedDict, total=False):
    """How hard `verify` and `build` check the Verilog."""

    proof_seconds: float  # time for the proof; 0 skips it
    require_proof: bool  # fail unless the proof is finished
    gate_level: bool  # also simulate the synthesised iCE40 netlist
    engine: str | None  # the simulator: "icarus" if it is installed, else "yosys"


class VerifyOptions(CheckOptions, LayoutOptions, total=False):
    """The options of `dnm2hw verify`."""


class BuildOptions(TrainOptions, EmitOptions, CheckOptions, total=False):
    """The options of `dnm2hw build`."""


class CompareOptions(ReadingOptions, DependenceOptions, SearchOptions, total=False):
    """The options of `dnm2hw compare` that `dnm2hw train` has too."""


def names_files(data: object) -> TypeGuard[Files]:
    """Whether `data` is one path or several, and not a table in memory."""
    return all(isinstance(file, str | PathLike) for file in (data if isinstance(data, list | tuple) else [data]))


def check_keywords(options: Mapping[str, object], known: type) -> None:
    """Refuse a misspelt keyword, as Python does where a signature lists them."""
    for name in options:
        if name not in known.__annotations__:
            raise TypeError(f"unexpected keyword argument {name!r}; choose from {', '.join(known.__annotations__)}")
