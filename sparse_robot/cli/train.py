"""`sparse-robot train`."""

from pathlib import Path
from typing import Annotated

import typer


def train(
    out: Annotated[Path, typer.Option(help="The run's folder. The same one again resumes.")],
    task: Annotated[str | None, typer.Argument(help="relocate (the default), push, tabletop, or module:Id.")] = None,
    method: Annotated[
        str | None,
        typer.Option(help="forward-backward (the default), medal, episodic, naive, cloning, or a .yaml file."),
    ] = None,
    minutes: Annotated[float | None, typer.Option(help="The run's total in robot time. 10 by default.")] = None,
    steps: Annotated[int | None, typer.Option(help="The run's total in steps.")] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same run. 0 by default.")] = None,
    demos: Annotated[
        str | None, typer.Option(help="A file, a run's folder, or how many scripted ones each way. 5 by default.")
    ] = None,
    config: Annotated[Path | None, typer.Option(help="A YAML file of settings.")] = None,
    assignments: Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="One setting.")] = None,
    gui: Annotated[bool, typer.Option("--gui", help="Show the twin in a window.")] = False,
) -> None:
    """Learn a task in the twin, with nobody resetting it."""
    # Imports wait until they are needed, so that help and refusals are quick.
    from sparse_robot.runtime.resolve import resolve_settings
    from sparse_robot.runtime.run_folder import RunFolder

    folder = RunFolder(out)
    flags = {"task": task, "method": method, "minutes": minutes, "steps": steps, "seed": seed, "demos": demos}
    settings = resolve_settings(flags, config, assignments or (), folder.stored_settings())

    from sparse_robot.cli.progress import Progress
    from sparse_robot.runtime import lockstep
    from sparse_robot.runtime.interrupts import stop_request
    from sparse_robot.runtime.preparation import prepare

    run = prepare(settings, folder)
    total = run.settings.total_steps(run.task.period_s)
    should_stop = stop_request()
    with Progress(total, run.task.period_s) as progress:
        summary = lockstep.train(run, folder, gui, progress.show, should_stop)
    if summary["steps"] < total:
        print(f"Stopped and saved at step {summary['steps']} of {total}. The same command resumes.")
        raise typer.Exit(130)
    print(f"Finished. The summary, curve and policy are in {folder.path}")
