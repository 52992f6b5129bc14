"""Closed-form kinematics and gravity load of the SO-101.

Lift, elbow and wrist flex turn in one vertical plane, so a point in it is the complex number
reach + i height, and pitching down by an angle is multiplying by exp(-i angle).
"""

import cmath
import math
from collections.abc import Sequence

import numpy as np

from sparse_robot.arm.so101 import servo
from sparse_robot.arrays import Array

JOINT_NAMES = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper")
JAW_OPEN_RAD = 0.45  # a 50 mm gap
JAW_CLOSED_RAD = 0.05  # a 20 mm gap: 45 ticks past the cube, which limits the squeeze
JAW_HOLDING_RAD = 0.09  # a closing jaw that stalls wider than this has something in it
TIP_M = 0.0063  # from the tool to the fixed finger's tip

_PAN_AXIS_X = 0.0388353
_LIFT_AXIS = 0.0303992 + 0.1166j
_UPPER_ARM = 0.028 + 0.11257j
_FOREARM = 0.1349 + 0.0052j
_HAND_LENGTH = 0.1592274
_ROLL_AXIS_LEFT = -0.0001778
_SQUARE_ROLL = 0.0486795
_TOOL_OFF_AXIS = -0.0079 - 0.000218121j  # towards the jaw + i left, with the hand square

# Mass in kg and centre of mass from the joint before it. The hand is wrist, gripper and jaw together.
_UPPER_ARM_MASS, _UPPER_ARM_CENTRE = 0.103, 0.00838 + 0.08985j
_FOREARM_MASS, _FOREARM_CENTRE = 0.104, 0.09807 + 0.00324j
_HAND_MASS, _HAND_CENTRE = 0.178, 0.06703 + 0.0014j
_GRAVITY = 9.81


def _pitches(joints: Sequence[float]) -> tuple[complex, complex, complex]:
    _, lift, elbow, flex = joints[:4]
    return cmath.rect(1, -lift), cmath.rect(1, -lift - elbow), cmath.rect(1, -lift - elbow - flex)


def wrapped(angles: Array) -> Array:
    """Within half a turn of 0."""
    return (angles + math.pi) % (2 * math.pi) - math.pi


class So101Kinematics:
    """The tool is `gripper_frame_link`: the fixed finger's gripping face, just short of its tip."""

    lower_limits = np.array([-1.91986, -1.74533, -1.69, -1.65806, -2.4, -0.174533])
    upper_limits = np.array([1.91986, 1.74533, 1.45, 1.65806, 2.4, 1.74533])

    def __init__(self, stiffness: float = servo.STIFFNESS_NM_PER_RAD) -> None:
        self._stiffness = stiffness

    def tool_position(self, joints: Sequence[float], beyond_m: float = 0.0) -> Array:
        upper, fore, hand = _pitches(joints)
        off_axis = _TOOL_OFF_AXIS * cmath.rect(1, joints[4] - _SQUARE_ROLL)
        side = (
            _LIFT_AXIS + _UPPER_ARM * upper + _FOREARM * fore + complex(_HAND_LENGTH + beyond_m, off_axis.real) * hand
        )
        top = complex(side.real, _ROLL_AXIS_LEFT + off_axis.imag) * cmath.rect(1, -joints[0])
        return np.array([_PAN_AXIS_X + top.real, top.imag, side.imag])

    def tilt_and_heading(self, poses: Array) -> tuple[Array, Array]:
        """For rows of angles: how far the fingers are from straight down, and the jaw from opening along +x."""
        heading = poses[:, 4] - _SQUARE_ROLL - poses[:, 0]
        return poses[:, 1:4].sum(axis=1) - math.pi / 2, wrapped(heading)

    def joints_for(self, tool: Sequence[float], jaw: float) -> Array:
        """Fingers down, jaw opening along +x. Beyond its reach, the arm points at the target."""
        distance, bearing = cmath.polar(complex(tool[0] - _PAN_AXIS_X, tool[1]) - _TOOL_OFF_AXIS)
        pan = math.atan2(_ROLL_AXIS_LEFT, distance) - bearing
        span, elevation = cmath.polar(complex(distance, tool[2] + _HAND_LENGTH) - _LIFT_AXIS)
        upper, fore = abs(_UPPER_ARM), abs(_FOREARM)
        bend = math.acos(max(-1.0, min(1.0, (span**2 - upper**2 - fore**2) / (2 * upper * fore))))
        upper_elevation = elevation + math.atan2(fore * math.sin(bend), upper + fore * math.cos(bend))
        lift = cmath.phase(_UPPER_ARM) - upper_elevation
        elbow = cmath.phase(_FOREARM) - (upper_elevation - bend) - lift
        return np.array([pan, lift, elbow, math.pi / 2 - lift - elbow, pan + _SQUARE_ROLL, jaw])

    def holding_torque(self, joints: Sequence[float]) -> Array:
        """What each servo must give, in N m, to hold the empty arm still."""
        upper, fore, hand = _pitches(joints)
        flex = _HAND_MASS * _HAND_CENTRE * hand
        elbow = flex + (_FOREARM_MASS * _FOREARM_CENTRE + _HAND_MASS * _FOREARM) * fore
        lift = elbow + (_UPPER_ARM_MASS * _UPPER_ARM_CENTRE + (_FOREARM_MASS + _HAND_MASS) * _UPPER_ARM) * upper
        return -_GRAVITY * np.array([0.0, lift.real, elbow.real, flex.real, 0.0, 0.0])

    def droop(self, joints: Sequence[float]) -> Array:
        torque = self.holding_torque(joints)
        # A load beyond dry friction also takes up the backlash.
        slack = servo.BACKLASH_RAD * np.tanh(torque / servo.DRY_FRICTION_NM)
        return torque / self._stiffness + slack
