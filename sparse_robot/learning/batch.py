"""From windows of raw steps to what an update needs."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from sparse_robot.arrays import Array
from sparse_robot.experience.replay import Windows
from sparse_robot.learning.networks import CPU
from sparse_robot.tasks.task import Goal, Task


class Batch(NamedTuple):
    """The target is `returns + bootstrap * Q(next_features)`. Actions are as the networks see them."""

    windows: Windows
    features: Tensor
    actions: Tensor
    returns: Tensor
    bootstrap: Tensor
    next_features: Tensor


def as_tensor(values: Array, device: torch.device = CPU) -> Tensor:
    return torch.from_numpy(values.astype(np.float32, copy=False)).to(device)


def reached_at_each_step(task: Task, windows: Windows) -> Array:
    return task.reached(windows.next_readings, Goal(windows.goal.centre[:, None], windows.goal.tolerance[:, None]))


def network_actions(task: Task, windows: Windows, device: torch.device = CPU) -> Tensor:
    return as_tensor(windows.actions * task.action_signs(windows.goal), device)


def fold(
    task: Task, windows: Windows, rewards: Array, terminated: Array, discount: float, device: torch.device = CPU
) -> Batch:
    """Cut each window at its first terminal step, then sum it. The end of a segment alone still bootstraps."""
    live = windows.mask & (np.cumsum(terminated, axis=1) == terminated)
    lengths = live.sum(axis=1)
    last = np.arange(len(lengths)), lengths - 1
    returns = np.where(live, rewards, 0) @ discount ** np.arange(live.shape[1])
    bootstrap = discount**lengths * ~terminated[last]
    ends = np.stack([windows.readings, windows.next_readings[last]])
    features, actions = as_tensor(task.features(ends, windows.goal), device), network_actions(task, windows, device)
    return Batch(windows, features[0], actions, as_tensor(returns, device), as_tensor(bootstrap, device), features[1])
