"""What the rest of the product needs from an arm. Metres, radians and seconds throughout."""

from collections.abc import Sequence
from typing import Protocol

from sparse_robot.arrays import Array


class Arm(Protocol):
    """Position-controlled joints, the gripper last."""

    def read(self) -> Array:
        """The measured joint angles."""

    def move(self, goals: Array) -> None:
        """Send joint goals, and return one control period later."""


class Kinematics(Protocol):
    """The geometry and statics of one model of arm."""

    lower_limits: Array
    upper_limits: Array

    def tool_position(self, joints: Sequence[float]) -> Array: ...

    def joints_for(self, tool: Sequence[float], jaw: float) -> Array:
        """Joint angles that put the tool there, with the fingers down and square to the base."""

    def droop(self, joints: Sequence[float]) -> Array:
        """How far each goal must lead its joint to hold this pose against gravity."""
