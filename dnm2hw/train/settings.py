"""Everything that a user can ask of training."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from dnm2hw.errors import UserError
from dnm2hw.model import Format, Model

SomaChoice = Literal["auto", "priority", "vote"]
Metric = Literal["accuracy", "balanced-accuracy", "f1"]
Fitness = Literal["circuit", "neuron"]
Loss = Literal["squared-error", "accuracy"]
Resampling = Literal["none", "smote", "undersample"]


@dataclass(frozen=True, kw_only=True)
class Settings:
    max_luts: int | None = None
    soma: SomaChoice = "auto"
    refine: bool = True
    effort: float = 1.0
    metric: Metric = "accuracy"
    class_weight: Mapping[str, float] | Literal["balanced"] | None = None
    formats: Mapping[str, Format] = field(default_factory=dict)
    ports_like: Model | None = None
    seed: int = 0
    jobs: int | None = None  # None takes every core

    # The papers' settings
    optimizer: str | Callable[..., Any] = "rde"
    without: tuple[str, ...] = ()  # mechanisms of FG-ADE that are switched off
    fitness: Fitness = "circuit"
    loss: Loss = "squared-error"
    dendrites: int = 10
    population: int = 50
    evaluations: int = 15_000
    steepness: float = 5.0
    soma_threshold: float = 0.5
    resample: Resampling = "none"

    def __post_init__(self) -> None:
        choices = {"soma": SomaChoice, "metric": Metric, "fitness": Fitness, "loss": Loss, "resample": Resampling}
        for name, kind in choices.items():
            if getattr(self, name) not in get_args(kind):
                raise UserError(f"{name} is one of {', '.join(get_args(kind))}, not {getattr(self, name)!r}")
        if self.max_luts is not None and self.max_luts < 0:
            raise UserError(f"a budget cannot be negative, and max-luts is {self.max_luts}")
        if not 0 < self.effort <= 1000:
            raise UserError(f"effort lies above 0 and at most at 1000, not at {self.effort}")
        if self.seed < 0:
            raise UserError(f"the seed cannot be negative, and it is {self.seed}")
