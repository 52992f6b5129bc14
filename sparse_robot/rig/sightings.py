"""Where the object is, from a small file that a tracker or the emulator keeps replacing."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from sparse_robot.arm.clock import Clock
from sparse_robot.arm.faults import Fault, Trouble
from sparse_robot.arrays import Array

FRESH_S = 0.3
_MAX_BYTES = 4096

Sensor = Callable[[], Array | None]
"""The object's position, or None if it is hidden. A sensor that has stopped raises a `Fault`."""


class _Sighting(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    time: float  # CLOCK_MONOTONIC
    position: tuple[float, float, float] | None


class SightingFile:
    def __init__(self, path: Path, clock: Clock) -> None:
        self._path, self._clock = path, clock

    def __call__(self) -> Array | None:
        try:
            with self._path.open("rb") as file:
                sighting = _Sighting.model_validate_json(file.read(_MAX_BYTES))
        except OSError as error:
            raise Fault(
                Trouble.SENSOR,
                f"Nothing says where the object is: {self._path} cannot be read ({error.strerror}). There is no camera "
                "tracker yet, so run `sparse-robot emulate`, or name your own tracker's file as rig.sensor.",
            ) from error
        except ValidationError as error:
            raise Fault(Trouble.SENSOR, f"{self._path} is not a sighting: {error.errors()[0]['msg']}.") from error
        if abs(age_s := self._clock.now() - sighting.time) > FRESH_S:
            raise Fault(Trouble.SENSOR, f"The last sighting in {self._path} is {age_s:.1f} s old. Check its tracker.")
        return None if sighting.position is None else np.array(sighting.position)
