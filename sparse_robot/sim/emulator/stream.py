"""Serves the emulator's frames as Motion JPEG on a Unix socket, which OpenCV opens and no other machine can."""

import contextlib
import socket
from pathlib import Path

from sparse_robot.sim.emulator.camera import EmulatedCamera


class Stream:
    """Like a webcam, it has one user at a time."""

    def __init__(self, camera: EmulatedCamera, path: Path) -> None:
        self._camera, self._sent_time = camera, camera.time
        self._client: socket.socket | None = None
        self._listener = socket.socket(socket.AF_UNIX)
        with contextlib.chdir(path.parent):  # a socket's name has room for only 107 bytes
            self._listener.bind(path.name)
        path.chmod(0o600)
        self._listener.listen()
        self._listener.setblocking(False)

    def serve(self) -> None:
        if self._camera.time == self._sent_time:
            return
        self._sent_time = self._camera.time
        if self._client:
            self._send(self._client)
        with contextlib.suppress(BlockingIOError):
            newcomer = self._listener.accept()[0]
            if self._client:
                newcomer.close()
            else:
                newcomer.setblocking(False)
                self._client = newcomer

    def _send(self, client: socket.socket) -> None:
        jpeg = self._camera.jpeg()
        try:
            client.sendall(
                b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg)
            )
        except OSError:  # it has gone, or has stopped reading
            client.close()
            self._client = None

    def close(self) -> None:
        for each in filter(None, (self._client, self._listener)):
            each.close()
