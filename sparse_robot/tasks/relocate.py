"""Pick the cube from the right half of the tray, lift it over the ridge, and release it in the left half."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from sparse_robot.arm.safety import SafetyGate
from sparse_robot.arm.so101.kinematics import So101Kinematics
from sparse_robot.arrays import Array
from sparse_robot.sim.scene import Scene
from sparse_robot.tasks import tray_readings as at
from sparse_robot.tasks.noise import CorrelatedNoise
from sparse_robot.tasks.task import Goal, Script
from sparse_robot.tasks.tray import TrayTask
from sparse_robot.tasks.waypoints import Waypoints

if TYPE_CHECKING:
    from sparse_robot.sim.twin import Twin

_X = 0.2
_CUBE_M = 0.025
_HOME = np.array([_X - 0.019, 0.0, 0.055])  # over the ridge, where the hand hides neither half
_HOME_JITTER_M = 0.008
_START_MIDDLE = np.array([_X, -0.051, _CUBE_M / 2])
_START_RANGE = np.array([0.027, 0.031, 0])  # everywhere that the cube fits at any yaw


def _half(side: int) -> Goal:
    return Goal(
        np.array([_X, side * 0.058, _CUBE_M / 2, 0], np.float32), np.array([0.06, 0.05, 0.008, 0.5], np.float32)
    )


class Relocate(TrayTask):
    """Actions: the tool's step along x, y and z, then close (above 0) or open."""

    name = "relocate"
    action_size = 4
    has_gripper = True
    discount = 0.96
    segment_steps = 70
    episode_steps = 100
    scene = Scene(
        centre_x_m=_X, half_depth_m=0.045, half_width_m=0.1,
        wall_slope_rad=math.radians(40), near_wall_height_m=0.035, wall_height_m=0.075, ridge_height_m=0.02,
        object_shape="cube", object_width_m=_CUBE_M, object_height_m=_CUBE_M, object_mass_kg=0.019,
    )  # fmt: skip
    gate = SafetyGate(So101Kinematics(), np.array([_X - 0.056, -0.092, 0.01]), np.array([_X + 0.026, 0.092, 0.065]))
    start_region = _half(-1)
    goal_region = _half(1)
    tool_to_object = np.array([0.017, 0, 0], np.float32)

    def draw_start(self, rng: np.random.Generator, spread: float) -> tuple[Array, Array]:
        tool = _HOME + rng.uniform(-1, 1, 3) * _HOME_JITTER_M
        # A narrowed region shrinks towards the edge nearest the arm.
        return tool, _START_MIDDLE + (rng.uniform(-spread, spread, 3) - [1 - spread, 0, 0]) * _START_RANGE

    def command(self, action: Array) -> tuple[Array, bool]:
        return action[:3], bool(action[3] > 0)

    def can_place(self, readings: Array) -> bool:
        return bool(readings[at.HOLDING] and readings[at.OBJECT][1] < -0.01)

    def ready_move(self, readings: Array, rng: np.random.Generator) -> Script | None:
        here, carried = readings[at.TARGET], []
        if self.can_place(readings):
            spot = self.draw_start(rng, 1.0)[1] - [_CUBE_M / 2, 0, 0]
            carried = [np.array([*spot[:2], 0.028])]
            here = carried[0]
        elif np.abs(here - _HOME).max() <= _HOME_JITTER_M:
            return None
        clear = np.array([*here[:2], max(here[2], 0.036)])
        return Waypoints([*carried, clear, _HOME], self.gate, self.action_size, gripping=len(carried))

    def escape_move(self, readings: Array, rng: np.random.Generator) -> Script:
        """Lower the open hand beside the cube's last known place, and rake towards the middle of its half."""
        cube = readings[at.OBJECT]
        beside = np.array([cube[0] - 0.025, cube[1], 0]) + rng.uniform(-0.008, 0.008, 3)
        # The jaw pulls a far cube in, and the fixed finger pushes a near one out.
        middle = np.array([_X - (0.04 if cube[0] > _X else 0.005), math.copysign(0.05, cube[1]), 0]) + rng.uniform(
            -0.015, 0.015, 3
        )
        points = [(readings[at.TARGET], 0.045), (beside, 0.045), (beside, 0.01), (middle, 0.01), (middle, 0.04)]
        return Waypoints([*(np.array([*point[:2], z]) for point, z in points), _HOME], self.gate, self.action_size)

    def demonstrator(self, twin: Twin, goal: Goal, rng: np.random.Generator) -> Script:
        return _Demonstrator(twin, self.demonstrated_place(twin.object_position(), goal), rng, self.gate.max_step_m)

    def demonstrated_place(self, cube: Array, goal: Goal) -> Array:
        return np.array([cube[0], math.copysign(cube[1], goal.centre[1])])  # straight across the ridge


class _Demonstrator:
    """As clumsy as a person at a gamepad: a slow proportional controller with a wandering hand."""

    GAIN = 0.6
    TOP_SPEED = 0.6
    NOISE = 0.2

    def __init__(self, twin: Twin, place: Array, rng: np.random.Generator, max_step_m: float) -> None:
        self._twin = twin
        self._max_step_m = max_step_m
        self._noise = CorrelatedNoise(3, 0.8, rng)
        self._place = place
        self._released = False

    def __call__(self, readings: Array) -> Array:
        aim, closing = self._intent(readings)
        step = np.clip(self.GAIN * (aim - readings[at.TARGET]) / self._max_step_m, -self.TOP_SPEED, self.TOP_SPEED)
        return np.append(np.clip(step + self.NOISE * self._noise(), -1, 1), 1 if closing else -1)

    def _intent(self, readings: Array) -> tuple[Array, bool]:
        tool, cube = readings[at.TOOL], self._twin.object_position()
        if self._released:
            return np.array([tool[0], tool[1] * (tool[2] < 0.03), 0.06]), False
        if readings[at.HOLDING]:
            way = self._place - cube[:2]
            if np.abs(way).max() < 0.012:
                self._released = bool(cube[2] < 0.022)
                return np.array([*(tool[:2] + way), 0.012]), not self._released
            below_ridge = cube[2] < 0.034 and cube[1] * self._place[1] < 0
            return np.array([*(tool[:2] + (0 if below_ridge else way)), 0.052]), True
        grasp = np.array([cube[0] - 0.021, cube[1], 0.012])
        off = np.abs(grasp - tool)
        if readings[at.CLOSING] and readings[at.JAW] > 0.09:
            return tool, True
        if off[:2].max() > (0.006 if tool[2] > 0.032 else 0.012) or (readings[at.JAW] < 0.3 and tool[2] < 0.04):
            return np.array([*grasp[:2], 0.045]), False
        return grasp, bool(off[2] < 0.006)
