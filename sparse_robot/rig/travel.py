"""Slow, blind moves between the tray and the rest pose."""

import math
from collections.abc import Callable

import numpy as np

from sparse_robot.arm.faults import Fault, Trouble
from sparse_robot.arm.safety import SafetyGate, clamp
from sparse_robot.arm.so101.driver import So101
from sparse_robot.arm.so101.kinematics import JAW_OPEN_RAD
from sparse_robot.arm.so101.survey import servo_name
from sparse_robot.arrays import Array

_RAISED = (-0.9, 0.3, 1.3)  # lift, elbow and flex that hold the hand 0.2 m up, over any wall, with little load
_STEP_RAD = 0.05  # 0.5 rad/s
_STEP_M = 0.006
_BEHIND_RAD = 0.2
_POINTING_DOWN_RAD = 0.25
_NEAR_WORKSPACE_M = 0.025
_SET_DOWN_ASIDE_M = 0.035  # from the middle, where a tray may have a ridge
_SET_DOWN_UP_M = 0.006


class Travel:
    """`move` sends goals and returns a period later, or raises what it finds wrong."""

    def __init__(self, arm: So101, gate: SafetyGate, rest_pose: Array, move: Callable[[Array], None]) -> None:
        self._arm, self._gate, self._kinematics = arm, gate, gate.kinematics
        self._rest_pose, self._move = rest_pose, move

    def is_at_work(self) -> bool:
        """Whether the hand is in the workspace and points down, so that the tool controller can take it from here."""
        joints, tool = self._arm.sample.angles, self._tool()
        inside = clamp(tool, self._gate.workspace_low, self._gate.workspace_high)
        pose_is_right = np.abs(self._pose_for(tool) - joints)[:5].max() < _POINTING_DOWN_RAD
        return bool(pose_is_right and np.abs(tool - inside).max() < _NEAR_WORKSPACE_M)

    def is_at_rest(self) -> bool:
        return bool(np.abs(self._arm.sample.angles - self._rest_pose)[:5].max() <= _BEHIND_RAD)

    def go_to_work(self) -> None:
        if not self.is_at_work():
            middle = self._pose_for(self._above_the_middle())
            self._by_way_of_raised(np.append(middle[:5], JAW_OPEN_RAD))

    def go_to_rest(self) -> None:
        if self.is_at_work():
            self.rise()
            self._slide(self._above_the_middle())
        if not self.is_at_rest():
            self._by_way_of_raised(self._rest_pose)

    def put_down(self) -> None:
        """Lowers whatever is in the hand to the floor."""
        if self.is_at_work():
            x, y, _ = self._tool()
            if abs(y) < _SET_DOWN_ASIDE_M:
                self.rise()
                self._slide(np.array([x, y := math.copysign(_SET_DOWN_ASIDE_M, y), self._tool()[2]]))
            self._slide(np.array([x, y, self._gate.workspace_low[2] + _SET_DOWN_UP_M]))

    def open_jaw(self) -> bool:
        """Returns whether it did open."""
        self._turn(np.append(self._held_pose()[:5], JAW_OPEN_RAD))
        return bool(self._arm.sample.angles[5] > JAW_OPEN_RAD - 3 * _STEP_RAD)

    def rise(self) -> None:
        self._slide(np.array([*self._tool()[:2], self._gate.workspace_high[2]]))

    def _by_way_of_raised(self, end: Array) -> None:
        pan, _, _, _, roll, jaw = self._held_pose()
        self._turn(np.array([pan, *_RAISED, roll, jaw]))
        self._turn(np.array([end[0], *_RAISED, *end[4:]]))
        self._turn(end)

    def _slide(self, end: Array) -> None:
        """The tool goes in a line, and the jaw keeps its goal."""
        start, end = self._tool(), clamp(end, self._gate.workspace_low, self._gate.workspace_high)
        poses = [self._pose_for(point) for point in _between(start, end, _STEP_M)]
        # The hand may point a little off, which must not be mended in one step.
        off = self._held_pose() - self._pose_for(start)
        fades = np.maximum(0, 1 - np.arange(1, len(poses) + 1) * _STEP_RAD / max(np.abs(off).max(), _STEP_RAD))
        self._follow([pose + fade * off for pose, fade in zip(poses, fades, strict=True)])

    def _turn(self, end: Array) -> None:
        self._follow(_between(self._held_pose(), end, _STEP_RAD))

    def _follow(self, poses: list[Array]) -> None:
        for pose in poses:
            self._move(pose + self._kinematics.droop(pose.tolist()))
            if (behind := np.abs(pose - self._arm.sample.angles)[:5]).max() > _BEHIND_RAD:
                text = f"{servo_name(int(behind.argmax()) + 1)} cannot follow a slow move. Clear whatever blocks it."
                raise Fault(Trouble.STALL, text)

    def _tool(self) -> Array:
        return self._kinematics.tool_position(self._arm.sample.angles.tolist())

    def _held_pose(self) -> Array:
        """As measured, but with the jaw's goal, so that a grip is kept."""
        return np.append(self._arm.sample.angles[:5], self._arm.goals[5])

    def _pose_for(self, tool: Array) -> Array:
        pose = self._kinematics.joints_for(tool.tolist(), self._arm.goals[5])
        return np.append(clamp(pose, self._kinematics.lower_limits, self._kinematics.upper_limits)[:5], pose[5])

    def _above_the_middle(self) -> Array:
        low, high = self._gate.workspace_low, self._gate.workspace_high
        return np.array([*(low + high)[:2] / 2, high[2]])


def _between(start: Array, end: Array, most: float) -> list[Array]:
    count = max(1, math.ceil(np.abs(end - start).max() / most))
    return [start + (end - start) * (index + 1) / count for index in range(count)]
