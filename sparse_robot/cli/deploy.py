"""`sparse-robot deploy`."""

import functools
from pathlib import Path
from typing import Annotated

import typer


def deploy(
    run: Annotated[Path, typer.Argument(help="A run's folder.")],
    checkpoint: Annotated[str, typer.Option(help="best or latest.")] = "best",
    cycle: Annotated[bool, typer.Option("--cycle", help="Undo the task and do it again, until stopped.")] = False,
    attempts: Annotated[int | None, typer.Option(help="Cycle for this many attempts.")] = None,
    minutes: Annotated[float | None, typer.Option(help="Cycle for this much robot time.")] = None,
    seed: Annotated[int, typer.Option(help="Chooses the twin's start.")] = 0,
    speed: Annotated[float, typer.Option(help="In multiples of real time. 0 never waits.")] = 1.0,
    gui: Annotated[bool, typer.Option("--gui", help="Show the twin in a window.")] = False,
) -> None:
    """Let a run's policy make one attempt, or cycle, with no noise and no learning. The run is not changed."""
    from sparse_robot.runtime.run_folder import RunFolder

    folder = RunFolder(run)
    folder.settings()  # refuses a wrong folder without waiting for torch

    from sparse_robot.runtime.deployment import Deployment, DeploySettings
    from sparse_robot.runtime.interrupts import stop_request
    from sparse_robot.runtime.world import TwinSettings

    asked = {"checkpoint": checkpoint, "cycle": cycle, "attempts": attempts, "minutes": minutes, "seed": seed}
    deployment, twin = Deployment(folder, DeploySettings.parse(asked)), TwinSettings.parse({"speed": speed, "gui": gui})
    tell, should_stop = functools.partial(print, flush=True), stop_request()
    tell(deployment.description)
    deployment.run_here(twin, tell, should_stop)
    tell(deployment.tally())
