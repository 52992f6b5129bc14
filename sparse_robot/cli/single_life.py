"""`sparse-robot single-life`."""

from pathlib import Path
from typing import Annotated

import typer

from sparse_robot.cli.robot_options import Assignments, Calibration, Config, Port, Robot, robot_flags
from sparse_robot.cli.train import Gui, Minutes, Out, Seed, Shift, Steps, live


def single_life(
    run: Annotated[Path, typer.Argument(help="The run whose weights and experience to start with. It is not changed.")],
    out: Out,
    method: Annotated[str | None, typer.Option(help="qwale (the default), familiarity, fine-tune or frozen.")] = None,
    shift: Shift = None,
    minutes: Minutes = None,
    steps: Steps = None,
    seed: Seed = None,
    keep_going: Annotated[bool, typer.Option("--keep-going", help="Go on after the first success.")] = False,
    robot: Robot = None,
    port: Port = None,
    calibration: Calibration = None,
    config: Config = None,
    assignments: Assignments = None,
    gui: Gui = False,
) -> None:
    """Get the task done once in a world that has changed, with no reset, learning on the way."""
    from sparse_robot.runtime.resolve import resolve_life
    from sparse_robot.runtime.run_folder import RunFolder

    folder = RunFolder(out)
    flags = {"start_from": str(run), "method": method, "shift": shift, "minutes": minutes, "steps": steps, "seed": seed}
    flags |= robot_flags(robot, port, calibration)
    live(resolve_life(flags, keep_going, config, assignments or (), folder.stored_settings()), folder, gui)
