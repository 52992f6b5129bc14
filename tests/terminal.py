"""Runs a command on a pseudo-terminal with no display, as over SSH."""

import contextlib
import os
import pty
import select
import subprocess
import sys
import termios
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


class Terminal:
    def __init__(self, folder, *arguments):
        self._outside, self._inside = pty.openpty()
        self._modes, self._shown = termios.tcgetattr(self._inside), b""
        path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
        self.process = subprocess.Popen(
            [sys.executable, "-m", "sparse_robot", *map(str, arguments)], cwd=folder,
            stdin=self._inside, stdout=self._inside, stderr=self._inside,
            env=os.environ | {"PYTHONPATH": path, "DISPLAY": "", "COLUMNS": "100"},
        )  # fmt: skip

    def press(self, keys):
        os.write(self._outside, keys.encode())

    def shown(self):
        while select.select([self._outside], [], [], 0)[0]:
            self._shown += os.read(self._outside, 65536)
        return self._shown.decode()

    def wait_for(self, text, meanwhile=lambda: None):
        deadline = time.monotonic() + 60
        while text not in self.shown():
            assert time.monotonic() < deadline, self.shown()
            meanwhile()
            time.sleep(0.03)

    def is_as_it_was(self):
        return termios.tcgetattr(self._inside) == self._modes

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        for descriptor in (self._outside, self._inside):
            with contextlib.suppress(OSError):
                os.close(descriptor)
