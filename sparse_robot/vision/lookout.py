"""Passes on only frames that can be trusted: fresh, not frozen, lit, and from where the camera was calibrated."""

import math

import numpy as np

from sparse_robot.arm.clock import Clock
from sparse_robot.arm.faults import Fault, Trouble
from sparse_robot.arrays import Array
from sparse_robot.errors import UserError
from sparse_robot.vision.camera import Camera, Frame, first_frame, fresh_frame
from sparse_robot.vision.eye import Eye
from sparse_robot.vision.landmarks import REDO, Landmarks
from sparse_robot.vision.lens_files import check_size
from sparse_robot.vision.settings import CameraSettings, Subject
from sparse_robot.vision.tracker import Tracker
from sparse_robot.vision.viewpoint import Viewpoint

_MUST_SHOW_M = 0.01  # a move of the tool that changes any live picture
_LANDMARKS_EVERY_S = 1.0
_OUT_OF_PLACE_S = 1.0  # somebody may only have reached across the view


class Lookout:
    def __init__(self, camera: Camera, clock: Clock, settings: CameraSettings, subject: Subject) -> None:
        if not (settings.lens and settings.position and settings.rotation and settings.view):
            raise UserError(f"The camera is not calibrated. {REDO}")
        self._camera, self._clock, self._lag_s = camera, clock, settings.lag_s
        self.viewpoint = Viewpoint(settings.lens, np.array(settings.position), np.array(settings.rotation))
        self._landmarks = Landmarks(settings.view, self.viewpoint.region(subject.rim))
        self._unchanged: tuple[Array, Array] | None = None  # an image, and where the tool was when it first came
        self._tool_moved_at = math.inf
        self._in_place_at = self._doubted_since = -math.inf

    def frame(self, tool: Array) -> Frame:
        """At the working size."""
        self.check_size(whole := fresh_frame(self._camera, self._clock))
        frame = Frame(whole.time, whole.working_image())
        self._landmarks.check_light(frame.image)
        self._check_is_live(frame, tool)
        if frame.time - self._in_place_at >= _LANDMARKS_EVERY_S:
            self._check_landmarks(frame)
        return frame

    def check_size(self, frame: Frame) -> None:
        check_size(self.viewpoint.lens, frame.size, "rig.camera.lens", f"Set the camera back to that. Or: {REDO}")

    def _check_is_live(self, frame: Frame, tool: Array) -> None:
        """A compressed stream may well repeat a still scene exactly, so only a moving arm gives a frozen one away."""
        if self._unchanged is None or not np.array_equal(frame.image, self._unchanged[0]):
            self._unchanged, self._tool_moved_at = (frame.image, tool), math.inf
        elif np.abs(tool - self._unchanged[1]).max() > _MUST_SHOW_M:
            self._tool_moved_at = min(self._tool_moved_at, frame.time)
        if frame.time - self._tool_moved_at > self._lag_s + 0.15:
            raise Fault(Trouble.CAMERA, f"The picture of the camera {self._camera.name} is frozen. Plug it in again.")

    def _check_landmarks(self, frame: Frame) -> None:
        if self._landmarks.are_in_place(frame.image):
            self._in_place_at, self._doubted_since = frame.time, math.inf
            return
        self._doubted_since = min(self._doubted_since, frame.time)
        if frame.time - self._doubted_since >= _OUT_OF_PLACE_S:
            raise Fault(
                Trouble.MOVED, f"The camera or the tray has moved, or the view is blocked. Put the tray back. {REDO}"
            )


def open_eye(camera: Camera, clock: Clock, settings: CameraSettings, subject: Subject) -> Eye:
    if settings.colour is None:
        raise UserError("The object's colour is not known. Run `sparse-robot setup colour`.")
    lookout = Lookout(camera, clock, settings, subject)
    lookout.check_size(first_frame(camera, clock))
    return Eye(lookout.frame, clock.now, Tracker(lookout.viewpoint, settings.colour, subject), settings.lag_s)
