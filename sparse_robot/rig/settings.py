"""The settings under `rig`."""

import shlex
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from sparse_robot.validation import Settings
from sparse_robot.vision.settings import CameraSettings, Point

Joint = Literal["shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper"]
Angle = Annotated[float, Field(ge=-3.2, le=3.2)]


class RigSettings(Settings):
    port: str | None = Field(None, description="The arm's serial port.")
    calibration: str | None = Field(None, description="LeRobot's file, for `setup` to import.")
    ranges: dict[Joint, tuple[int, int, int]] = Field(
        {}, description="Each servo's homing offset, least and most tick."
    )
    offsets: dict[Joint, Angle] = Field({}, description="A joint's angle at the middle of its sweep, in radians.")
    reversed: tuple[Joint, ...] = Field((), description="Joints that count the other way.")
    camera: CameraSettings = CameraSettings()
    emulated: bool = Field(False, description="Whether figures are labelled as the emulator's.")
    proved: str | None = Field(None, description="What `setup check` last passed with.")
    workspace: tuple[Point, Point] | None = Field(None, description="Two corners, inside the task's own box.")
    rest_pose: tuple[Angle, Angle, Angle, Angle, Angle] = Field(
        (1.5, -1.7, 1.43, 1.45, 0.05), description="Folded and supported, beside the tray. The gripper is left out."
    )
    timeout_s: float = Field(0.02, ge=0.005, le=0.05, description="For a reply.")
    resume_celsius: float = Field(45, ge=25, description="A rest ends under this.")
    rest_celsius: float = Field(55, description="A rest starts at this.")
    end_celsius: float = Field(65, le=68, description="The run ends at this.")
    patience_s: float = Field(300, ge=0, le=86400, description="For how long a fault is worked on.")
    park_after_s: float = Field(5, ge=0.5, le=600, description="Of silence from the agent.")
    notify: str | None = Field(None, description="A command. The reason for needing a person is its last argument.")
    leader_port: str | None = Field(None, description="A leader arm's serial port.")
    leader_calibration: str | None = Field(None, description="Like calibration, for the leader.")

    @field_validator("notify")
    @classmethod
    def _is_a_command(cls, command: str | None) -> str | None:
        return command if command and shlex.split(command) else None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not self.resume_celsius < self.rest_celsius < self.end_celsius:
            raise ValueError("resume_celsius, rest_celsius and end_celsius should rise in that order")
        if self.port and self.port == self.leader_port:
            raise ValueError("port and leader_port should differ")
        return self


def as_path(name: str | None) -> Path | None:
    return Path(name).expanduser() if name else None
