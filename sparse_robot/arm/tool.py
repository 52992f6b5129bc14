"""Turns steps of the tool into joint goals: gate, inverse kinematics, gravity feed-forward, gate."""

from sparse_robot.arm.interface import Arm
from sparse_robot.arm.safety import SafetyGate
from sparse_robot.arrays import Array


class ToolController:
    """Steps add to the last target, not to the measured pose, which would let a soft arm sink."""

    def __init__(self, arm: Arm, gate: SafetyGate) -> None:
        self._arm = arm
        self._gate = gate
        self._kinematics = gate.kinematics
        self._measure()
        self.target = self.position

    def step(self, step_m: Array, jaw_rad: float) -> None:
        self.target = self._gate.tool_target(self.target, step_m, self.position)
        pose = self._kinematics.joints_for(self.target.tolist(), jaw_rad)
        self._arm.move(self._gate.joint_goals(pose + self._kinematics.droop(pose.tolist()), self.joints))
        self._measure()

    def _measure(self) -> None:
        self.joints = self._arm.read()
        self.position = self._kinematics.tool_position(self.joints.tolist())
