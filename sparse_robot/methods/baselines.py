"""Schedules with no backward policy, to compare against."""

from dataclasses import replace

from sparse_robot.arrays import Array
from sparse_robot.learning.seams import AskForHelp, Plan
from sparse_robot.methods.forward_backward import ForwardAttempts


class Episodic(ForwardAttempts):
    """Ordinary reinforcement learning: somebody resets the scene after every attempt."""

    def plan(self, readings: Array) -> Plan | AskForHelp:
        history = self.context.history
        if history.segments > history.segments_at_last_reset:
            return AskForHelp("the episode is over", routine=True)
        return self.attempt(readings, self.task.forward_goal(self.context.rng))


class Naive(ForwardAttempts):
    """Pursues the forward goal for ever. Once there, it lingers and meets nothing new."""

    def plan(self, readings: Array) -> Plan:
        goal = self.task.forward_goal(self.context.rng)
        plan = self.attempt(readings, goal)
        return replace(plan, ends_on_success=not self.task.reached(readings, goal))
