"""MEDAL (Sharma, Ahmad and Finn, 2022): the backward policy matches the forward demonstrations' states.

A classifier C tells demonstration states (1) from the backward policy's (0). The mean of log((1 - C) / C)
over the latter estimates the KL divergence between them. The backward reward is one of

    kl:       log(C / (1 - C))        authors:  -log(1 - C)        bounded:  C

times 1 - discount. Unlike the authors' code: timers keep their bootstrap, the negatives are recent, and C
sees where things are but not the goal.
"""

from typing import Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from sparse_robot.arrays import Array
from sparse_robot.experience.records import BACKWARD
from sparse_robot.experience.replay import Windows
from sparse_robot.learning.classifier import Classifier
from sparse_robot.learning.seams import Context, Plan, RewardTerm, Scorer, TermSettings
from sparse_robot.methods.forward_backward import Alternating, AttemptSettings
from sparse_robot.methods.pools import Pool, draw_rows
from sparse_robot.tasks.task import Goal
from sparse_robot.validation import Settings

_POSITIVES, _NEGATIVES = "demonstrations/forward", "life/backward"
_MAX_LOGIT = 5.0


class MedalSettings(AttemptSettings):
    backward_share: float = Field(0.4, gt=0, le=10, description="A backward segment's length, in forward ones.")


class Medal(Alternating):
    """A backward segment always runs to its timer, since matching a distribution has no end."""

    Settings = MedalSettings
    settings: MedalSettings
    objectives_used = ("task", "match")

    def wants_ready_move(self) -> bool:
        """Other attempts start wherever the backward policy left off, which is the point of the method."""
        return self.probe_is_due()

    def undo(self) -> Plan:
        steps = max(1, round(self.settings.backward_share * self.task.segment_steps))
        return Plan(BACKWARD, self.task.backward_goal(self.context.rng), steps, "match", ends_on_success=False)


class MatchClassifierSettings(Settings):
    width: int = Field(128, ge=1, le=4096, description="Hidden units.")
    learning_rate: float = Field(1e-3, gt=0, le=1, description="Of the classifier.")
    batch_size: int = Field(128, ge=1, le=65536, description="States of each class in a step.")
    fit_every: int = Field(5, ge=1, description="Updates of the learner to one of the classifier.")
    latest: int = Field(3000, ge=1, description="How many of the newest backward states are negatives.")


class MatchClassifier(Scorer):
    Settings = MatchClassifierSettings
    settings: MatchClassifierSettings
    needs_pools = (_POSITIVES,)

    def __init__(self, settings: MatchClassifierSettings, context: Context) -> None:
        super().__init__(settings, context)
        inputs = len(self.task.layout(np.zeros(self.task.readings_size)))
        self._classifier = Classifier(inputs, settings.width, settings.learning_rate, context.rng)
        self._calls = torch.zeros((), dtype=torch.int64)

    def logits(self, readings: Array) -> Array:
        return self._classifier.logits(self.task.layout(readings)).clip(-_MAX_LOGIT, _MAX_LOGIT)

    def score(self, readings: Array) -> float:
        return float(match_reward(self.logits(readings), "bounded"))

    def fit(self) -> None:
        if int(self._calls.add_(1)) % self.settings.fit_every == 0:
            replay = self.context.replay
            # Until the backward policy has acted, whatever else there is stands in for it.
            negatives = next(pool for name in (_NEGATIVES, "all") if len(pool := replay.pool(name)))
            self._classifier.fit(self._draw(replay.pool(_POSITIVES)), self._draw(negatives[-self.settings.latest :]))

    def _draw(self, pool: Array) -> Array:
        rows = draw_rows(pool, self.settings.batch_size, self.context.rng)
        return self.task.layout(self.context.replay.next_readings.values[rows])

    def tensors(self) -> dict[str, Tensor]:
        return self._classifier.tensors() | {"calls": self._calls}

    def metrics(self) -> dict[str, float]:
        replay = self.context.replay
        rows = replay.pool(_NEGATIVES)[-self.settings.latest :]
        return {"divergence": -float(self.logits(replay.next_readings.values[rows]).mean())} if len(rows) else {}


def match_reward(logits: Array, form: str) -> Array:
    if form == "kl":
        return logits
    return np.logaddexp(0, logits) if form == "authors" else 1 / (1 + np.exp(-logits))


class MatchRewardSettings(TermSettings):
    form: Literal["bounded", "authors", "kl"] = Field("bounded", description="See the formulas in docs/methods.md.")
    classifier: str = Field("classifier", description="The part that scores states.")


class MatchReward(RewardTerm):
    Settings = MatchRewardSettings
    settings: MatchRewardSettings

    def __init__(self, settings: MatchRewardSettings, context: Context) -> None:
        super().__init__(settings, context)
        self._classifier = context.model(settings.classifier, MatchClassifier)

    def __call__(self, windows: Windows, reached: Array, discount: float) -> Array:
        return (1 - discount) * match_reward(self._classifier.logits(windows.next_readings), self.settings.form)

    def return_range(self, discount: float, ends_on_success: bool) -> tuple[float, float]:
        low, high = match_reward(np.array([-_MAX_LOGIT, _MAX_LOGIT]), self.settings.form)
        return min(float(low), 0.0), float(high)


class AsBackward(Pool):
    """Any step, shown with a backward goal: the matching policy only ever acts under those."""

    def __init__(self, settings: object, context: Context) -> None:
        super().__init__(settings, context)
        self._goals = np.array([self.task.backward_goal(context.rng) for _ in range(256)])

    def relabel(self, goal: Goal, rows: Array) -> None:
        goal.centre[:], goal.tolerance[:] = draw_rows(self._goals, len(rows), self.context.rng).swapaxes(0, 1)
