"""What MEDAL's and QWALE's classifiers share: each tells states worth being in (1) from those that the robot is in."""

from abc import abstractmethod

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from sparse_robot.arrays import Array
from sparse_robot.learning.classifier import Classifier
from sparse_robot.learning.seams import Context, Scorer
from sparse_robot.validation import Settings

MAX_LOGIT = 5.0


class StateClassifierSettings(Settings):
    width: int = Field(128, ge=1, le=4096, description="Hidden units.")
    learning_rate: float = Field(1e-3, gt=0, le=1, description="Of the classifier.")
    batch_size: int = Field(128, ge=1, le=65536, description="States of each class in a step.")
    fit_every: int = Field(5, ge=1, description="Updates of the learner to one of the classifier.")
    latest: int = Field(3000, ge=1, description="How many of the robot's newest states are negatives.")


class StateClassifier(Scorer):
    Settings = StateClassifierSettings
    settings: StateClassifierSettings

    def __init__(self, settings: StateClassifierSettings, context: Context) -> None:
        super().__init__(settings, context)
        inputs = len(self.task.layout(np.zeros(self.task.readings_size, np.float32)))
        self._classifier = Classifier(inputs, settings.width, settings.learning_rate, context.rng)
        self._calls = torch.zeros((), dtype=torch.int64)

    def logits(self, readings: Array) -> Array:
        return self._classifier.logits(self.task.layout(readings)).clip(-MAX_LOGIT, MAX_LOGIT)

    def score(self, readings: Array) -> float:
        return float(match_reward(self.logits(readings), "bounded"))

    def fit(self) -> None:
        if int(self._calls.add_(1)) % self.settings.fit_every == 0:
            self._fit_once()

    @abstractmethod
    def _fit_once(self) -> None: ...

    def _states(self, rows: Array) -> Array:
        return self.task.layout(self.context.replay.next_readings.values[rows])

    def tensors(self) -> dict[str, Tensor]:
        return self._classifier.tensors() | {"calls": self._calls}


def match_reward(logits: Array, form: str) -> Array:
    if form == "kl":
        return logits
    return np.logaddexp(0, logits) if form == "authors" else 1 / (1 + np.exp(-logits))
