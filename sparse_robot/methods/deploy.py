"""The schedule of a deployed policy: the task with no noise, and between attempts its undoing."""

from dataclasses import replace

from sparse_robot.arrays import Array
from sparse_robot.learning.seams import AskForHelp, Plan
from sparse_robot.methods.forward_backward import ForwardBackward


class Deploy(ForwardBackward):
    def plan(self, readings: Array) -> Plan | AskForHelp:
        plan = super().plan(readings)
        if isinstance(plan, AskForHelp) or plan.script:
            return plan
        return replace(plan, probe=True, max_steps=self.task.episode_steps)
