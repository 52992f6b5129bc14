"""Forward-backward learning (Han et al., 2015; Eysenbach et al., 2018): do the task, undo it, and again.

One goal-conditioned network serves both directions, and a hand-over on the timer keeps its bootstrap
(RISC; Patil et al., 2024). A direction whose work is already done is skipped.
"""

import itertools
from abc import ABC, abstractmethod
from typing import ClassVar

from pydantic import Field

from sparse_robot.arrays import Array
from sparse_robot.experience.records import BACKWARD, FORWARD, READY
from sparse_robot.learning.seams import AskForHelp, Plan, Schedule, ScheduleSettings, SettingsClass
from sparse_robot.tasks.task import Goal


class AttemptSettings(ScheduleSettings):
    probe_every: int = Field(2, ge=1, le=50, description="Every such forward attempt from the start is noise-free.")


class ForwardAttempts(Schedule):
    """What schedules that try the forward task share."""

    Settings: ClassVar[SettingsClass] = AttemptSettings

    def probe_is_due(self) -> bool:
        earlier = (each.segment for each in reversed(self.context.history.outcomes) if each.segment.phase == FORWARD)
        return not any(segment.probe for segment in itertools.islice(earlier, self.settings.probe_every - 1))

    def attempt(self, readings: Array, goal: Goal) -> Plan:
        return Plan(FORWARD, goal, self.task.segment_steps, probe=self.probe_is_due() and self.task.at_start(readings))


class Alternating(ForwardAttempts, ABC):
    """Forward and backward in turn, with the task's ready move before a forward attempt."""

    def plan(self, readings: Array) -> Plan | AskForHelp:
        task, outcomes = self.task, self.context.history.outcomes
        goal = task.forward_goal(self.context.rng)
        last_phase = next((each.segment.phase for each in reversed(outcomes) if each.by_policy), BACKWARD)
        if task.reached(readings, goal) or (last_phase == FORWARD and not task.at_start(readings)):
            return self.undo()
        wants_ready = outcomes and outcomes[-1].by_policy and self.wants_ready_move()
        if wants_ready and (script := task.ready_move(readings, self.context.rng)):
            return Plan(READY, goal, task.segment_steps, ends_on_success=False, script=script)
        return self.attempt(readings, goal)

    def wants_ready_move(self) -> bool:
        return True

    @abstractmethod
    def undo(self) -> Plan: ...


class ForwardBackwardSettings(AttemptSettings):
    scatter: float = Field(0.5, ge=0, le=1, description="The share of undoings that end at a random start.")


class ForwardBackward(Alternating):
    """A good backward policy stops at the nearest edge of the start region, so forward practice would never see
    the rest. Where the task can, some backward attempts therefore hand the object to the ready move to put down.
    """

    Settings = ForwardBackwardSettings

    def undo(self) -> Plan:
        task, rng = self.task, self.context.rng
        hand_over = task.can_place if rng.random() < self.settings.scatter else None
        return Plan(BACKWARD, task.backward_goal(rng), task.segment_steps, hand_over=hand_over)
