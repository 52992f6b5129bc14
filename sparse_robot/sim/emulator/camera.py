"""The emulator's webcam."""

from collections import deque

import numpy as np

from sparse_robot.sim.webcam import Poses, Webcam
from sparse_robot.vision.camera import Frame, from_jpeg

FRAME_S = 0.05
LAG_S = 0.1


class EmulatedCamera:
    """A `Camera`."""

    name = "of the emulator"

    def __init__(self, webcam: Webcam, rng: np.random.Generator) -> None:
        self.webcam, self._rng = webcam, rng
        self.is_on, self.is_frozen = True, False
        self.time = 0.0  # of the latest frame's arrival
        self._on_their_way = deque[Poses](maxlen=round(LAG_S / FRAME_S) + 1)
        self._jpeg: bytes | None = None

    def expose(self, now: float) -> None:
        self._on_their_way.append(self.webcam.note_poses())
        if self.is_on:
            self.time, self._jpeg = now, self._jpeg if self.is_frozen else None

    def jpeg(self) -> bytes:
        self._jpeg = self._jpeg or self.webcam.jpeg(self._on_their_way[0], self._rng)
        return self._jpeg

    def latest(self) -> Frame:
        image = from_jpeg(self.jpeg())
        assert image is not None
        return Frame(self.time, image)
