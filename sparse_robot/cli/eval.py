"""`sparse-robot eval`."""

import contextlib
import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from sparse_robot.cli.robot_options import Assignments, Config, Port, Robot, robot_flags
from sparse_robot.cli.screen import tell
from sparse_robot.errors import UserError


def evaluate(
    run: Annotated[Path, typer.Argument(help="A run's folder.")],
    episodes: Annotated[int, typer.Option(help="How many attempts.")] = 50,
    seed: Annotated[int, typer.Option(help="Chooses the starts.")] = 0,
    checkpoint: Annotated[str, typer.Option(help="best or latest.")] = "best",
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    gui: Annotated[bool, typer.Option("--gui", help="Show the twin in a window.")] = False,
    robot: Robot = None,
    port: Port = None,
    config: Config = None,
    assignments: Assignments = None,
    place: Annotated[str, typer.Option(help="Who sets an arm's starts up: arm or person.")] = "arm",
    out: Annotated[Path | None, typer.Option(help="For an arm's trials. RUN/trials/seed-N by default.")] = None,
    rulings: Annotated[
        list[str] | None,
        typer.Option("--overrule", metavar="N=VERDICT", help="Change a trial's verdict. Nothing moves."),
    ] = None,
) -> None:
    """Measure a run's policy with no noise and no learning, in the twin or on an arm."""
    from sparse_robot.runtime import evaluation, trials
    from sparse_robot.runtime.resolve import resolve_robot
    from sparse_robot.runtime.run_folder import RunFolder

    if episodes < 1 or seed < 0:
        raise UserError(f"--episodes must be at least 1 and --seed at least 0, but they are {episodes} and {seed}.")
    if place not in ("arm", "person"):
        raise UserError(f"--place is {place!r}, but it should be arm or person.")
    folder = RunFolder(run)
    trials_folder = out.expanduser() if out else folder.path / "trials" / f"seed-{seed}"
    where = resolve_robot(robot_flags(robot, port, None), config, assignments or (), folder.settings())
    if rulings:
        made = trials.overrule(trials_folder, rulings)
        result, checkpoint = made.result(), made.checkpoint
    elif where.robot == "twin":
        policy = folder.load_checkpoint(checkpoint)[0]
        with policy.task.make_env("human" if gui else None) as env:
            result = evaluation.evaluate(env, policy.act, episodes, seed)
    else:
        from sparse_robot.cli.terminal_person import TerminalPerson, person_at
        from sparse_robot.runtime.arm_evaluation import evaluate_on_arm
        from sparse_robot.runtime.interrupts import stop_request

        should_stop = stop_request(second_ends=False)
        person = person_at(where.rig.port or "", TerminalPerson(should_stop))
        with contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout):
            made = evaluate_on_arm(
                folder, checkpoint, where, episodes, seed, trials_folder, place == "arm", person, should_stop
            )
            tell(f"{len(made.trials)} trials and their clips are in {trials_folder}.")
            if len(made.trials) < episodes:
                tell("Stopped. The same command goes on.")
                raise typer.Exit(130)
        result = made.result()
    tell(json.dumps(result.figures() | {"checkpoint": checkpoint}) if as_json else result.describe(checkpoint))
