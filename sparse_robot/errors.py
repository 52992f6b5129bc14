"""The errors that users see."""

import contextlib
from collections.abc import Iterator


class UserError(Exception):
    """Something that the user can put right. The command line prints it without a traceback."""


class Halted(UserError):
    """A stop came while a physical arm moved or waited. It holds where it is."""


class BadMessage(Exception):
    """Why a message cannot be used. It is dropped with a warning, and the run goes on."""


class SceneLost(Exception):
    """The step is void, and the world must be entered again."""


class Stopping(Exception):
    """A wait was broken off because the program was asked to stop."""


@contextlib.contextmanager
def requiring(requirement: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the user's code may raise anything
        raise UserError(f"{requirement}: {type(error).__name__}: {error}") from error


@contextlib.contextmanager
def explaining_missing_extras() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name not in ("torch", "safetensors", "pybullet", "matplotlib", "cv2", "scipy"):
            raise
        raise UserError(f"{error.name} is not installed. Install the extras: pip install '.[all]'") from error
