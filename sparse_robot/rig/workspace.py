"""The box in which a physical arm may move, checked before it does."""

import dataclasses
import itertools

import numpy as np

from sparse_robot.arm.safety import SafetyGate
from sparse_robot.arm.so101.kinematics import JOINT_NAMES
from sparse_robot.arrays import Array
from sparse_robot.errors import UserError
from sparse_robot.rig.settings import RigSettings

_LOWEST_M = 0.007  # the fingertips are 6.3 mm under the tool
_NEAREST_M = 0.1  # clear of the base
_LEAST_TOP_M = 0.045  # the arm wakes and parks along the top, over any ridge
_REACHED_M = 0.001
_TRAY_M = 0.05  # around the workspace
_LOWEST_REST_M, _HIGHEST_REST_M = -0.01, 0.04  # the tray stands on the table, and offsets err most far from it


def narrowed(gate: SafetyGate, low: Array, high: Array) -> SafetyGate:
    box, kinematics = f"The workspace from {low.tolist()} to {high.tolist()}", gate.kinematics
    if not (low <= high).all() or (low[:2] == high[:2]).any():
        raise UserError(f"{box} is not a box. Give its least corner first, in metres.")
    if low[2] < _LOWEST_M or low[0] < _NEAREST_M:
        raise UserError(f"{box} reaches the table or the base. Keep z from {_LOWEST_M} and x from {_NEAREST_M} m.")
    for corner in corners(low, high):
        if np.abs(kinematics.tool_position(kinematics.joints_for(corner, 0).tolist()) - corner).max() > _REACHED_M:
            raise UserError(f"{box} has the corner {corner} out of the arm's reach. Its unit is the metre.")
    if (low < gate.workspace_low - 1e-9).any() or (high > gate.workspace_high + 1e-9).any():
        own = f"{gate.workspace_low.round(4).tolist()} to {gate.workspace_high.round(4).tolist()}"
        raise UserError(f"{box} goes beyond the task's own, {own}. It may only narrow that.")
    if high[2] < (least_top_m := min(_LEAST_TOP_M, gate.workspace_high[2])):
        raise UserError(f"{box} is too low for the hand to clear the tray. Keep its top at {least_top_m:g} m or more.")
    return dataclasses.replace(gate, workspace_low=low, workspace_high=high)


def checked_gate(gate: SafetyGate, settings: RigSettings) -> SafetyGate:
    """The task's gate, narrowed to `rig.workspace`."""
    own = narrowed(gate, *map(np.array, settings.workspace or (gate.workspace_low, gate.workspace_high)))
    rest = np.array([*settings.rest_pose, 0])
    *place, height = gate.kinematics.tool_position(rest.tolist())
    if ((gate.workspace_low[:2] - _TRAY_M < place) & (place < gate.workspace_high[:2] + _TRAY_M)).all():
        raise UserError("rig.rest_pose has the tool over the tray. Turn shoulder_pan aside.")
    if not _LOWEST_REST_M <= height <= _HIGHEST_REST_M:
        raise UserError(f"rig.rest_pose has the tool {height:.3f} m above the table. Give one that lies on it.")
    return own


def corners(low: Array, high: Array) -> list[list[float]]:
    return list(map(list, itertools.product(*zip(low.tolist(), high.tolist(), strict=True))))


def check_within_calibration(gate: SafetyGate, rest_pose: Array, lower: Array, upper: Array) -> None:
    poses = [gate.kinematics.joints_for(corner, 0) for corner in corners(gate.workspace_low, gate.workspace_high)]
    poses = [np.clip(pose, gate.kinematics.lower_limits, gate.kinematics.upper_limits) for pose in poses]
    for what, pose in (*(("The workspace", pose) for pose in poses), ("rig.rest_pose", rest_pose)):
        if (outside := ((pose < lower) | (pose > upper))[:5]).any():
            joint = int(outside.argmax())
            raise UserError(
                f"{what} needs {JOINT_NAMES[joint]} at {pose[joint]:.2f} rad, and its calibration allows "
                f"{lower[joint]:.2f} to {upper[joint]:.2f}. Run `sparse-robot setup calibration --new`."
            )
