"""A part of your own: a reward term that charges for large actions. `gentle.yaml` adds it to a method."""

from pydantic import Field

from sparse_robot.learning.seams import RewardTerm, TermSettings


class EffortCost(RewardTerm):
    class Settings(TermSettings):
        weight: float = Field(0.2, ge=0)

    def __call__(self, windows, reached, discount):
        actions = self.context.replay.actions.values[windows.rows]  # [B, n, actions]
        return -self.settings.weight * (1 - discount) * (actions**2).mean(axis=-1)

    def return_range(self, discount, ends_on_success):
        return -self.settings.weight, 0.0
