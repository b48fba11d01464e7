"""The rules that choose a size and a form, from how the trials did on the held-out rows."""

from collections.abc import Sequence

import numpy as np

from dnm2hw.sample.rows import Sample
from dnm2hw.train.select.folds import Folds
from dnm2hw.train.select.plan import ROWS_EXPLAINED, WorkPlan
from dnm2hw.train.select.trial import SizeTrial, Trial

_SLACK = 0.01  # the share by which an error may exceed the least
_OUTDONE = 3  # standard errors by which an untaught circuit must beat the teacher, for that to be ignored
_NOISE = 0.7  # standard errors, within which two errors count as equal
_LUCK = 1.5  # standard errors, by which the best of some twenty equal trials leads another
_CLEARLY = 3.0  # standard errors
NETWORK_NOISE = 1.0  # the same for networks, since the best of many trials owes more to luck
_REAL_GAIN = 0.3  # standard errors by which a network of the same size must beat the rules
_REAL_SAVING = 0.8  # of the rules' LUTs, which a network that is no more accurate may take at most


def exact_rule(trials: Sequence[SizeTrial], held: Sample, plan: WorkPlan) -> SizeTrial | None:
    """A small circuit that explains every row. It may miss the few held-out ones that mark its boundary."""
    exact = (
        trial
        for trial in trials
        if trial.no_training_error
        and trial.size <= plan.ceiling
        and trial.luts * ROWS_EXPLAINED <= plan.rows
        and np.count_nonzero(trial.answers != held.labels) <= max(2, plan.rows / (ROWS_EXPLAINED * (trial.luts + 1)))
    )
    return min(exact, key=lambda trial: trial.size, default=None)


class Judge:
    """Compares trials on the held-out rows.

    Half of a row's error comes from its label, and half from what the teacher expects, which is less noisy. But a
    teacher that an untaught circuit among the `trials` clearly beats has missed something, so neither it nor its
    pupils count. `probabilities` are the teacher's for the held-out rows, and `weights` are those of the classes.
    """

    def __init__(
        self,
        trials: Sequence[Trial],
        folds: Folds,
        probabilities: np.ndarray | None,
        weights: np.ndarray,
        plan: WorkPlan,
    ) -> None:
        self._held, self._clusters, self._weights, self._plan = folds.judged, folds.clusters, weights, plan
        self._stakes = None if probabilities is None else probabilities * weights
        if self._stakes is not None:
            untaught = (self._wrong(trial.answers) for trial in trials if not trial.route.taught and self.admits(trial))
            lead = self._wrong(self._held.best_answers(self._stakes)[0]) - min(untaught, key=np.sum)
            if lead.sum() > _OUTDONE * np.linalg.norm(lead):
                self._stakes = None

    @property
    def trusts_teacher(self) -> bool:
        """Whether there is a teacher, and it counts."""
        return self._stakes is not None

    def admits(self, trial: Trial) -> bool:
        """Whether a trial may be chosen."""
        return trial.size <= self._plan.ceiling and (self.trusts_teacher or not trial.route.taught)

    def error(self, trial: Trial) -> float:
        """Over all held-out rows."""
        return float(self._errors(trial).sum())

    def choose[AnyTrial: Trial](self, trials: Sequence[AnyTrial], noise: float = _NOISE) -> AnyTrial:
        """The smallest trial that is about as accurate as the best or, under a budget, cannot be told from it.

        That is, its error is within `noise` standard errors of their difference. But an alarm takes the largest that
        is not clearly worse, since its finer scores tell at rates that the held-out rows are too few to show. So does a
        circuit that imitates a given teacher, whose invented rows always have more to teach.
        """
        admitted = [trial for trial in trials if self.admits(trial)]
        if self._plan.settings.max_fpr:  # a constant makes few errors where false alarms are dear, but catches nothing
            admitted = [trial for trial in admitted if trial.size] or admitted
        leader = min(admitted, key=self.error)
        if self._imitates or (self._plan.settings.max_fpr and self._plan.settings.max_luts is not None):
            good = [trial for trial in admitted if self._as_good(trial, leader, _CLEARLY)]
            return min(good, key=lambda trial: (-trial.size, self.error(trial)))
        good = [trial for trial in admitted if self._as_good(trial, leader, noise)]
        return min(good, key=lambda trial: (trial.size, self.error(trial)))

    def prefers(self, network: Trial, rules: Trial, rule_luts: int) -> bool:
        """Whether a LUT network gains enough, in accuracy or in size, to give up readable rules of `rule_luts`."""
        if network.luts <= _REAL_SAVING * rule_luts and not self._imitates:
            return self._as_good(network, rules, NETWORK_NOISE)
        gain = self._errors(rules) - self._errors(network)
        return gain.sum() > (_REAL_GAIN if network.size <= rules.size else _NOISE) * self._standard_error(gain)

    @property
    def _imitates(self) -> bool:
        """Whether it is to follow a given teacher as closely as a budget allows."""
        return self._plan.settings.teacher is not None and self._plan.settings.max_luts is not None

    def _as_good(self, trial: Trial, leader: Trial, noise: float) -> bool:
        """Without a budget the slack is a share of the error, so that a rare class counts for what it adds to that.

        Under a budget, each doubling of the size must bring its own evidence, until the lead is more than luck.
        Where rows come in groups or in time order, the luck of a few of those must not buy a larger circuit.
        """
        excess = self._errors(trial) - self._errors(leader)
        budgeted = self._plan.settings.max_luts is not None
        if budgeted and trial.luts and not self._held.table.preselected:  # which flatters a small circuit already
            doublings = np.log2(max(2, leader.luts / trial.luts))
            noise = max(noise, min(_LUCK, noise * doublings))
        clustered = len(np.unique(self._clusters)) < len(self._held)
        slack = 0 if budgeted else _SLACK * self._wrong(leader.answers).sum()
        return excess.sum() <= max(slack, noise * self._standard_error(excess) if budgeted or clustered else 0)

    def _errors(self, trial: Trial) -> np.ndarray:
        held, settings, stakes = self._held, self._plan.settings, self._stakes
        wrong = self._wrong(trial.answers)
        if settings.max_fpr and held.table.preselected:
            # The forest that teaches on windows is never sure enough to favour firing at a low rate. Every trial
            # answers at that rate, so the misses alone tell them apart.
            return wrong * (held.labels == held.table.classes.index(str(settings.positive)))
        if stakes is None:
            return wrong
        regret = held.weights * held.regrets(stakes, trial.answers)
        # The labels flatter any circuit if they chose its columns, and those of a few false alarms are mostly noise.
        return regret if held.table.preselected or settings.max_fpr else (wrong + regret) / 2

    def _wrong(self, answers: np.ndarray) -> np.ndarray:
        held = self._held
        return held.weights * self._weights[held.strata] * held.losses(answers)

    def _standard_error(self, differences: np.ndarray) -> float:
        return float(np.linalg.norm(np.bincount(self._clusters, differences)))
