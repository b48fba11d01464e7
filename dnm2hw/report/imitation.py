"""How closely a circuit follows the model that it was imported from or taught by, and how right each of them is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dnm2hw.data import Table
from dnm2hw.model import Model
from dnm2hw.text import aligned, counted, percent, plain


@dataclass(frozen=True)
class Imitation:
    """A circuit beside its teacher or source, on some rows. `print` shows the figures.

    Attributes:
        teacher: What that model is called.
        rows: How many were compared.
        held_out: Whether the circuit was made without them.
        agreement: The share of them with the same class. For numbers, R² against the teacher's answers.
        largest_difference: Between two answers that are numbers. It is None for classes.
        score: The circuit's accuracy, or for numbers its RMSE. It is None if no row has a label.
        teacher_score: The same for the teacher.
    """

    teacher: str
    rows: int
    held_out: bool
    agreement: float
    largest_difference: float | None
    score: float | None
    teacher_score: float | None

    @classmethod
    def of(
        cls,
        model: Model,
        teacher: str,
        taught: np.ndarray,
        table: Table,
        labelled: np.ndarray | None = None,
        *,
        held_out: bool,
    ) -> Self:
        """`taught` has the teacher's answer for each row of `table`. Only the `labelled` ones have a true label."""
        known = np.ones(len(table), bool) if labelled is None else labelled
        answers, truth = model.classify(table.features), table.labels[known]
        if model.classes:
            agreement, largest = float(np.mean(answers == taught)), None
            scores = [float(np.mean(given[known] == truth)) if len(truth) else None for given in (answers, taught)]
        else:
            answers = model.head.names(answers)
            error, largest = np.mean((answers - taught) ** 2), float(np.abs(answers - taught).max())
            agreement = float(1 - error / taught.var()) if taught.var() else float(np.allclose(answers, taught))
            scores = [
                float(np.sqrt(np.mean((given[known] - truth) ** 2))) if len(truth) else None
                for given in (answers, taught)
            ]
        return cls(teacher, len(table), held_out, agreement, largest, *scores)

    def __str__(self) -> str:
        classifies, teacher = self.largest_difference is None, plain(self.teacher)
        if classifies:
            lines = [("agreement", percent(self.agreement))]
        else:
            lines = [
                ("agreement (R²)", f"{self.agreement:.6f}"),
                ("largest difference", f"{self.largest_difference:.4g}"),
            ]
        for whose, score in (("the circuit", self.score), (teacher, self.teacher_score)):
            if score is not None:
                lines.append(
                    (f"accuracy of {whose}", percent(score)) if classifies else (f"RMSE of {whose}", f"{score:.6g}")
                )
        rows = counted(self.rows, "held-out row" if self.held_out else "row")
        text = f"Beside {teacher}, on {rows}\n{aligned(lines, '<>')}"
        if self.score is None:
            return f"{text}\n  The rows have no labels, so only the agreement is known"
        scores = "accuracies" if classifies else "errors"
        return f"{text}\n  If {teacher} was trained on these rows, both {scores} look better than they are"

    def summary(self) -> dict[str, float | None]:
        """Its members of `--json`."""
        measure = "test_" * self.held_out + ("accuracy" if self.largest_difference is None else "rmse")
        figures = {"agreement": self.agreement, measure: self.score, f"teacher_{measure}": self.teacher_score}
        return figures if self.largest_difference is None else figures | {"largest_difference": self.largest_difference}
