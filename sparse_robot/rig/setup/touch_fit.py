"""Joint offsets from poses in which the fingertip touched known dots."""

import math

import numpy as np
from scipy.optimize import least_squares

from sparse_robot.arm.so101.kinematics import TIP_M, So101Kinematics
from sparse_robot.arrays import Array

# How far each thing is expected to be off. Dots this close together cannot tell the three pitch joints apart well,
# so the hand's being upright and the offsets' being small decide among fits that are equally good.
_TIP_M = 0.0015
_UPRIGHT_RAD, _ALONG_THE_LINE_RAD, _OFFSET_RAD = map(math.radians, (8, 4, 4))

_KINEMATICS = So101Kinematics()


def _misses(poses: Array, dots: Array, corrections: Array) -> Array:
    tips = [_KINEMATICS.tool_position(pose.tolist(), TIP_M) for pose in poses[:, :5] + corrections]
    return np.array(tips) - np.pad(dots, ((0, 0), (0, 1)))


def _fit(poses: Array, dots: Array) -> Array:
    def residuals(corrections: Array) -> Array:
        tilts, headings = _KINEMATICS.tilt_and_heading(poses[:, :5] + corrections)
        parts = (_misses(poses, dots, corrections).ravel() / _TIP_M, corrections[:4] / _OFFSET_RAD)
        return np.concatenate([*parts, tilts / _UPRIGHT_RAD, headings / _ALONG_THE_LINE_RAD])

    roll = -np.angle(np.exp(1j * _KINEMATICS.tilt_and_heading(poses)[1]).sum())
    return least_squares(residuals, [0, 0, 0, 0, roll], loss="soft_l1", f_scale=2).x


def fit_touches(poses: Array, dots: Array) -> tuple[Array, Array]:
    """What to add to the first five angles, and each dot's miss when it is left out of the fit."""
    others = ~np.eye(len(dots), dtype=bool)
    held_back = [_misses(poses[~keep], dots[~keep], _fit(poses[keep], dots[keep]))[0] for keep in others]
    return _fit(poses, dots), np.linalg.norm(held_back, axis=1)
