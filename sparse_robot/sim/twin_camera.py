"""The twin's sensor for `sensor=camera`: rendered frames, through the same tracker as a real camera's."""

from collections import deque

import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.sim.object_sensor import draw_bias
from sparse_robot.sim.twin import Twin
from sparse_robot.sim.webcam import OBJECT_COLOUR, Poses, Webcam, usual_viewpoint
from sparse_robot.vision.camera import Frame, from_jpeg
from sparse_robot.vision.eye import Eye
from sparse_robot.vision.sighting import Sighting
from sparse_robot.vision.tracker import Tracker


class TwinCamera:
    """Its frames are one step late."""

    def __init__(self, twin: Twin, period_s: float, camera_way_m: Array) -> None:
        """The camera has moved by `camera_way_m`, and its calibration has not."""
        self._twin, self._period_s = twin, period_s
        self._calibration = usual_viewpoint(twin.scene)
        self._webcam = Webcam(twin, self._calibration.moved(camera_way_m))
        self._steps, self._steps_late, self._bias = 0, 1, np.zeros(3)
        self.clear()

    def vary(self, rng: np.random.Generator) -> None:
        """Another light, lag and error of calibration."""
        self._webcam.light_bgr = rng.uniform(0.5, 1.15) * rng.uniform(0.9, 1.1, 3)
        self._webcam.towards_light = np.append(rng.uniform(-0.5, 0.5, 2), 0.85)
        self._steps_late = int(rng.integers(1, 3))
        self._bias = draw_bias(rng)

    def clear(self) -> None:
        self._poses = deque[Poses](maxlen=3)
        tracker = Tracker(self._calibration, OBJECT_COLOUR, self._twin.scene.subject())
        self._eye = Eye(self._frame, self._now, tracker, 0)

    def read(self, rng: np.random.Generator, tool: Array, tool_step: Array, is_holding: bool) -> Sighting | None:
        self._steps, self._rng = self._steps + 1, rng
        self._poses.append(self._webcam.note_poses())
        sighting = self._eye.sight(tool, is_holding)
        return sighting and sighting._replace(position=sighting.position + self._bias)

    def picture(self) -> Array | None:
        return self._eye.picture()

    def _now(self) -> float:
        return self._steps * self._period_s

    def _frame(self, tool: Array) -> Frame:
        late = min(self._steps_late, len(self._poses) - 1)
        image = from_jpeg(self._webcam.jpeg(self._poses[-1 - late], self._rng))
        assert image is not None
        return Frame((self._steps - self._steps_late) * self._period_s, image)
