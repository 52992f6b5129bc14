"""A connection to PyBullet."""

import contextlib
import functools
import os
import sys
from collections.abc import Iterator
from typing import Any

from sparse_robot.errors import UserError


@contextlib.contextmanager
def _silenced(descriptor: int) -> Iterator[None]:
    """PyBullet prints banners from C, past Python's streams."""
    saved = os.dup(descriptor)
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), descriptor)
    try:
        yield
    finally:
        os.dup2(saved, descriptor)
        os.close(saved)


with _silenced(2):
    import pybullet


class Bullet:
    """PyBullet's functions and constants, bound to a world of their own."""

    def __init__(self, gui: bool) -> None:
        if gui and sys.platform == "linux" and not os.environ.get("DISPLAY"):
            raise UserError("--gui needs a screen, and DISPLAY is not set. Run without it, and watch policy.mp4.")
        self._client = pybullet.connect(pybullet.GUI if gui else pybullet.DIRECT)

    def __getattr__(self, name: str) -> Any:
        value = getattr(pybullet, name)
        if callable(value):
            value = functools.partial(value, physicsClientId=self._client)
        setattr(self, name, value)
        return value
