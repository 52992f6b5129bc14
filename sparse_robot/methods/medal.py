"""MEDAL (Sharma, Ahmad and Finn, 2022): the backward policy matches the forward demonstrations' states.

A classifier C tells demonstration states (1) from the backward policy's (0). The mean of log((1 - C) / C)
over the latter estimates the KL divergence between them. The backward reward is one of

    kl:       log(C / (1 - C))        authors:  -log(1 - C)        bounded:  C

times 1 - discount. Unlike the authors' code: timers keep their bootstrap, the negatives are recent, and C
sees where things are but not the goal.
"""

from typing import Literal

import numpy as np
from pydantic import Field

from sparse_robot.arrays import Array
from sparse_robot.experience.records import BACKWARD
from sparse_robot.experience.replay import Windows
from sparse_robot.learning.seams import Context, Plan, RewardTerm, TermSettings
from sparse_robot.methods.forward_backward import Alternating, AttemptSettings
from sparse_robot.methods.pools import Pool, draw_rows
from sparse_robot.methods.state_classifier import MAX_LOGIT, StateClassifier, match_reward
from sparse_robot.tasks.task import Goal

_POSITIVES, _NEGATIVES = "demonstrations/forward", "life/backward"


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


class MatchClassifier(StateClassifier):
    needs_pools = (_POSITIVES,)

    def _fit_once(self) -> None:
        replay = self.context.replay
        # Until the backward policy has acted, whatever else there is stands in for it.
        negatives = next(pool for name in (_NEGATIVES, "all") if len(pool := replay.pool(name)))
        self._classifier.fit(self._draw(replay.pool(_POSITIVES)), self._draw(negatives[-self.settings.latest :]))

    def _draw(self, pool: Array) -> Array:
        return self._states(draw_rows(pool, self.settings.batch_size, self.context.rng))

    def metrics(self) -> dict[str, float]:
        replay = self.context.replay
        rows = replay.pool(_NEGATIVES)[-self.settings.latest :]
        return {"divergence": -float(self.logits(replay.next_readings.values[rows]).mean())} if len(rows) else {}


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
        low, high = match_reward(np.array([-MAX_LOGIT, MAX_LOGIT]), self.settings.form)
        return min(float(low), 0.0), float(high)


class AsBackward(Pool):
    """Any step, shown with a backward goal: the matching policy only ever acts under those."""

    def __init__(self, settings: object, context: Context) -> None:
        super().__init__(settings, context)
        self._goals = np.array([self.task.backward_goal(context.rng) for _ in range(256)])

    def relabel(self, goal: Goal, rows: Array) -> None:
        goal.centre[:], goal.tolerance[:] = draw_rows(self._goals, len(rows), self.context.rng).swapaxes(0, 1)
