"""Forward-backward learning (Han et al., 2015; Eysenbach et al., 2018): do the task, undo it, and again.

One goal-conditioned network serves both directions, and a hand-over on the timer keeps its bootstrap
(RISC; Patil et al., 2024). A direction whose work is already done is skipped.
"""

import itertools

from pydantic import Field

from sparse_robot.arrays import Array
from sparse_robot.experience.records import BACKWARD, FORWARD
from sparse_robot.learning.seams import AskForHelp, Plan, Schedule, ScheduleSettings
from sparse_robot.tasks.task import Goal, Script


class AttemptSettings(ScheduleSettings):
    probe_every: int = Field(2, ge=1, le=50, description="Every such forward attempt from the start is noise-free.")


class ForwardAttempts(Schedule):
    """What schedules that try the forward task share."""

    Settings = AttemptSettings

    def attempt(self, readings: Array, goal: Goal) -> Plan:
        earlier = (each.segment for each in reversed(self.context.history.outcomes) if each.segment.phase == FORWARD)
        due = not any(segment.probe for segment in itertools.islice(earlier, self.settings.probe_every - 1))
        return Plan(FORWARD, goal, self.task.segment_steps, probe=due and self.task.at_start(readings))


class ForwardBackward(ForwardAttempts):
    def plan(self, readings: Array) -> Plan | AskForHelp:
        task, outcomes = self.task, self.context.history.outcomes
        goal = task.forward_goal(self.context.rng)
        last_phase = next((each.segment.phase for each in reversed(outcomes) if each.by_policy), BACKWARD)
        if task.reached(readings, goal) or (last_phase == FORWARD and not task.at_start(readings)):
            return self.undo(readings)
        if outcomes and outcomes[-1].by_policy and (script := self.ready_move(readings)):
            return Plan("ready", goal, task.segment_steps, ends_on_success=False, script=script)
        return self.attempt(readings, goal)

    def ready_move(self, readings: Array) -> Script | None:
        return self.task.ready_move(readings)

    def undo(self, readings: Array) -> Plan:
        goal = self.task.backward_goal(self.context.rng)
        return Plan(BACKWARD, goal, self.task.segment_steps, hand_over=self.task.at_start)
