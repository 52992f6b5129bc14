"""The options of the commands that can drive an arm."""

from pathlib import Path
from typing import Annotated, Any

import typer

Robot = Annotated[str | None, typer.Option(help="twin (the default) or so101.")]
Port = Annotated[str | None, typer.Option(help="The arm's serial port.")]
Calibration = Annotated[str | None, typer.Option(help="LeRobot's file. By default, the one that the servos match.")]
Config = Annotated[Path | None, typer.Option(help="A YAML file of settings.")]
Assignments = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="One setting.")]


def robot_flags(robot: str | None, port: str | None, calibration: str | None) -> dict[str, Any]:
    return {"robot": robot, "rig.port": port, "rig.calibration": calibration}
