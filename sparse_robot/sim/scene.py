"""The tray and the object in it, as measures. The twin, `setup` and the tray's templates all work from these."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from sparse_robot.vision.settings import Subject

RIDGE_WIDTH_M = 0.004
_CAMERA_OFFSET_M = 0.32  # forward and up: 0.45 m from the tray, in front, at 45 degrees


@dataclass(frozen=True)
class Scene:
    """A flat floor at the height of the arm's base, whose slippery sloping walls return the object to it."""

    centre_x_m: float
    half_depth_m: float  # along x, away from the arm
    half_width_m: float
    wall_slope_rad: float
    near_wall_height_m: float  # the arm reaches over this one
    wall_height_m: float  # of the other three, which the back of the open jaw must not push the object over
    ridge_height_m: float  # across the middle, at y = 0; 0 for none
    object_shape: Literal["cube", "puck"]
    object_width_m: float
    object_height_m: float
    object_mass_kg: float

    @property
    def rim(self) -> tuple[float, float, float]:
        """The least and greatest x, and the greatest y."""
        near, other = (
            height / math.tan(self.wall_slope_rad) for height in (self.near_wall_height_m, self.wall_height_m)
        )
        x, depth = self.centre_x_m, self.half_depth_m
        return x - depth - near, x + depth + other, self.half_width_m + other

    @property
    def camera_position(self) -> tuple[float, float, float]:
        return self.centre_x_m + _CAMERA_OFFSET_M, 0, _CAMERA_OFFSET_M

    def subject(self) -> Subject:
        near, far, side = self.rim
        edges = ((near, self.near_wall_height_m), (near, self.wall_height_m), (far, self.wall_height_m))
        rim = np.array([(x, y, z) for x, z in edges for y in (-side, side)])
        return Subject(self.object_width_m, self.object_height_m, self.object_shape == "puck", rim)

    def contains(self, x: float, y: float) -> bool:
        near, far, side = self.rim
        return near < x < far and abs(y) < side

    def marks(self) -> list[tuple[float, float]]:
        """Numbered dots on the floor, for `setup`. A line runs along x through each."""
        xs, ys = (self.centre_x_m - 0.03, self.centre_x_m + 0.025), (-0.075, -0.04, 0.04, 0.075)
        return [(round(x, 4), y) for y in ys for x in xs]
