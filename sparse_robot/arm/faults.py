"""Trouble with a physical arm that may pass, or be mended."""

from enum import StrEnum

from sparse_robot.errors import UserError


class Trouble(StrEnum):
    PORT = "port"
    SILENCE = "silence"
    REBOOT = "reboot"
    HEAT = "heat"
    VOLTAGE = "voltage"
    OVERLOAD = "overload"
    STALL = "stall"
    LONG_GRIP = "long_grip"
    CAMERA = "camera"
    DARK = "dark"
    MOVED = "moved"


OF_THE_LINK = (Trouble.PORT, Trouble.SILENCE)
OF_THE_DRIVING = (Trouble.STALL, Trouble.OVERLOAD, Trouble.LONG_GRIP)
OF_THE_VIEW = (Trouble.CAMERA, Trouble.DARK, Trouble.MOVED)


class Fault(UserError):
    """At the start it is a refusal. Later the night watch deals with it."""

    def __init__(self, trouble: Trouble, text: str) -> None:
        super().__init__(text)
        self.trouble = trouble
