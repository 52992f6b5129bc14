"""`sparse-robot setup`."""

from pathlib import Path
from typing import Annotated

import typer

from sparse_robot.cli.robot_options import Assignments, Calibration, Port
from sparse_robot.cli.screen import tell
from sparse_robot.errors import Stopping, UserError

_STEPS = "port, calibration, directions, touch, rest, colour, camera or check"


def setup(
    step: Annotated[str | None, typer.Argument(help=f"Redo one: {_STEPS}. With --restore, a dump.")] = None,
    task: Annotated[str | None, typer.Option(help="Whose tray it is: relocate (the default) or push.")] = None,
    port: Port = None,
    camera: Annotated[str | None, typer.Option(help="A webcam's number or device, a URL, or ros:TOPIC.")] = None,
    lens: Annotated[str | None, typer.Option(help="The camera's ROS or OpenCV calibration, if you have one.")] = None,
    calibration: Calibration = None,
    new: Annotated[bool, typer.Option("--new", help="Calibrate the arm anew, even if it can be imported.")] = False,
    restore: Annotated[bool, typer.Option("--restore", help="Put back the EEPROM of a dump, or the newest.")] = False,
    config: Annotated[Path, typer.Option(help="The file to write.")] = Path("rig.yaml"),
    assignments: Assignments = None,
) -> None:
    """Guide you from a plugged-in arm and a webcam to a rig that may run alone. It goes on where it left off."""
    from sparse_robot.cli.terminal_person import TerminalPerson, person_at
    from sparse_robot.rig.config_file import RIG_FILE
    from sparse_robot.rig.connection import Connection
    from sparse_robot.rig.setup.steps import STEPS, missing_steps
    from sparse_robot.runtime.interrupts import stop_request
    from sparse_robot.runtime.setting_up import Setup

    step = "colour" if step == "color" and not restore else step
    if step and step not in STEPS and not restore:
        raise UserError(f"There is no step {step!r}. Choose {_STEPS}.")
    should_stop = stop_request(second_ends=False)
    owner = TerminalPerson(should_stop)
    flags = {"task": task, "rig.port": port, "rig.calibration": calibration}
    flags |= {"rig.camera.source": camera, "rig.camera.lens_file": lens}
    try:
        session = Setup(config.expanduser(), flags, assignments or (), owner, person_at, Connection(), should_stop)
        if restore:
            session.restore(Path(step).expanduser() if step else None)
            return
        session.run(step, new)
    except Stopping:
        tell(f"Stopped. The steps that were finished are in {config}, and the same command goes on.")
        raise typer.Exit(130) from None
    option = "" if config == RIG_FILE else f" --config {config}"
    if missing := missing_steps(session.visit.rig, session.visit.scene):
        tell(f"\nSaved in {config}. Still to do: {', '.join(missing)}. Run `sparse-robot setup{option}`.")
    else:
        tell(f"\nThe rig in {config} is ready. Next: sparse-robot record{option}")
