"""The parameters with which a launch file names the robot and changes settings."""

import shlex
from pathlib import Path

from pydantic import Field

from sparse_robot.errors import UserError
from sparse_robot.runtime.resolve import Flat
from sparse_robot.validation import Settings

_KEYS = {"robot": "robot", "port": "rig.port", "calibration": "rig.calibration", "leader": "rig.leader_port"}


class RobotParameters(Settings):
    robot: str | None = Field(None, description="twin or so101.")
    port: str | None = Field(None, description="The arm's serial port.")
    calibration: str | None = Field(None, description="LeRobot's file.")
    leader: str | None = Field(None, description="A leader arm's serial port.")
    config: Path | None = Field(None, description="A YAML file of settings.")
    set: str = Field("", description="Settings as KEY=VALUE, with spaces between them.")

    def robot_flags(self) -> Flat:
        return {key: getattr(self, name) for name, key in _KEYS.items()}

    def assignments(self) -> list[str]:
        try:
            return shlex.split(self.set)
        except ValueError as error:
            raise UserError(f"set is {self.set!r}, which cannot be split into KEY=VALUE: {error}.") from error
