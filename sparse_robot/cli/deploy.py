"""`sparse-robot deploy`."""

from pathlib import Path
from typing import Annotated

import typer

from sparse_robot.cli.robot_options import Assignments, Calibration, Config, Port, Robot, robot_flags
from sparse_robot.cli.screen import tell


def deploy(
    run: Annotated[Path, typer.Argument(help="A run's folder.")],
    checkpoint: Annotated[str, typer.Option(help="best or latest.")] = "best",
    cycle: Annotated[bool, typer.Option("--cycle", help="Undo the task and do it again, until stopped.")] = False,
    attempts: Annotated[int | None, typer.Option(help="Cycle for this many attempts.")] = None,
    minutes: Annotated[float | None, typer.Option(help="Cycle for this much robot time.")] = None,
    seed: Annotated[int, typer.Option(help="Chooses the twin's start.")] = 0,
    speed: Annotated[float, typer.Option(help="In multiples of real time. 0 never waits.")] = 1.0,
    gui: Annotated[bool, typer.Option("--gui", help="Show the twin in a window.")] = False,
    robot: Robot = None,
    port: Port = None,
    calibration: Calibration = None,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Let a run's policy make one attempt, or cycle, with no noise and no learning. The run is not changed."""
    from sparse_robot.runtime.resolve import resolve_robot
    from sparse_robot.runtime.run_folder import RunFolder

    folder = RunFolder(run)
    where = resolve_robot(robot_flags(robot, port, calibration), config, assignments or (), folder.settings())

    from sparse_robot.runtime.deployment import Deployment, DeploySettings
    from sparse_robot.runtime.interrupts import stop_request
    from sparse_robot.runtime.world import TwinSettings

    asked = {"checkpoint": checkpoint, "cycle": cycle, "attempts": attempts, "minutes": minutes, "seed": seed}
    deployment, twin = (
        Deployment(folder, DeploySettings.parse(asked), where),
        TwinSettings.parse({"speed": speed, "gui": gui}),
    )
    should_stop = stop_request(second_ends=where.robot == "twin")
    tell(deployment.description)
    deployment.run_here(twin, tell, should_stop)
    tell(deployment.tally())
