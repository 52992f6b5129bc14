"""The safety gate. Every command passes through it, whoever chose the action."""

from dataclasses import dataclass

import numpy as np

from sparse_robot.arm.interface import Kinematics
from sparse_robot.arrays import Array

MAX_JOINT_LEAD_RAD = 0.35


def clamp(value: Array, low: Array | float, high: Array | float) -> Array:
    """`np.clip` at a fifth of its cost on short vectors."""
    return np.minimum(np.maximum(value, low), high)


@dataclass(frozen=True)
class SafetyGate:
    """Tool limits are per axis. An arm found outside its limits is eased back in, never snapped."""

    kinematics: Kinematics
    workspace_low: Array
    workspace_high: Array
    max_step_m: float = 0.012
    max_lead_m: float = 0.02  # how far a target may run ahead of a blocked tool, which bounds the push
    max_joint_lead_rad: float = MAX_JOINT_LEAD_RAD

    def __post_init__(self) -> None:
        size = self.workspace_high - self.workspace_low
        if not (np.isfinite(size).all() and (size >= 0).all()):
            raise ValueError(f"The workspace from {self.workspace_low} to {self.workspace_high} is not a box.")

    def tool_target(self, last_target: Array, step: Array, measured: Array) -> Array:
        """Where the tool may aim next. A step that is not finite holds the last target."""
        if not np.isfinite(step).all():
            step = np.zeros(3)
        target = last_target + clamp(step, -self.max_step_m, self.max_step_m)
        target = clamp(target, self.workspace_low, self.workspace_high)
        return clamp(target, measured - self.max_lead_m, measured + self.max_lead_m)

    def joint_goals(self, goals: Array, measured: Array) -> Array:
        """What may be sent to the servos. Goals that are not finite become the measured pose."""
        if not np.isfinite(goals).all():
            goals = measured
        goals = clamp(goals, self.kinematics.lower_limits, self.kinematics.upper_limits)
        return clamp(goals, measured - self.max_joint_lead_rad, measured + self.max_joint_lead_rad)
