"""Where an actor's steps are carried out: here, or in the `arm` node."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from pydantic import Field

from sparse_robot.advice.takeover import Wish
from sparse_robot.arrays import Array
from sparse_robot.tasks.task import Task, TaskEnv
from sparse_robot.validation import Settings


class TwinSettings(Settings):
    speed: float = Field(1.0, ge=0, le=1000, description="In multiples of real time. 0 waits for no clock.")
    gui: bool = Field(False, description="Whether to show the twin in a window.")


class Choice(NamedTuple):
    action: Array
    wish: Wish | None  # if a person chose it


class SceneLost(Exception):
    """The world started afresh, and must be entered again."""


class World(Protocol):
    task: Task

    def seed(self, rng: np.random.Generator) -> None: ...

    def begin(self) -> Array: ...

    def restore(self, snapshot: Array) -> Array | None: ...

    def snapshot(self) -> Array: ...

    def perform(self, choose: Callable[[], Choice]) -> tuple[Choice, Array] | None:
        """The choice that stood at the tick and the readings after it, or None if the step was called off."""


class Ticker:
    """Ticks keep to a grid, so that delays do not add up. After a hold the grid starts anew, with no catching up."""

    def __init__(self, period_s: float, speed: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._robot_s = period_s / speed if speed else 0.0
        self._human_s = period_s  # a person steers in real time
        self.longest_period_s = max(self._robot_s, period_s)
        self._clock = clock
        self._last = -math.inf

    def seconds_left(self, human: bool = False) -> float:
        return self._last + (self._human_s if human else self._robot_s) - self._clock()

    def tick(self, human: bool = False) -> None:
        late_s = -self.seconds_left(human)
        on_grid = late_s < (self._human_s if human else self._robot_s) / 4
        self._last = self._clock() - (late_s if on_grid else 0)


class LocalWorld:
    def __init__(self, env: TaskEnv, speed: float = 0) -> None:
        self._env, self.task = env, env.task
        self._ticker = Ticker(env.task.period_s, speed) if speed else None

    def seed(self, rng: np.random.Generator) -> None:
        self._env.np_random = rng

    def begin(self) -> Array:
        return self._env.begin()

    def restore(self, snapshot: Array) -> Array | None:
        return self._env.restore(snapshot)

    def snapshot(self) -> Array:
        return self._env.snapshot()

    def perform(self, choose: Callable[[], Choice]) -> tuple[Choice, Array]:
        if self._ticker:
            time.sleep(max(self._ticker.seconds_left(), 0))
            self._ticker.tick()
        choice = choose()
        return choice, self._env.act(choice.action)
