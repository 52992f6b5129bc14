"""QWALE (Chen, Sharma, Levine and Finn, 2022): a life is led back to the states of its prior data.

A classifier C tells prior states (1) from this life's (0), and the reward is r - log(1 - C). Each prior state counts
exp(sharpness * (q - b)), where q is its value to the prior run's networks, scaled to 0..1, and b that of the present.
"""

import functools

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from sparse_robot.arrays import Array
from sparse_robot.experience.replay import Windows
from sparse_robot.learning.actor_critic import make_critics
from sparse_robot.learning.batch import as_tensor
from sparse_robot.learning.policy import make_actor, mean_action
from sparse_robot.learning.seams import Context, RewardTerm, TermSettings
from sparse_robot.methods.pools import draw_rows
from sparse_robot.methods.state_classifier import (
    MAX_LOGIT,
    StateClassifier,
    StateClassifierSettings,
    match_reward,
)

_POSITIVES = "prior/forward"
_RECENT_STEPS = 100


class FamiliaritySettings(StateClassifierSettings):
    sharpness: float = Field(0.0, ge=0, le=20, description="The best prior state counts e to this times the worst.")


class Familiarity(StateClassifier):
    Settings = FamiliaritySettings
    settings: FamiliaritySettings
    needs_pools = (_POSITIVES,)
    starts_as = (("prior_actor", "task/steady_actor"), ("prior_critics", "task/critics"))

    def __init__(self, settings: FamiliaritySettings, context: Context) -> None:
        super().__init__(settings, context)
        self._actor, self._critics = make_actor(self.task, context.learner), make_critics(self.task, context.learner)

    def _fit_once(self) -> None:
        replay, rng, settings = self.context.replay, self.context.rng, self.settings
        if not len(life := replay.pool("life")):
            return
        places = rng.integers(len(replay.pool(_POSITIVES)), size=settings.batch_size)
        negatives = self._states(draw_rows(life, settings.batch_size, rng, settings.latest))
        self._classifier.fit(self._states(replay.pool(_POSITIVES)[places]), negatives, self.weights(places))

    def weights(self, places: Array) -> Array | None:
        """Of the prior's forward steps with these numbers."""
        if not self.settings.sharpness:
            return None
        values, least, span = self._prior_values
        present = np.clip((self._values(self.context.replay.pool("life")[-1:]) - least) / span, 0, 1)
        return np.exp(self.settings.sharpness * ((values[places] - least) / span - present))

    @functools.cached_property
    def _prior_values(self) -> tuple[Array, float, float]:
        values = self._values(self.context.replay.pool(_POSITIVES))
        return values, float(values.min()), max(float(np.ptp(values)), 1e-6)

    def _values(self, rows: Array) -> Array:
        """For this life's goal, whichever a step was taken for."""
        segment = self.context.history.forward_segment
        assert segment
        features = as_tensor(self.task.features(self.context.replay.next_readings.values[rows], segment.goal))
        return self._critics(torch.cat([features, mean_action(self._actor(features)[0])], dim=1)).mean((0, 2)).numpy()

    def tensors(self) -> dict[str, Tensor]:
        return super().tensors() | {"prior_actor": self._actor.flat, "prior_critics": self._critics.flat}

    def metrics(self) -> dict[str, float]:
        readings = self.context.replay.next_readings.values[self.context.replay.pool("life")[-_RECENT_STEPS:]]
        return {"familiarity": float(match_reward(self.logits(readings), "bounded").mean())} if len(readings) else {}


class FamiliarityRewardSettings(TermSettings):
    weight: float = Field(1.0, ge=0, le=1000, description="Of -log(1 - C), against the task's reward.")
    shaping: float = Field(0.5, ge=0, le=1000, description="Of C's logit as a potential.")
    classifier: str = Field("classifier", description="The part that scores states.")


class FamiliarityReward(RewardTerm):
    """The goal counts as a wholly familiar state that is never left. Otherwise it would pay to stop just short of it.

    Far from the prior, -log(1 - C) is flat. The logit is not, and as a potential (Ng et al., 1999) it shows the way
    back without changing which policy is best.
    """

    Settings = FamiliarityRewardSettings
    settings: FamiliarityRewardSettings

    def __init__(self, settings: FamiliarityRewardSettings, context: Context) -> None:
        super().__init__(settings, context)
        self._classifier = context.model(settings.classifier, Familiarity)
        self._most = settings.weight * float(match_reward(np.array(MAX_LOGIT), "authors"))

    def __call__(self, windows: Windows, reached: Array, discount: float) -> Array:
        logits = self._classifier.logits(np.hstack([windows.readings[:, None], windows.next_readings]))
        potentials = self.settings.shaping * (logits - MAX_LOGIT)
        bonus = (1 - discount) * self.settings.weight * match_reward(logits[:, 1:], "authors")
        return np.where(reached, self._most, bonus + discount * potentials[:, 1:]) - potentials[:, :-1]

    def return_range(self, discount: float, ends_on_success: bool) -> tuple[float, float]:
        most = self._most + 2 * MAX_LOGIT * self.settings.shaping
        return 0.0, most if ends_on_success else most / (1 - discount)
