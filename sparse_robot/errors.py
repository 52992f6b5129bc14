"""The errors that users see."""

import contextlib
from collections.abc import Iterator


class UserError(Exception):
    """Something that the user can put right. The command line prints it without a traceback."""


class BadMessage(Exception):
    """Why a message cannot be used. It is dropped with a warning, and the run goes on."""


@contextlib.contextmanager
def explaining_missing_extras() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name not in ("torch", "safetensors", "pybullet", "matplotlib", "cv2"):
            raise
        raise UserError(f"{error.name} is not installed. Install the extras: pip install '.[all]'") from error
