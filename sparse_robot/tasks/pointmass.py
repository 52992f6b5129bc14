"""The pointmass of Chen, Sharma, Levine and Finn (2022): go from the origin to the right wall. In their units."""

from __future__ import annotations

from typing import Any

import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.tasks.discs import GOAL, OBJECT, draw_discs
from sparse_robot.tasks.noise import CorrelatedNoise
from sparse_robot.tasks.task import Goal, Script, Task, TaskEnv

_EDGES = np.array([100.0, 200.0])
_START_SPREAD = 0.2
_WIND_X, _WIND_Y = -0.2, (0.8, 0.9)


class Pointmass(Task):
    """Actions: the step along x and y."""

    name = "pointmass"
    readings_size = 2
    action_size = 2
    discount = 0.99
    segment_steps = 300
    episode_steps = 1000
    start_region = Goal(np.zeros(2, np.float32), np.full(2, 2, np.float32))
    shifts = ("wind",)

    def make_env(self, render_mode: str | None = None) -> PointmassEnv:
        return PointmassEnv(self, render_mode)

    def forward_goal(self, rng: np.random.Generator) -> Goal:
        return self.goal_at(np.array([_EDGES[0], 0], np.float32))

    def achieved(self, readings: Array) -> Array:
        return readings

    def within(self, achieved: Array, goal: Goal) -> Array:
        return goal.has_in_its_ellipse(achieved)

    def features(self, readings: Array, goal: Goal) -> Array:
        """Position and goal, as the authors' networks get them, but scaled."""
        return np.concatenate(np.broadcast_arrays(readings - goal.centre, goal.centre), axis=-1) / 25

    def layout(self, readings: Array) -> Array:
        return readings / 25


class PointmassEnv(TaskEnv):
    def __init__(self, task: Pointmass, render_mode: str | None) -> None:
        super().__init__(task, _EDGES.max() + 0.001, render_mode)
        self._position = np.zeros(2)

    def begin(self, spread: float = 1.0) -> Array:
        return self.restore(self.np_random.uniform(-spread, spread, 2) * _START_SPREAD)

    def act(self, action: Array) -> Array:
        wind = (_WIND_X, self.np_random.uniform(*_WIND_Y)) if self.task.shift else (0, 0)
        return self.restore(np.clip(self._position + np.clip(np.nan_to_num(action), -1, 1) + wind, -_EDGES, _EDGES))

    def truly_reached(self, goal: Goal) -> bool:
        return bool(self.task.reached(self._position, goal))

    def snapshot(self) -> Array:
        return self._position

    def restore(self, snapshot: Array) -> Array:
        self._position = snapshot.astype(np.float64)
        return self._position.astype(np.float32)

    def demonstrator(self, goal: Goal, rng: np.random.Generator) -> Script:
        noise = CorrelatedNoise(2, 0.8, rng)

        def steer(readings: Array) -> Array:
            way = goal.centre - readings
            return way / max(float(np.linalg.norm(way)), 1) + 0.1 * noise()

        return steer

    def render(self) -> Any:
        if self.render_mode != "rgb_array":
            return None
        return draw_discs(210, (self.goal.centre, 12, GOAL), (self._position, 8, OBJECT))
