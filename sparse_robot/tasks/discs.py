"""Pictures of the kinematic tasks."""

import numpy as np

from sparse_robot.arrays import Array

GOAL, OBJECT, HAND = (150, 220, 150), (215, 25, 25), (40, 40, 45)


def draw_discs(half_width: float, *discs: tuple[Array, float, tuple[int, int, int]]) -> Array:
    """Each is a centre, a radius and a colour. Later ones lie on top."""
    across = np.linspace(-half_width, half_width, 300)
    image = np.full((300, 300, 3), 235, np.uint8)
    for (x, y), radius, colour in discs:
        image[np.hypot(across - x, across[::-1, None] - y) < radius] = colour
    return image
