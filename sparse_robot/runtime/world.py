"""Where an actor's steps are carried out: here, or in the `arm` node."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np
from pydantic import Field

from sparse_robot.advice.takeover import Wish
from sparse_robot.arm.clock import Ticker
from sparse_robot.arrays import Array
from sparse_robot.errors import UserError
from sparse_robot.tasks.task import Task, TaskEnv
from sparse_robot.validation import Settings


class TwinSettings(Settings):
    speed: float = Field(1.0, ge=0, le=1000, description="In multiples of real time. 0 waits for no clock.")
    gui: bool = Field(False, description="Whether to show the twin in a window.")

    def check_fits(self, robot: str) -> None:
        if robot != "twin" and self.speed != 1:
            raise UserError(f"speed is {self.speed:g}, but only the twin can leave real time.")


class Choice(NamedTuple):
    action: Array
    wish: Wish | None  # if a person chose it


class World(Protocol):
    task: Task

    def seed(self, rng: np.random.Generator) -> None: ...

    def begin(self) -> Array: ...

    def restore(self, snapshot: Array) -> Array | None: ...

    def get_help(self, reason: str) -> Array: ...

    def snapshot(self) -> Array: ...

    def evidence(self) -> bytes | None: ...

    def take_notes(self) -> list[dict[str, Any]]: ...

    def perform(self, choose: Callable[[], Choice]) -> tuple[Choice, Array] | None:
        """The choice that stood at the tick and the readings after it, or None if the step was called off."""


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

    def get_help(self, reason: str) -> Array:
        return self._env.get_help(reason)

    def take_notes(self) -> list[dict[str, Any]]:
        return self._env.take_notes()

    def evidence(self) -> bytes | None:
        return self._env.evidence()

    def snapshot(self) -> Array:
        return self._env.snapshot()

    def perform(self, choose: Callable[[], Choice]) -> tuple[Choice, Array]:
        if self._ticker:
            time.sleep(max(self._ticker.seconds_left(), 0))
            self._ticker.tick()
        choice = choose()
        return choice, self._env.act(choice.action)
