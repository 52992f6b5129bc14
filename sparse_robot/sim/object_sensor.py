"""The twin's sensor for `sensor=ideal`: a quick stand-in for a webcam and its tracker."""

import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.sim.twin import Twin
from sparse_robot.vision.sighting import Sighting

NOISE_M = 0.002  # standard deviation on each axis
_BIAS_M = 0.003  # at most, with `randomise`


def draw_bias(rng: np.random.Generator) -> Array:
    return np.append(rng.uniform(-_BIAS_M, _BIAS_M, 2), 0)


class ObjectSensor:
    """The object's position, noisy and one step late. Nothing while the line of sight to its centre is blocked."""

    def __init__(self, twin: Twin, camera_way_m: Array | float = 0.0) -> None:
        """The camera has moved by `camera_way_m`, and its calibration has not."""
        self._twin, self._moved = twin, camera_way_m
        self._in_flight: Array | None = None
        self._bias = np.zeros(3)

    def vary(self, rng: np.random.Generator) -> None:
        self._bias = draw_bias(rng)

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
