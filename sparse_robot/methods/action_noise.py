"""Exploration by correlated Gaussian noise on the policy's action."""

from pydantic import Field

from sparse_robot.arrays import Array
from sparse_robot.experience.records import Segment
from sparse_robot.learning.seams import ActionFilter, Context, Stage
from sparse_robot.tasks.noise import CorrelatedNoise
from sparse_robot.validation import Settings


class ActionNoiseSettings(Settings):
    scale: float = Field(0.35, ge=0, le=10, description="Standard deviation, where actions span -1..1.")
    growth: float = Field(3.0, ge=0, le=100, description="The scale is 1 + this times as large by the time limit.")
    correlation: float = Field(0.5, ge=0, lt=1, description="From one step to the next.")


class ActionNoise(ActionFilter):
    Settings = ActionNoiseSettings
    stage = Stage.NOISE

    def __init__(self, settings: ActionNoiseSettings, context: Context) -> None:
        super().__init__(settings, context)
        self._noise = CorrelatedNoise(self.task.action_size, settings.correlation, context.rng)

    def __call__(self, action: Array, readings: Array, segment: Segment) -> Array:
        lateness = self.context.history.segment_steps(segment) / self.task.segment_steps
        return action + self.settings.scale * (1 + self.settings.growth * lateness**2) * self._noise()
