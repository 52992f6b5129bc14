"""The twin's sensor for `sensor=ideal`: a quick stand-in for a webcam and its tracker."""

import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.sim.twin import Twin
from sparse_robot.vision.sighting import Sighting

NOISE_M = 0.002  # standard deviation on each axis
BIAS_M = 0.003  # at most, with `randomise`


class ObjectSensor:
    """The object's position, noisy and one step late. Nothing while the line of sight to its centre is blocked."""

    def __init__(self, twin: Twin) -> None:
        self._twin = twin
        self._in_flight: Array | None = None
        self._bias, self._moved = np.zeros(3), np.zeros(3)

    def move_unnoticed(self, way_m: Array) -> None:
        """The camera moves, and its calibration does not."""
        self._moved = way_m

    def vary(self, rng: np.random.Generator) -> None:
        self._bias = np.append(rng.uniform(-BIAS_M, BIAS_M, 2), 0)

    def clear(self) -> None:
        self._in_flight = None

    def read(self, rng: np.random.Generator, tool: Array, tool_step: Array, is_holding: bool) -> Sighting | None:
        """Call once a step."""
        arrived = self._in_flight
        self._in_flight = rng.normal(self._twin.object_position(), NOISE_M) if self._twin.object_is_in_view() else None
        if arrived is None:
            return None
        return Sighting(arrived + self._bias - self._moved + tool_step * is_holding, not is_holding)

    def picture(self) -> Array | None:
        return None
