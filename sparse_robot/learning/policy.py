"""An actor network as a function from readings to an action."""

import numpy as np
import torch
from torch import Tensor

from sparse_robot.arrays import Array
from sparse_robot.learning.batch import as_tensor
from sparse_robot.learning.networks import Mlp
from sparse_robot.learning.settings import LearnerSettings
from sparse_robot.tasks.task import Goal, Task

_START_LOG_DEVIATION = -0.5


def make_actor(task: Task, settings: LearnerSettings) -> Mlp:
    features = task.features(np.zeros(task.readings_size, np.float32), task.start_region)
    return Mlp([len(features), *[settings.width] * settings.depth, 2 * task.action_size])


def mean_action(outputs: Tensor) -> Tensor:
    return outputs.chunk(2, dim=-1)[0].tanh()


def sample_action(outputs: Tensor, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """A draw from the squashed Gaussian that the actor's outputs describe, and the log of its deviation."""
    mean, raw = outputs.chunk(2, dim=-1)
    log_deviation = (raw + _START_LOG_DEVIATION).clamp(-5, 1)
    noise = torch.from_numpy(rng.standard_normal(mean.shape, np.float32)).to(mean.device)
    return torch.addcmul(mean, log_deviation.exp(), noise).tanh(), log_deviation


class Policy:
    """It keeps its own copy of the weights."""

    def __init__(self, task: Task, settings: LearnerSettings) -> None:
        self.task = task
        self._network = make_actor(task, settings)

    @property
    def weights(self) -> Tensor:
        return self._network.flat

    def act(self, readings: Array, goal: Goal, rng: np.random.Generator | None = None) -> Array:
        """In -1..1: the likeliest action, or with `rng` a draw."""
        outputs = self._network(as_tensor(self.task.features(readings, goal)[None]))[0, 0]
        action = mean_action(outputs) if rng is None else sample_action(outputs, rng)[0]
        return np.asarray(action.numpy() * self.task.action_signs(goal), np.float32)

    def __call__(self, observation: dict[str, Array]) -> Array:
        """The action for an observation of the task's Gymnasium environment, in that environment's range."""
        goal = self.task.goal_at(np.asarray(observation["desired_goal"], np.float32))
        return self.task.to_action_space(self.act(self.task.readings_of(observation), goal))
