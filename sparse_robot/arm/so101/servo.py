"""The 7.4 V STS3215 at P = 16, from Feetech's catalogue and Rhoban's bench fits (github.com/Rhoban/bam)."""

import math

TICK_RAD = 2 * math.pi / 4096
VOLTS, GAIN = 7.4, 16
STIFFNESS_NM_PER_RAD = 9.4
DAMPING_NM_S_PER_RAD = 0.62  # back-EMF included
DRY_FRICTION_NM = 0.052
ROTOR_INERTIA_KG_M2 = 0.026  # as seen at the output
BACKLASH_RAD = math.radians(0.5)  # each way
STALL_TORQUE_NM = 1.91
CONTINUOUS_TORQUE_NM = 0.49
FREE_SPEED_RAD_S = 5.45
GRIP_DUTY = 0.22  # under the 25% at which LeRobot sets the gripper's overload protection to trip


def stiffness(gain: float, volts: float) -> float:
    """In N m/rad. It is within a fifth for the 12 V version too."""
    return STIFFNESS_NM_PER_RAD * gain / GAIN * volts / VOLTS
