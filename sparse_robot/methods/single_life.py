"""One life in a changed world (Chen, Sharma, Levine and Finn, 2022): one goal, no undoing, no blind move, no help."""

from pydantic import Field

from sparse_robot.arrays import Array
from sparse_robot.experience.records import FORWARD, Segment
from sparse_robot.learning.seams import ActionFilter, Context, Plan, Schedule, Stage
from sparse_robot.tasks.noise import CorrelatedNoise
from sparse_robot.validation import Settings


class SingleLife(Schedule):
    """Its segments only bound the learner's windows. Once at the goal, it tries to stay."""

    is_exclusive = True
    needs_pools = ("prior",)

    def plan(self, readings: Array) -> Plan:
        task, earlier = self.task, self.context.history.forward_segment
        goal = earlier.goal if earlier else task.forward_goal(self.context.rng)
        return Plan(FORWARD, goal, task.segment_steps, ends_on_success=not task.reached(readings, goal))


class NoiseSettings(Settings):
    deviation: float = Field(0.2, ge=0, le=10, description="Of each action, which spans -1..1.")
    correlation: float = Field(0.8, ge=0, lt=1, description="Between one step's noise and the next's.")


class Noise(ActionFilter):
    """A trained policy is too sure of itself to find out what has changed."""

    Settings = NoiseSettings
    settings: NoiseSettings
    stage = Stage.NOISE

    def __init__(self, settings: NoiseSettings, context: Context) -> None:
        super().__init__(settings, context)
        self._noise = CorrelatedNoise(self.task.action_size, settings.correlation, context.rng)

    def __call__(self, action: Array, readings: Array, segment: Segment) -> Array:
        # Stretched first, or noise and clipping would keep a full action from ever being held.
        return action + self.settings.deviation * (action + self._noise())
