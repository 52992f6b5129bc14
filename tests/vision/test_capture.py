"""Streams, and a stand-in for a V4L2 webcam."""

import contextlib
import time

import cv2
import numpy as np
import pytest
from emulator_process import Emulator

from sparse_robot.arm.clock import RealClock
from sparse_robot.errors import UserError
from sparse_robot.vision import capture
from sparse_robot.vision.camera import first_frame
from sparse_robot.vision.capture import Capture
from sparse_robot.vision.exposure import ExposureLock

AUTOMATIC, MANUAL = 3, 1


class Webcam:
    """Like many, it reports an exposure that is not the one it chose."""

    def __init__(self, has_controls=True, is_busy=False):
        self.controls = {cv2.CAP_PROP_AUTO_EXPOSURE: AUTOMATIC, cv2.CAP_PROP_AUTO_WB: 1, cv2.CAP_PROP_EXPOSURE: 40}
        self.has_controls, self.is_busy, self.light = has_controls, is_busy, 1

    def get(self, key):
        return self.controls.get(key, 0)

    def set(self, key, value):
        self.controls |= {key: value} if self.has_controls else {}
        return self.has_controls

    def read(self):
        is_manual = self.get(cv2.CAP_PROP_AUTO_EXPOSURE) == MANUAL
        level = 120 * (self.light * self.get(cv2.CAP_PROP_EXPOSURE) / 300) ** 0.6 if is_manual else 120
        return not self.is_busy, np.full((4, 4, 3), min(level, 255), np.uint8)

    grab = release = read


def test_exposure_is_locked_at_the_chosen_brightness_kept_in_the_dark_and_given_back():
    webcam, lock = Webcam(), ExposureLock()
    lock.apply(webcam)
    assert webcam.read()[1].mean() == pytest.approx(120, rel=0.15) and webcam.get(cv2.CAP_PROP_AUTO_WB) == 0
    assert lock.locked == ["exposure", "white balance", "focus"]
    lock.undo(webcam)
    assert (webcam.get(cv2.CAP_PROP_AUTO_EXPOSURE), webcam.get(cv2.CAP_PROP_AUTO_WB)) == (AUTOMATIC, 1)
    webcam.light = 0.01
    lock.apply(webcam)
    assert webcam.read()[1].mean() < 20


def test_a_webcam_without_controls_is_used_as_it_is():
    (lock := ExposureLock()).apply(Webcam(has_controls=False))
    assert lock.exposure is None and lock.locked == []


def test_a_missing_or_busy_webcam_is_refused_with_the_next_action(tmp_path, monkeypatch):
    monkeypatch.setattr(capture, "likely_webcams", list)
    with pytest.raises(UserError, match="does not exist. Plug a webcam in"):
        Capture(str(tmp_path / "video0"))
    (tmp_path / "film.mp4").touch()
    with pytest.raises(UserError, match="is a file, not a live one"):
        Capture(str(tmp_path / "film.mp4"))
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: Webcam(is_busy=True))
    with pytest.raises(UserError, match="is busy.*fuser"):
        Capture("/dev/null")


def test_opencv_opens_the_emulators_stream_one_user_at_a_time_and_again_after_a_loss(tmp_path):
    source = str(tmp_path / "arm.camera")
    with contextlib.ExitStack() as stack:
        with Emulator(tmp_path / "arm"):
            camera = stack.enter_context(contextlib.closing(Capture(source)))
            assert first_frame(camera, RealClock()).size == (320, 240)
            with pytest.raises(UserError, match="close the other program"):
                Capture(source)
        time.sleep(0.6)
        lost_at = time.monotonic()
        with Emulator(tmp_path / "arm"):
            assert first_frame(camera, RealClock()).time > lost_at
