"""The sparse reward: 1 on a step that reaches the segment's goal, else 0."""

from sparse_robot.arrays import Array
from sparse_robot.experience.replay import Windows
from sparse_robot.learning.seams import RewardTerm


class TaskReward(RewardTerm):
    def __call__(self, windows: Windows, reached: Array, discount: float) -> Array:
        return reached

    def return_range(self, discount: float, ends_on_success: bool) -> tuple[float, float]:
        return 0.0, 1.0 if ends_on_success else 1 / (1 - discount)
