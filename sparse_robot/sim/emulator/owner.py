"""What an owner does to a limp arm during `setup`, about as exactly as a careful person."""

import math

import numpy as np

from sparse_robot.arm.so101.kinematics import TIP_M, So101Kinematics
from sparse_robot.arrays import Array

_OFF_THE_DOT_M = 0.001  # standard deviations
_OFF_THE_LINE_RAD = math.radians(3)
_OFF_UPRIGHT_RAD = math.radians(6)
SWEEP_S = 6.0


def placing(place: Array, rng: np.random.Generator) -> Array:
    return place + np.append(rng.normal(0, _OFF_THE_DOT_M, 2), 0)


def touching(dot: Array, rng: np.random.Generator) -> Array:
    """Joint angles with the fixed finger's tip on a dot, the hand upright, and the jaw along the dot's line."""
    kinematics = So101Kinematics()
    wanted = placing(dot, rng)
    turned = np.array([0, 0, 0, rng.normal(0, _OFF_UPRIGHT_RAD), rng.normal(0, _OFF_THE_LINE_RAD), 0])
    aim = wanted.copy()
    for _ in range(10):
        joints = kinematics.joints_for(aim.tolist(), 0.3) + turned
        aim += wanted - kinematics.tool_position(joints.tolist(), TIP_M)
    return joints


def sweeping(start: Array, stops: Array) -> list[Array]:
    """Poses, 30 a second, that take every joint to both of its stops and back."""
    corners = [start, stops[0], stops[0], stops[1], stops[1], start]
    times = np.linspace(0, 5, round(30 * SWEEP_S))
    return list(np.array([np.interp(times, range(6), joint) for joint in np.transpose(corners)]).T)
