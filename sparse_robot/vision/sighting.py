"""What a sensor says about the object."""

from typing import NamedTuple, Protocol

from sparse_robot.arrays import Array


class Sighting(NamedTuple):
    position: Array  # of a carried object, where it is by now
    is_resting: bool  # freshly and clearly seen, released and still


class Sensor(Protocol):
    def sight(self, tool: Array, is_holding: bool) -> Sighting | None:
        """Call once a step. None if the object is hidden. A sensor that cannot be trusted raises a `Fault`."""

    def picture(self) -> Array | None:
        """The image behind the last sighting."""
