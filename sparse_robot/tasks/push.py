"""Slide the puck from a zone in the right half of the tray to a zone in the left half."""

from __future__ import annotations

import cmath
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
_PUCK_HEIGHT_M = 0.024
_TOOL_HEIGHT_M = 0.016
_ZONE_M = 0.02
_HAND_MIDDLE = np.array([0.009, 0, 0], np.float32)
_LET_GO_M = 0.036
_STILL_M = 0.003  # in a step
_CLEAR_M = 0.05  # between the middles of hand and puck, at which they cannot touch


def _zone(side: int) -> Goal:
    centre = [_X, side * 0.04, _PUCK_HEIGHT_M / 2, 0]
    return Goal(np.array(centre, np.float32), np.array([_ZONE_M, _ZONE_M, 0.008, 0.5], np.float32))


class Push(TrayTask):
    """Actions: the closed hand's step along x and y. The walls are gentle, so the hand fits behind the puck."""

    name = "push"
    action_size = 2
    discount = 0.96
    segment_steps = 60
    episode_steps = 100
    scene = Scene(
        centre_x_m=_X, half_depth_m=0.05, half_width_m=0.09,
        wall_slope_rad=math.radians(15), near_wall_height_m=0.014, wall_height_m=0.025, ridge_height_m=0.0,
        object_shape="puck", object_width_m=0.04, object_height_m=_PUCK_HEIGHT_M, object_mass_kg=0.035,
    )  # fmt: skip
    gate = SafetyGate(
        So101Kinematics(), np.array([_X - 0.085, -0.12, _TOOL_HEIGHT_M]), np.array([_X + 0.06, 0.12, _TOOL_HEIGHT_M])
    )
    start_region = _zone(-1)
    goal_region = _zone(1)
    tool_to_object = _HAND_MIDDLE

    def draw_start(self, rng: np.random.Generator, spread: float) -> tuple[Array, Array]:
        puck = self.start_region.centre[:3] + np.append(rng.uniform(-spread, spread, 2) * _ZONE_M, 0)
        away = cmath.rect(_CLEAR_M, rng.uniform(-math.pi, math.pi))
        tool = puck - _HAND_MIDDLE + [away.real, away.imag, 0]
        return np.clip(tool, self.gate.workspace_low, self.gate.workspace_high), puck

    def command(self, action: Array) -> tuple[Array, bool]:
        return np.append(action, 0), True

    def being_pushed(self, tool: Array, estimate: Array, last_estimate: Array) -> bool:
        near = math.dist((tool + _HAND_MIDDLE)[:2], estimate[:2]) < _LET_GO_M
        return near or math.dist(estimate[:2], last_estimate[:2]) > _STILL_M

    def escape_move(self, readings: Array, rng: np.random.Generator) -> Script:
        """Run along the wall that is nearest the puck, through its last known place, then stand back."""
        puck = readings[at.OBJECT] - _HAND_MIDDLE
        middle = np.array([_X, 0, 0]) - _HAND_MIDDLE
        behind = puck + (puck - middle) * 2
        points = [behind + rng.uniform(-0.04, 0.04, 3), behind, (puck + middle) / 2, middle - [1, 0, 0]]
        return Waypoints(points, self.gate, self.action_size)

    def demonstrator(self, twin: Twin, goal: Goal, rng: np.random.Generator) -> Script:
        noise = CorrelatedNoise(2, 0.8, rng)

        def push(readings: Array) -> Array:
            puck = complex(*twin.object_position()[:2])
            hand = complex(*(readings[at.TARGET] + _HAND_MIDDLE)[:2])
            way = complex(*goal.centre[:2]) - puck
            behind = -way / abs(way)
            off_line = cmath.phase((hand - puck) / behind)
            if abs(way) < 0.6 * _ZONE_M:
                aim = hand + (hand - puck) / 2  # back off, to uncover it
            elif abs(off_line) > 0.55:
                aim = puck + behind * cmath.rect(_CLEAR_M, off_line - math.copysign(0.5, off_line))
            else:
                aim = puck + behind * 0.016
            step = 0.6 * (aim - hand) / self.gate.max_step_m
            step *= min(1.0, 0.6 / abs(step))
            return np.clip(np.array([step.real, step.imag]) + 0.15 * noise(), -1, 1)

        return push
