"""Tabletop organisation from EARL (Sharma et al., 2022): carry a mug to one of four places and go back.

Purely kinematic and in EARL's own units. Its 12-number observation is our readings followed by the goal.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.tasks.discs import GOAL, HAND, OBJECT, draw_discs
from sparse_robot.tasks.noise import CorrelatedNoise
from sparse_robot.tasks.task import Goal, Script, Task, TaskEnv

_GRIPPER, _MUG, _FLAGS = slice(0, 2), slice(2, 4), slice(4, 6)
_FREE, _HELD = -1.0, 0.0
_START = np.array([0, 0, 2.5, 0, _FREE, _FREE], np.float32)
_GOALS = np.array([[0, 0, -2.5, -1], [0, 0, -2.5, 1], [0, 0, 0, 2], [0, 0, 0, -2]], np.float32)
_STEP, _REACH, _EDGE = 0.2, 0.4, 2.8
# The single life of Chen, Sharma, Levine and Finn (2022).
_SHIFTED_MUG, _SHIFTED_SPREAD, _SHIFTED_GOALS, _MUG_ALONE = np.array([2.7, 1.5]), 0.15, 2, 0.15


class Tabletop(Task):
    """Actions: the gripper's step along x and y, then hold (above 0) or let go."""

    name = "tabletop"
    readings_size = 6
    action_size = 3
    has_gripper = True
    discount = 0.98
    segment_steps = 150
    episode_steps = 200
    ends_on_success = False
    start_region = Goal(_START[:4], np.full(4, 0.2, np.float32))
    shifts = ("shifted-start",)

    def make_env(self, render_mode: str | None = None) -> TabletopEnv:
        return TabletopEnv(self, render_mode)

    def forward_goal(self, rng: np.random.Generator) -> Goal:
        return self.goal_at(_GOALS[rng.integers(_SHIFTED_GOALS if self.shift else len(_GOALS))])

    def achieved(self, readings: Array) -> Array:
        return readings[..., :4]

    def within(self, achieved: Array, goal: Goal) -> Array:
        if self.shift:
            return np.asarray(np.linalg.norm((achieved - goal.centre)[..., _MUG], axis=-1) <= _MUG_ALONE)
        return goal.has_in_its_ellipse(achieved)

    def features(self, readings: Array, goal: Goal) -> Array:
        """The ways from gripper to mug and from each to its goal, as directions and distances."""
        to_mug = readings[..., _MUG] - readings[..., _GRIPPER]
        ways = np.concatenate([to_mug, goal.centre - readings[..., :4]], axis=-1)
        distances = np.hypot(ways[..., 0::2], ways[..., 1::2])
        directions = ways / (distances + _STEP).repeat(2, axis=-1)
        near = 2 * np.exp(-distances / _REACH) - 1
        return np.concatenate([directions, near, distances / _EDGE, readings[..., 4:5] * 2 + 1], axis=-1)

    def layout(self, readings: Array) -> Array:
        return readings[..., :5] / 2


class TabletopEnv(TaskEnv):
    def __init__(self, task: Tabletop, render_mode: str | None) -> None:
        super().__init__(task, _EDGE + _SHIFTED_SPREAD, render_mode)
        self._state = _START.astype(np.float64)

    def begin(self, spread: float = 1.0) -> Array:
        start, rng = _START.copy(), self.np_random
        if self.task.shift:
            start[_MUG] = _SHIFTED_MUG * [1, rng.choice([-1, 1])] + rng.uniform(-_SHIFTED_SPREAD, _SHIFTED_SPREAD, 2)
        return self.restore(start)

    def act(self, action: Array) -> Array:
        state, action = self._state, np.clip(np.nan_to_num(action), -1, 1)
        held = action[2] > 0 and (state[4] == _HELD or np.linalg.norm(state[_MUG] - state[_GRIPPER]) < _REACH)
        gripper = np.clip(state[_GRIPPER] + _STEP * action[:2], -_EDGE, _EDGE)
        if held:
            state[_MUG] = np.clip(state[_MUG] + gripper - state[_GRIPPER], -_EDGE, _EDGE)
        state[_GRIPPER], state[_FLAGS] = gripper, _HELD if held else _FREE
        return state.astype(np.float32)

    def truly_reached(self, goal: Goal) -> bool:
        return bool(self.task.reached(self._state, goal))

    def snapshot(self) -> Array:
        return self._state.copy()

    def restore(self, snapshot: Array) -> Array:
        self._state = snapshot.astype(np.float64)
        return self._state.astype(np.float32)

    def demonstrator(self, goal: Goal, rng: np.random.Generator) -> Script:
        noise = CorrelatedNoise(2, 0.8, rng)

        def carry(readings: Array) -> Array:
            mug_way = goal.centre[_MUG] - readings[_MUG]
            placed = np.linalg.norm(mug_way) < 0.08
            if placed:
                way = goal.centre[_GRIPPER] - readings[_GRIPPER]
            else:
                way = mug_way if readings[4] == _HELD else readings[_MUG] - readings[_GRIPPER]
            return np.append(np.clip(0.6 * way / _STEP, -0.6, 0.6) + 0.1 * noise(), -1 if placed else 1)

        return carry

    def render(self) -> Any:
        if self.render_mode != "rgb_array":
            return None
        goal, mug, gripper = self.goal.centre[_MUG], self._state[_MUG], self._state[_GRIPPER]
        return draw_discs(3, (goal, 0.25, GOAL), (mug, 0.18, OBJECT), (gripper, 0.1, HAND))
