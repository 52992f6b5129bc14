"""One start of the graph. Its nodes share a folder, which outlasts any one of them."""

import contextlib
import os
import time
from pathlib import Path

VARIABLE = "SPARSE_ROBOT_SESSION"


class Session:
    """Nodes that were started by hand without the variable share one nameless session, with no folder."""

    def __init__(self) -> None:
        self.folder = Path(os.environ[VARIABLE]) if os.environ.get(VARIABLE) else None
        self.name = self.folder.name if self.folder else ""
        if self.folder:
            self.folder.mkdir(parents=True, exist_ok=True)
        self._launcher = os.environ.get("SPARSE_ROBOT_LAUNCHER")  # its process id
        self._ended = Latch(self, "ended")

    def began(self) -> float:
        """As `time.time` gives it. It is the same for a node that comes back."""
        if self.folder is None:
            return time.time()
        with contextlib.suppress(FileExistsError):
            (self.folder / "began").touch(exist_ok=False)
        return (self.folder / "began").stat().st_mtime

    def end(self) -> None:
        self._ended.set(True)

    def is_over(self) -> bool:
        """Also when the launcher was killed, so that no arm goes on with nobody to end it."""
        return self._ended.is_set() or bool(self._launcher and not os.path.exists(f"/proc/{self._launcher}/root"))


class Latch:
    """A flag that a node finds as it was when it comes back from a kill."""

    def __init__(self, session: Session, name: str) -> None:
        self._path = session.folder / name if session.folder else None
        self._set_here = False

    def is_set(self) -> bool:
        return self._set_here or bool(self._path and self._path.exists())

    def set(self, value: bool) -> None:
        self._set_here = value
        if self._path and value:
            self._path.touch()
        elif self._path:
            self._path.unlink(missing_ok=True)
