"""Notices a life that has stalled and gets it going again, or asks for help if the object is lost."""

import itertools

from pydantic import Field

from sparse_robot.arrays import Array
from sparse_robot.experience.records import ESCAPE
from sparse_robot.learning.seams import AskForHelp, Plan, Schedule, ScheduleSettings
from sparse_robot.tasks.noise import CorrelatedNoise
from sparse_robot.tasks.task import Script


class UnstuckSettings(ScheduleSettings):
    share: float = Field(0.0, ge=0, le=0, description="It only ever interrupts.")
    patience: int = Field(3, ge=1, le=20, description="Failed attempts in a row that make a stall.")


class Unstuck(Schedule):
    """After a stall comes an escape: the task's own blind move, or else a random walk."""

    Settings = UnstuckSettings
    settings: UnstuckSettings

    def interruption(self, readings: Array) -> Plan | AskForHelp | None:
        history, task, rng = self.context.history, self.task, self.context.rng
        stalled = list(
            itertools.takewhile(
                lambda each: not each.success and each.segment.number >= history.segments_at_last_reset,
                reversed(history.outcomes),
            )
        )
        after_escapes = [each.last_readings for each in reversed(stalled) if each.segment.phase == ESCAPE]
        if stalled and stalled[0].segment.phase == ESCAPE and task.is_lost(after_escapes):
            return AskForHelp("the object is lost or out of reach")
        since_escape = itertools.takewhile(lambda each: each.segment.phase != ESCAPE, stalled)
        if sum(each.by_policy for each in since_escape) < self.settings.patience:
            return None
        script = task.escape_move(readings, rng) or self._random_walk()
        return Plan(ESCAPE, task.forward_goal(rng), task.segment_steps, ends_on_success=False, script=script)

    def _random_walk(self) -> Script:
        noise = CorrelatedNoise(self.task.action_size, 0.9, self.context.rng)
        steps = iter(range(max(self.task.segment_steps // 3, 1)))
        return lambda _: None if next(steps, None) is None else noise()
