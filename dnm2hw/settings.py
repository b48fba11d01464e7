"""Everything that a user can ask of training."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from numbers import Integral, Real
from typing import TYPE_CHECKING, Literal, get_args

from dnm2hw.data.options import Task
from dnm2hw.errors import UserError
from dnm2hw.fabrics import DEFAULT_TARGET, Target
from dnm2hw.metrics import Metric
from dnm2hw.model import DETECTOR_CLASSES, Format, Model
from dnm2hw.optim import MECHANISMS, OPTIMIZERS

if TYPE_CHECKING:
    from dnm2hw.optim.search import Search  # which loads numba

SomaChoice = Literal["auto", "priority", "vote"]
Form = Literal["auto", "rules", "luts"]
Fitness = Literal["circuit", "neuron"]
Loss = Literal["squared-error", "accuracy"]
Resampling = Literal["none", "smote", "undersample"]

DETECTOR_FPR = 0.01  # a detector's false-positive rate, unless one is given
DEFAULT_CEILING = 512  # estimated LUTs, without a budget: under half of the smallest board's iCE40


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to train. Values that cannot work raise `UserError`.

    Attributes:
        task: Whether to learn classes, a number, or what normal rows look like.
        max_fpr: The share of negative rows on which an alarm or a detector may fire. It makes a classifier an alarm.
        positive: The class that an alarm fires on. None takes the rarer one.
        max_luts: A budget that the circuit keeps, as synthesis counts it. With None, validation picks the size.
        target: The kind of FPGA whose LUTs are counted.
        form: Readable rules, or a network of learned LUTs. "auto" takes a network under a budget, if it gains.
        max_depth: The most LUTs in a row, as synthesis counts them.
        image: Such as "28x28", the width and height of the image whose pixels are the columns, line by line.
        soma: How the dendrites are joined. "auto" lets validation decide.
        refine: Whether to go on improving the circuit after the neuron is pruned.
        effort: Multiplies the steps of the search.
        metric: What to train for.
        class_weight: How many times a row of each named class counts, or "balanced".
        formats: The fixed port of each named column of numbers.
        ports_like: A model whose ports and class codes are kept.
        teacher: A fitted predictor, or a function of the rows, that the circuit imitates in place of the labels.
        seed: Decides every random choice.
        jobs: The number of threads, which changes no result. None takes every core.
        optimizer: A name in `dnm2hw.optim.OPTIMIZERS`, or a function of a `dnm2hw.optim.search.Search`.
        without: The mechanisms of FG-ADE that are switched off.
        fitness: Whether a neuron is scored as the gates that it prunes to, or with its sigmoids.
        loss: The sigmoid neuron's loss.
        dendrites: Of each neuron.
        population: The individuals that the optimizer keeps.
        evaluations: The optimizer's budget for each neuron.
        steepness: λ, the slope of every sigmoid.
        soma_threshold: θ, the sum of the dendrites above which the neuron fires.
        resample: How the classes of the training rows are balanced.
    """

    task: Task = "classify"
    max_fpr: float | None = None
    positive: str | None = None
    max_luts: int | None = None
    target: Target = DEFAULT_TARGET
    form: Form = "auto"
    max_depth: int | None = None
    image: str | None = None
    soma: SomaChoice = "auto"
    refine: bool = True
    effort: float = 1.0
    metric: Metric = "accuracy"
    class_weight: Mapping[str, float] | Literal["balanced"] | None = None
    formats: Mapping[str, Format] = field(default_factory=dict)
    ports_like: Model | None = None
    teacher: object = None
    seed: int = 0
    jobs: int | None = None

    # The papers' settings
    optimizer: str | Callable[[Search], object] = "rde"
    without: tuple[str, ...] = ()
    fitness: Fitness = "circuit"
    loss: Loss = "squared-error"
    dendrites: int = 10
    population: int = 50
    evaluations: int = 15_000
    steepness: float = 5.0
    soma_threshold: float = 0.5
    resample: Resampling = "none"

    def __post_init__(self) -> None:
        choices = {"task": Task, "target": Target, "form": Form, "soma": SomaChoice, "metric": Metric}
        choices |= {"fitness": Fitness, "loss": Loss, "resample": Resampling}
        for name, kind in choices.items():
            if getattr(self, name) not in get_args(kind):
                raise UserError(f"{name} is one of {', '.join(get_args(kind))}, not {getattr(self, name)!r}")
        if not isinstance(self.max_luts, Integral | None):
            raise UserError(f"a budget is a whole number of LUTs, not {self.max_luts!r}")
        if self.max_luts is not None and self.max_luts < 0:
            raise UserError(f"a budget cannot be negative, and max-luts is {self.max_luts}")
        if not 0 < self.effort <= 1000:
            raise UserError(f"effort lies above 0 and at most at 1000, not at {self.effort}")
        if self.seed < 0:
            raise UserError(f"the seed cannot be negative, and it is {self.seed}")
        if self.max_depth is not None and not (isinstance(self.max_depth, Integral) and self.max_depth >= 1):
            raise UserError(f"max-depth is a whole number of LUTs, at least 1, not {self.max_depth!r}")
        if self.image is not None and not re.fullmatch(r"[1-9][0-9]{0,4}x[1-9][0-9]{0,4}", str(self.image)):
            raise UserError(f"an image is given by its width and height, as in 28x28, not as {self.image!r}")
        if self.form == "luts" and not self.refine:
            raise UserError("LUTs are learned in refinement; leave out --form luts or --no-refine")
        self._check_regression()
        self._check_rate()
        self._check_papers()

    @property
    def false_positive_rate(self) -> float | None:
        """The rate that an alarm or a detector keeps to. Other models have none."""
        return DETECTOR_FPR if self.max_fpr is None and self.task == "anomaly" else self.max_fpr

    @property
    def image_shape(self) -> tuple[int, int] | None:
        """The height and the width of the `image`."""
        if self.image is None:
            return None
        width, height = map(int, self.image.split("x"))
        return height, width

    @property
    def tries_luts(self) -> bool:
        """Whether the result may be a LUT network."""
        free_choice = self.form == "auto" and (self.soma == "auto" or bool(self.max_fpr)) and self.refine
        return self.form == "luts" or (free_choice and self.max_luts is not None)

    @property
    def needs_toolchain(self) -> bool:
        """Whether training calls for synthesis."""
        return self.max_luts is not None or bool(self.max_depth) or self.tries_luts

    def _check_regression(self) -> None:
        if self.ports_like and (self.task == "regress") == bool(self.ports_like.classes):
            raise UserError("--ports-like cannot keep a classifier's ports for a regression, or the other way round")
        if self.ports_like and self.task == "anomaly" and self.ports_like.classes != DETECTOR_CLASSES:
            raise UserError("--ports-like keeps a model's classes too, so for a detector it must name a detector")
        if self.task != "regress":
            return
        if self.soma == "priority":
            raise UserError("a regression's number is the sum of a vote, so it cannot have a priority soma")
        for name in ("metric", "class_weight", "resample", "fitness"):
            if getattr(self, name) != getattr(Settings, name):
                raise UserError(f"--{name.replace('_', '-')} is for classes, and a regression has none; leave it out")

    def _check_rate(self) -> None:
        if self.max_fpr is not None and not (isinstance(self.max_fpr, Real) and 0 < self.max_fpr < 1):
            raise UserError(f"max-fpr is a share above 0 and below 1, such as 0.01 for 1%, not {self.max_fpr!r}")
        if self.task == "regress" and (self.max_fpr is not None or self.positive is not None):
            raise UserError("--max-fpr and --positive are for alarms and detectors, and --task regress makes neither")
        if self.false_positive_rate is None:
            if self.positive is not None:
                raise UserError("--positive names the class of an alarm, so it needs --max-fpr")
            return
        if self.teacher is not None:
            raise UserError("an alarm or a detector keeps its rate on the true labels, so it takes no teacher")
        if self.soma == "priority":
            raise UserError("an alarm's threshold is set on the score of a vote, so leave out --soma priority")
        if self.soma_threshold != Settings.soma_threshold:
            raise UserError("the false-positive rate sets the threshold, so leave out --soma-threshold")
        for name in ("metric", "class_weight", "resample"):
            if getattr(self, name) != getattr(Settings, name):
                option = name.replace("_", "-")
                raise UserError(f"the false-positive rate decides how the classes weigh, so leave out --{option}")

    def _check_papers(self) -> None:
        if not callable(self.optimizer) and self.optimizer not in OPTIMIZERS:
            raise UserError(f"there is no optimizer {self.optimizer!r}; choose from {', '.join(OPTIMIZERS)}")
        for name in self.without:
            if name not in MECHANISMS:
                raise UserError(f"FG-ADE's mechanisms are {', '.join(MECHANISMS)}, and {name!r} is none of them")
            if self.optimizer != "fg-ade":
                raise UserError(f"{name} is a mechanism of fg-ade, so only that optimizer can run without it")
        limits = {"dendrites": (1, 1000), "population": (4, 1000), "evaluations": (self.population, 10**9)}
        for name, (least, most) in limits.items():
            value = getattr(self, name)
            if not (isinstance(value, Integral) and least <= int(value) <= most):
                floor = f"the population, {least}," if name == "evaluations" else least
                raise UserError(f"{name} is a whole number from {floor} to {most:,}, not {value!r}")
        if self.optimizer == "rde" and self.population % 2:
            raise UserError(f"RDE halves its population, which must be even and is {self.population}")
        if not 0 < self.steepness <= 300:  # beyond, a synapse's exponential leaves the range of a float64
            raise UserError(f"steepness lies above 0 and at most at 300, not at {self.steepness}")
        if not 0 < self.soma_threshold < self.dendrites:
            raise UserError(
                f"the soma threshold lies between 0 and the number of dendrites, {self.dendrites}, "
                f"or the neuron could never change its answer; it is {self.soma_threshold}"
            )
        self._check_sigmoids()
        if self.resample != "none" and not find_spec("imblearn"):
            raise UserError("resampling needs imbalanced-learn: pip install imbalanced-learn")

    def _check_sigmoids(self) -> None:
        """Refuse a setting of the continuous neuron where it would do nothing."""
        if self.soma == "vote" and self.soma_threshold != Settings.soma_threshold:
            raise UserError("a vote soma learns its own threshold, so --soma-threshold cannot set it")
        follows_slope = self.optimizer in ("bp", "sgd") or callable(self.optimizer)  # the gradient is the neuron's
        for name in ("loss",) if follows_slope else ("loss", "steepness", "soma_threshold"):
            if self.fitness == "circuit" and getattr(self, name) != getattr(Settings, name):
                option = name.replace("_", "-")
                raise UserError(f"--{option} bears only on the sigmoid neuron, so it needs --fitness neuron")
