"""Deployed success: a frozen policy in a world of its own, on fixed seeds, judged by simulator truth."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.tasks.task import Goal, TaskEnv

Act = Callable[[Array, Goal], Array]


class Evaluation(NamedTuple):
    success: float
    mean_steps: float  # a failed episode counts as its limit
    episodes: int
    source: str


def episode(env: TaskEnv, act: Act, seed: int, number: int) -> Iterator[bool]:
    """Yields after each step whether the task is done, and stops when it is."""
    readings = env.reset(seed=int(np.random.default_rng([seed, number, *b"evaluation"]).integers(2**63)))[0][
        "observation"
    ]
    for _ in range(env.task.episode_steps):
        readings = env.act(act(readings, env.goal))
        yield (done := env.truly_reached(env.goal))
        if done:
            return


def evaluate(env: TaskEnv, act: Act, episodes: int, seed: int = 0) -> Evaluation:
    results = [list(episode(env, act, seed, number)) for number in range(episodes)]
    success = sum(result[-1] for result in results) / episodes
    return Evaluation(success, sum(map(len, results)) / episodes, episodes, env.task.source)
