"""Blind moves of the tool through fixed points."""

import numpy as np

from sparse_robot.arm.safety import SafetyGate
from sparse_robot.arrays import Array
from sparse_robot.tasks import tray_readings as at

_ARRIVED_M = 0.005
_PATIENCE_STEPS = 12  # for each point, so that a blocked move ends


class Waypoints:
    """A `Script`. The gripper, if the task has one, is closed on the way to the first `gripping` points."""

    def __init__(self, points: list[Array], gate: SafetyGate, action_size: int, gripping: int = 0) -> None:
        self._points = [np.clip(point, gate.workspace_low, gate.workspace_high) for point in points]
        self._max_step_m = gate.max_step_m
        self._action_size = action_size
        self._gripping = gripping
        self._steps = 0

    def __call__(self, readings: Array) -> Array | None:
        while self._points:
            way = self._points[0] - readings[at.TARGET]
            if np.abs(way).max() > _ARRIVED_M and self._steps < _PATIENCE_STEPS:
                self._steps += 1
                return np.append(np.clip(way / self._max_step_m, -1, 1), 1 if self._gripping > 0 else -1)[
                    : self._action_size
                ]
            self._points.pop(0)
            self._gripping -= 1
            self._steps = 0
        return None
