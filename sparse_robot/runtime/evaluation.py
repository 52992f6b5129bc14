"""Deployed success: a frozen policy in a world of its own, on fixed seeds, judged by simulator truth."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.tasks.task import Goal, TaskEnv

_Z = 1.959964

Act = Callable[[Array, Goal], Array]


class Evaluation(NamedTuple):
    success: float
    mean_steps: float  # a failed episode counts as its limit
    episodes: int
    source: str

    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        weight = _Z**2 / self.episodes
        middle = self.success + weight / 2
        half = math.sqrt(weight * self.success * (1 - self.success) + weight**2 / 4)
        return max((middle - half) / (1 + weight), 0), min((middle + half) / (1 + weight), 1)

    def figures(self) -> dict[str, Any]:
        return self._asdict() | {"interval": [round(end, 4) for end in self.interval()]}

    def describe(self, checkpoint: str) -> str:
        low, high = self.interval()
        return (
            f"The {checkpoint} policy succeeded in {self.success:.0%} of {self.episodes} episodes ({self.source}), "
            f"in {self.mean_steps:.1f} steps on average. The 95% Wilson interval is {low:.1%} to {high:.1%}."
        )


def episode_seed(seed: int, number: int) -> int:
    return int(np.random.default_rng([seed, number, *b"evaluation"]).integers(2**63))


def episode(env: TaskEnv, act: Act, seed: int, number: int) -> Iterator[bool]:
    """Yields after each step whether the task is done, and stops when it is."""
    readings = env.reset(seed=episode_seed(seed, number))[0]["observation"]
    for _ in range(env.task.episode_steps):
        readings = env.act(act(readings, env.goal))
        yield (done := env.truly_reached(env.goal))
        if done:
            return


def evaluate(env: TaskEnv, act: Act, episodes: int, seed: int = 0) -> Evaluation:
    results = [list(episode(env, act, seed, number)) for number in range(episodes)]
    success = sum(result[-1] for result in results) / episodes
    return Evaluation(success, sum(map(len, results)) / episodes, episodes, env.task.source)
