"""`sparse-robot emulate` as a process, as a user runs it."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


class Emulator:
    def __init__(self, port, *arguments):
        self.port = port
        path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
        command = [sys.executable, "-m", "sparse_robot", "emulate", f"--port={port}", *arguments]
        self._process = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=os.environ | {"PYTHONPATH": path}
        )
        assert "is on" in self._process.stdout.readline()

    def inject(self, line):
        Path(f"{self.port}.faults").write_text(f"{line}\n")

    def audit(self):
        """Ends it."""
        self._process.send_signal(signal.SIGINT)
        saw = self._process.communicate(timeout=30)[0].splitlines()[-1]
        return {name: float(value) for name, value in re.findall(r"(\w+) ([\d.]+)", saw)}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
