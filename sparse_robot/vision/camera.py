"""What the rest of the product needs from a camera."""

from typing import NamedTuple, Protocol

import cv2
import numpy as np

from sparse_robot.arm.clock import Clock
from sparse_robot.arm.faults import Fault, Trouble
from sparse_robot.arrays import Array
from sparse_robot.vision.settings import working_size

FRESH_S = 0.5
_FIRST_FRAME_S = 15.0
_JPEG_QUALITY = 90


class Frame(NamedTuple):
    time: float  # of its arrival
    image: Array  # BGR

    @property
    def size(self) -> tuple[int, int]:
        return self.image.shape[1], self.image.shape[0]

    def working_image(self) -> Array:
        size = working_size(self.size)
        return self.image if size == self.size else cv2.resize(self.image, size, interpolation=cv2.INTER_AREA)


class Camera(Protocol):
    name: str

    def latest(self) -> Frame | None:
        """Never waits. A camera that was lost comes back by itself."""


def fresh_frame(camera: Camera, clock: Clock, patience_s: float = 0) -> Frame:
    deadline = clock.now() + patience_s
    while (frame := camera.latest()) is None or clock.now() - frame.time > FRESH_S:
        if clock.now() >= deadline:
            raise Fault(Trouble.CAMERA, f"The camera {camera.name} gives no frames. Check its cable, or its program.")
        clock.sleep(0.02)
    return frame


def first_frame(camera: Camera, clock: Clock) -> Frame:
    return fresh_frame(camera, clock, _FIRST_FRAME_S)


def to_jpeg(image: Array) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()


def from_jpeg(data: bytes) -> Array | None:
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR) if data else None
