"""An arm task of one's own: sparse-robot train two_spots:TwoSpots --out runs/spots"""

import numpy as np

from sparse_robot.tasks.arm_task import ArmTask


class TwoSpots(ArmTask):
    """Carry the cube over the ridge, to whichever of two spots is asked for."""

    workspace = ((0.144, -0.092, 0.01), (0.226, 0.092, 0.065))
    start = (0.2, -0.05)
    goals = ((0.2, 0.035), (0.2, 0.075))

    def success(self, sensed, goal):
        return np.linalg.norm(sensed.object - goal, axis=-1) < 0.02
