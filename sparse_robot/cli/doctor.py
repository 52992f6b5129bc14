"""`sparse-robot doctor`."""

from typing import Annotated

import typer

from sparse_robot.cli.robot_options import Assignments, Config, Port, robot_flags
from sparse_robot.cli.screen import tell


def doctor(
    task: Annotated[str | None, typer.Argument(help="By default, the one that was set up.")] = None,
    port: Port = None,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Check the arm, the camera and the set-up, and name each fix. Nothing moves, and nothing is written."""
    from sparse_robot.rig.connection import Connection
    from sparse_robot.rig.doctor import Doctor
    from sparse_robot.runtime.resolve import resolve_settings
    from sparse_robot.tasks.tray import as_tray_task

    settings = resolve_settings({"task": task} | robot_flags("so101", port, None), config, assignments or ())
    rules, is_well = as_tray_task(settings.make_task()), True
    for finding in Doctor(settings.rig, rules.scene, rules.gate, Connection()).examine():
        tell(f"{'ok ' if finding.is_well else 'FIX'}  {finding.subject:<10} {finding.text}")
        is_well &= finding.is_well
    raise typer.Exit(0 if is_well else 1)
