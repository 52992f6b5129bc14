"""Ways in which the twin's world may have changed. `docs/single-life.md` says how each was sized."""

import math
from typing import NamedTuple

import numpy as np

from sparse_robot.arrays import Array


class Shift(NamedTuple):
    push: float = 0  # added to each step along x, as a share of the longest
    turn_rad: float = 0  # of each step, about the vertical
    camera_way_m: tuple[float, float, float] = (0, 0, 0)
    strength: float = 1  # of the arm's servos
    grip_strength: float = 1

    def disturbed(self, action: Array) -> Array:
        """It still passes the safety gate afterwards."""
        if not (self.push or self.turn_rad):
            return action
        x, y = np.clip(action[:2], -1, 1)
        cosine, sine = math.cos(self.turn_rad), math.sin(self.turn_rad)
        return np.array([cosine * x - sine * y + self.push, sine * x + cosine * y, *action[2:]])


SHIFTS = {
    "drift": Shift(push=0.9),
    "camera-moved": Shift(camera_way_m=(-0.05, 0, 0)),
    "rotated": Shift(turn_rad=math.radians(120)),
    "weak-servos": Shift(strength=0.4, grip_strength=0.2),
}
