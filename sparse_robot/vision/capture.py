"""A webcam or a stream, read through OpenCV on a thread of its own so that no old frame waits in a queue."""

import contextlib
import glob
import os
import re
import threading
import time
from pathlib import Path

import cv2

from sparse_robot.arm.faults import Fault, Trouble
from sparse_robot.vision.camera import Frame
from sparse_robot.vision.exposure import ExposureLock

_WEBCAM_SIZE = (640, 480)
_STREAM_OPTIONS = [
    cv2.CAP_PROP_OPEN_TIMEOUT_MSEC,
    5000,
    cv2.CAP_PROP_READ_TIMEOUT_MSEC,
    2000,
    cv2.CAP_PROP_N_THREADS,
    1,
]
_RETRY_S = 0.5
_STUCK_S = 10.0  # of identical frames, after which opening it again may help


def likely_webcams() -> list[str]:
    """Names under by-id outlast a replugging. A webcam's further nodes carry no pictures."""
    return sorted(glob.glob("/dev/v4l/by-id/*index0") or glob.glob("/dev/video*"))


class Capture:
    """A `Camera`. It is opened at once, or refused with a `Fault`."""

    def __init__(self, source: str, size: tuple[int, int] | None = None) -> None:
        os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # our own messages say it better
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
        self._source = f"/dev/video{source}" if source.isdecimal() else os.path.expanduser(source)
        self.name = re.sub(r"//[^/]*@", "//", self._source)  # without a password
        self._size, self.exposure = size or _WEBCAM_SIZE, ExposureLock()
        self._closing = threading.Event()
        self._frame: Frame | None = None
        self._thread = threading.Thread(target=self._keep_reading, args=(self._open(),), daemon=True)
        self._thread.start()

    def latest(self) -> Frame | None:
        return self._frame

    def close(self) -> None:
        self._closing.set()
        self._thread.join(6)

    def _open(self) -> cv2.VideoCapture:
        path, is_url = Path(self._source), bool(re.match(r"\w+:", self._source))
        if is_url or path.is_socket():
            url = self._source if is_url else f"unix:{path.absolute()}"
            capture = cv2.VideoCapture(url, cv2.CAP_FFMPEG, _STREAM_OPTIONS)
            if not capture.isOpened():
                raise self._fault("does not answer. Start its server, or close the other program that is using it")
            return capture
        if not path.is_char_device():
            found = f"These exist: {', '.join(each)}" if (each := likely_webcams()) else "Plug a webcam in"
            raise self._fault(f"{'is a file, not a live one' if path.exists() else 'does not exist'}. {found}")
        if not os.access(path, os.R_OK | os.W_OK):
            raise self._fault("may not be opened. Run `sudo usermod -aG video $USER`, and log in again")
        return self._open_webcam(os.path.realpath(path))

    def _open_webcam(self, device: str) -> cv2.VideoCapture:
        capture = cv2.VideoCapture(device, cv2.CAP_V4L2)
        if self._size[0] > _WEBCAM_SIZE[0]:  # USB 2 carries only a few such frames a second uncompressed
            capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, self._size[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, self._size[1])
        if not capture.read()[0]:
            capture.release()
            raise self._fault(f"is busy, or gives no pictures. `fuser -v {device}` says which program to close")
        self.exposure.apply(capture)
        return capture

    def _fault(self, problem: str) -> Fault:
        return Fault(Trouble.CAMERA, f"The camera {self.name} {problem}.")

    def _keep_reading(self, capture: cv2.VideoCapture) -> None:
        while True:
            self._read_until_lost(capture)
            self.exposure.undo(capture)
            capture.release()
            while not capture.isOpened():
                if self._closing.wait(_RETRY_S):
                    return
                with contextlib.suppress(Fault):
                    capture = self._open()

    def _read_until_lost(self, capture: cv2.VideoCapture) -> None:
        changed_at, sample = time.monotonic(), b""
        with contextlib.suppress(cv2.error):
            while not self._closing.is_set() and time.monotonic() - changed_at < _STUCK_S:
                is_read, image = capture.read()
                if not is_read:
                    return
                self._frame = Frame(time.monotonic(), image)
                if sample != (sample := image[::8, ::8].tobytes()):
                    changed_at = self._frame.time
