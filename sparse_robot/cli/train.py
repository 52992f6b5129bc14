"""`sparse-robot train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sparse_robot.cli.robot_options import Assignments, Calibration, Config, Port, Robot, robot_flags

if TYPE_CHECKING:
    from sparse_robot.runtime.run_folder import RunFolder
    from sparse_robot.runtime.settings import RunSettings

Out = Annotated[Path, typer.Option(help="The run's folder. The same one again resumes.")]
Minutes = Annotated[float | None, typer.Option(help="The run's total in robot time. 10 by default.")]
Steps = Annotated[int | None, typer.Option(help="The run's total in steps.")]
Seed = Annotated[int | None, typer.Option(help="The same seed gives the same run. 0 by default.")]
Shift = Annotated[
    str | None,
    typer.Option(help="A change to the twin: drift, camera-moved, rotated, weak-servos; wind; shifted-start."),
]
Gui = Annotated[bool, typer.Option("--gui", help="Show the twin in a window.")]


def train(
    out: Out,
    task: Annotated[
        str | None, typer.Argument(help="relocate (the default), push, tabletop, pointmass, or module:Id.")
    ] = None,
    method: Annotated[
        str | None,
        typer.Option(help="forward-backward (the default), medal, episodic, naive, cloning, or a .yaml file."),
    ] = None,
    minutes: Minutes = None,
    steps: Steps = None,
    seed: Seed = None,
    demos: Annotated[
        str | None,
        typer.Option(help="A file, a run's folder, or how many scripted ones each way. 5, or on an arm demos.npz."),
    ] = None,
    start_from: Annotated[
        str | None, typer.Option("--from", metavar="RUN", help="Start with this run's weights and last successes.")
    ] = None,
    shift: Shift = None,
    until: Annotated[str | None, typer.Option(metavar="HH:MM", help="End at this local time.")] = None,
    stop_at_success: Annotated[float | None, typer.Option(help="End once success stays at this, 0 to 1.")] = None,
    robot: Robot = None,
    port: Port = None,
    calibration: Calibration = None,
    config: Config = None,
    assignments: Assignments = None,
    gui: Gui = False,
) -> None:
    """Learn a task in the twin or on an arm, with nobody resetting it."""
    # Imports wait until they are needed, so that help and refusals are quick.
    from sparse_robot.runtime.resolve import resolve_settings
    from sparse_robot.runtime.run_folder import RunFolder

    folder = RunFolder(out)
    flags = {"task": task, "method": method, "minutes": minutes, "steps": steps, "seed": seed, "demos": demos}
    flags |= {"until": until, "stop_at_success": stop_at_success, "start_from": start_from, "shift": shift}
    flags |= robot_flags(robot, port, calibration)
    live(resolve_settings(flags, config, assignments or (), folder.stored_settings()), folder, gui)


def live(settings: "RunSettings", folder: "RunFolder", gui: bool) -> None:
    from sparse_robot.cli.progress import Progress
    from sparse_robot.runtime import lockstep
    from sparse_robot.runtime.interrupts import stop_request
    from sparse_robot.runtime.preparation import prepare
    from sparse_robot.runtime.reports import describe_effort

    run = prepare(settings, folder)
    total = run.settings.total_steps(run.task.period_s)
    should_stop = stop_request(second_ends=settings.robot == "twin")  # an arm must be let park
    with Progress(total, run.task.period_s) as progress:
        summary, is_finished = lockstep.train(run, folder, gui, progress.show, should_stop, progress.tell)
    progress.tell(describe_effort(summary))
    if not is_finished:
        of_total = f" of {total}" if total else ""
        progress.tell(f"Stopped and saved at step {summary['steps']}{of_total}. The same command resumes.")
        raise typer.Exit(130)
    progress.tell(f"Finished. The summary, curve and policy are in {folder.path}")
