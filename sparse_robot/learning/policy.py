"""An actor network as a function from readings to an action."""

import numpy as np
from torch import Tensor

from sparse_robot.arrays import Array
from sparse_robot.learning.batch import as_tensor
from sparse_robot.learning.networks import Mlp
from sparse_robot.learning.settings import LearnerSettings
from sparse_robot.tasks.task import Goal, Task


def make_actor(task: Task, settings: LearnerSettings) -> Mlp:
    features = task.features(np.zeros(task.readings_size, np.float32), task.start_region)
    return Mlp([len(features), *[settings.width] * settings.depth, task.action_size])


class Policy:
    """Deterministic. It keeps its own copy of the weights."""

    def __init__(self, task: Task, settings: LearnerSettings) -> None:
        self.task = task
        self._network = make_actor(task, settings)

    @property
    def weights(self) -> Tensor:
        return self._network.flat

    def act(self, readings: Array, goal: Goal) -> Array:
        """In -1..1."""
        features = as_tensor(self.task.features(readings, goal)[None])
        return np.asarray(np.tanh(self._network(features).numpy()[0, 0]) * self.task.action_signs(goal), np.float32)

    def __call__(self, observation: dict[str, Array]) -> Array:
        """The action for an observation of the task's Gymnasium environment, in that environment's range."""
        goal = self.task.goal_at(np.asarray(observation["desired_goal"], np.float32))
        return self.task.to_action_space(self.act(self.task.readings_of(observation), goal))
