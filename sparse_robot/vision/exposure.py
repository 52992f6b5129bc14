"""Holds a V4L2 webcam's exposure, white balance and focus, which would follow the arm as it fills the view."""

import cv2

_MANUAL = 1  # V4L2_EXPOSURE_MANUAL
_SETTLING_FRAMES, _FRAMES_TO_TAKE_EFFECT = 30, 5
_TRIES = 5
_AUTOMATICS = (cv2.CAP_PROP_AUTO_EXPOSURE, cv2.CAP_PROP_AUTO_WB, cv2.CAP_PROP_AUTOFOCUS)
_TOLERANCE = 0.15


def _brightness(capture: cv2.VideoCapture, after_frames: int) -> float:
    for _ in range(after_frames):
        capture.grab()
    is_read, image = capture.read()
    return max(float(image.mean()), 1.0) if is_read else 1.0


class ExposureLock:
    """The first values are kept for every reopening, which may come while the lights are off."""

    def __init__(self) -> None:
        self.exposure: float | None = None  # None if the camera does not allow it
        self.locked: list[str] = []
        self._is_first = True
        self._before: dict[int, float] = {}

    def apply(self, capture: cv2.VideoCapture) -> None:
        self._before = {key: capture.get(key) for key in _AUTOMATICS}
        if self._is_first:
            self._is_first, self.exposure = False, self._find_exposure(capture)
        if self.exposure is None:
            self.undo(capture)
        else:
            capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, _MANUAL)
            capture.set(cv2.CAP_PROP_EXPOSURE, self.exposure)
        is_locked = {
            "exposure": self.exposure is not None,
            "white balance": capture.set(cv2.CAP_PROP_AUTO_WB, 0),
            "focus": capture.set(cv2.CAP_PROP_AUTOFOCUS, 0),
        }
        self.locked = [name for name, is_so in is_locked.items() if is_so]

    def undo(self, capture: cv2.VideoCapture) -> None:
        """A webcam keeps its controls for the next program."""
        for key, value in self._before.items():
            capture.set(key, value)

    def _find_exposure(self, capture: cv2.VideoCapture) -> float | None:
        """Many webcams do not report the exposure that they chose, so it is searched for by the brightness."""
        wanted = _brightness(capture, _SETTLING_FRAMES)
        if not capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, _MANUAL):
            return None
        for _ in range(_TRIES):
            exposure, ratio = capture.get(cv2.CAP_PROP_EXPOSURE), wanted / _brightness(capture, _FRAMES_TO_TAKE_EFFECT)
            if abs(ratio - 1) < _TOLERANCE:
                return exposure
            capture.set(cv2.CAP_PROP_EXPOSURE, max(1, round(exposure * ratio**1.5)))  # between linear and sRGB
        return None
