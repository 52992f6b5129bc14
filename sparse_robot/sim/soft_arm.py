"""The SO-101 in PyBullet, driven by a model of its servos."""

import tempfile
import time
from collections.abc import Callable
from xml.etree import ElementTree

import numpy as np

from sparse_robot.arm.so101 import servo
from sparse_robot.arrays import Array
from sparse_robot.resources import resource_path
from sparse_robot.sim.bullet import Bullet

PHYSICS_STEP_S = 1 / 120
FINGER_LINKS = (4, 5)
FINGER_FRICTION = 1.5
_JOINTS = [0, 1, 2, 3, 4, 5]
FULL_DRIVE_NM = servo.FREE_SPEED_RAD_S * servo.DAMPING_NM_S_PER_RAD  # so that back-EMF sets the speed limit
_DRIVE_LIMITS_NM = [FULL_DRIVE_NM] * 5 + [servo.GRIP_DUTY * FULL_DRIVE_NM]


def servo_torque(
    error: float, speed: float, drive_limit: float, stiffness: float = servo.STIFFNESS_NM_PER_RAD
) -> float:
    """A proportional drive that is slack within the backlash, less back-EMF, capped at stall."""
    if error > servo.BACKLASH_RAD:
        drive = min(stiffness * (error - servo.BACKLASH_RAD), drive_limit)
    elif error < -servo.BACKLASH_RAD:
        drive = max(stiffness * (error + servo.BACKLASH_RAD), -drive_limit)
    else:
        drive = 0.0
    torque = drive - servo.DAMPING_NM_S_PER_RAD * speed
    return torque if abs(torque) < servo.STALL_TORQUE_NM else servo.STALL_TORQUE_NM * (1 if torque > 0 else -1)


def _to_ticks(angles: Array) -> Array:
    return np.rint(angles / servo.TICK_RAD) * servo.TICK_RAD


def _load_with_rotors(bullet: Bullet) -> int:
    """PyBullet has no armature, so each link carries its rotor's inertia, about its joint's axis."""
    urdf = ElementTree.parse(resource_path("sim_assets/so101.urdf"))
    for inertia in urdf.iter("inertia"):
        # Under a thousandth of the rotor's, but they would tilt the axes that it is added to.
        inertia.attrib.update(ixy="0", ixz="0", iyz="0")
    with tempfile.NamedTemporaryFile(suffix=".urdf") as file:
        urdf.write(file.name)
        body: int = bullet.loadURDF(file.name, useFixedBase=True, flags=bullet.URDF_USE_INERTIA_FROM_FILE)
    bullet.changeDynamics(body, -1, linearDamping=0, angularDamping=0)
    for link in _JOINTS:
        ixx, iyy, izz = bullet.getDynamicsInfo(body, link)[2]
        bullet.changeDynamics(body, link, localInertiaDiagonal=[ixx, iyy, izz + servo.ROTOR_INERTIA_KG_M2])
    return body


class SoftArm:
    """An `Arm` whose `move` also advances the world by one control period."""

    def __init__(self, bullet: Bullet, period_s: float) -> None:
        self._bullet = bullet
        self._physics_steps = round(period_s / PHYSICS_STEP_S)
        self.pause_s = 0.0  # after each physics step, so that a watcher can follow
        self.stiffness = servo.STIFFNESS_NM_PER_RAD
        self.strengths = [1.0] * 6  # each scales a drive: both its stiffness and its limit
        self.offsets = np.zeros(6)  # of the true angles from those that are read
        self.body = _load_with_rotors(bullet)
        for link in FINGER_LINKS:
            # Without anchors the hinged jaw squeezes an object out. The stiffness is a rubber pad's.
            bullet.changeDynamics(
                self.body, link, lateralFriction=FINGER_FRICTION, frictionAnchor=1,
                contactStiffness=1e4, contactDamping=30,
            )  # fmt: skip
        # A weak motor that aims at rest is dry friction.
        bullet.setJointMotorControlArray(
            self.body, _JOINTS, bullet.VELOCITY_CONTROL, forces=[servo.DRY_FRICTION_NM] * len(_JOINTS)
        )

    def read(self) -> Array:
        return _to_ticks(self.state()[0] - self.offsets)

    def move(self, goals: Array) -> None:
        targets, stiffness = (_to_ticks(goals) + self.offsets).tolist(), self.stiffness

        def torques(states: list[tuple[float, ...]]) -> list[float]:
            return [
                servo_torque(target - state[0], state[1], limit * strength, stiffness * strength)
                for target, state, limit, strength in zip(
                    targets, states, _DRIVE_LIMITS_NM, self.strengths, strict=True
                )
            ]

        for _ in range(self._physics_steps):
            self.advance(torques)
            if self.pause_s:
                time.sleep(self.pause_s)

    def advance(self, torques: Callable[[list[tuple[float, ...]]], list[float]]) -> None:
        """One step of the physics. `torques` gets each joint's angle and speed."""
        bullet, body = self._bullet, self.body
        forces = torques(bullet.getJointStates(body, _JOINTS))
        bullet.setJointMotorControlArray(body, _JOINTS, bullet.TORQUE_CONTROL, forces=forces)
        bullet.stepSimulation()

    def block(self, joint: int, blocked: bool) -> None:
        friction = 10 * servo.STALL_TORQUE_NM if blocked else servo.DRY_FRICTION_NM
        self._bullet.setJointMotorControl2(self.body, joint, self._bullet.VELOCITY_CONTROL, force=friction)

    def state(self) -> Array:
        """True angles and speeds, as two rows."""
        return np.array([state[:2] for state in self._bullet.getJointStates(self.body, _JOINTS)]).T

    def place(self, angles: Array, speeds: Array) -> None:
        for joint in _JOINTS:
            self._bullet.resetJointState(self.body, joint, angles[joint], speeds[joint])
