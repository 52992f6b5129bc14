"""Exploration by correlated Gaussian noise on the policy's action.

    deviation = scale * u * (1 + growth * (steps so far / the time limit)^2),    u drawn for each segment

Calm segments succeed at precise work and wild ones find new things. An attempt that drags on has
probably jammed, so its noise grows until it tries something else.
"""

from pydantic import Field

from sparse_robot.arrays import Array
from sparse_robot.experience.records import Segment
from sparse_robot.learning.seams import ActionFilter, Context, Stage
from sparse_robot.tasks.noise import CorrelatedNoise
from sparse_robot.validation import Settings

_SEGMENT_FACTORS = (0.2, 1.4)


class ActionNoiseSettings(Settings):
    scale: float = Field(0.35, ge=0, le=10, description="Standard deviation, where actions span -1..1.")
    growth: float = Field(3.0, ge=0, le=100, description="The scale is 1 + this times as large by the time limit.")
    correlation: float = Field(0.5, ge=0, lt=1, description="From one step to the next.")


class ActionNoise(ActionFilter):
    Settings = ActionNoiseSettings
    settings: ActionNoiseSettings
    stage = Stage.NOISE

    def __init__(self, settings: ActionNoiseSettings, context: Context) -> None:
        super().__init__(settings, context)
        self._noise = CorrelatedNoise(self.task.action_size, settings.correlation, context.rng)
        self._scale = settings.scale

    def __call__(self, action: Array, readings: Array, segment: Segment) -> Array:
        steps = self.context.history.segment_steps(segment)
        if steps == 0:
            self._scale = self.settings.scale * self.context.rng.uniform(*_SEGMENT_FACTORS)
        lateness = min(steps / self.task.segment_steps, 1.0)
        return action + self._scale * (1 + self.settings.growth * lateness**2) * self._noise()
