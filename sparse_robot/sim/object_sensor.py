"""A stand-in for a webcam and its tracker."""

import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.sim.bullet import Bullet

NOISE_M = 0.002  # standard deviation on each axis


class ObjectSensor:
    """The object's position, noisy and one step late. Nothing while the line of sight to its centre is blocked."""

    def __init__(self, bullet: Bullet, body: int, eye: list[float]) -> None:
        self._bullet = bullet
        self._body = body
        self._eye = eye
        self._in_flight: Array | None = None

    def read(self, rng: np.random.Generator) -> Array | None:
        """Call once a step."""
        arrived, self._in_flight = self._in_flight, self.look(rng)
        return arrived

    def look(self, rng: np.random.Generator) -> Array | None:
        """With no delay."""
        position = self._bullet.getBasePositionAndOrientation(self._body)[0]
        visible = self._bullet.rayTest(self._eye, position)[0][0] == self._body
        return rng.normal(position, NOISE_M) if visible else None

    def clear(self) -> None:
        self._in_flight = None
