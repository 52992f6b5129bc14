"""`sparse-robot eval`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import sparse_robot
from sparse_robot.errors import UserError


def evaluate(
    run: Annotated[Path, typer.Argument(help="A run's folder.")],
    episodes: Annotated[int, typer.Option(help="How many attempts.")] = 50,
    seed: Annotated[int, typer.Option(help="Chooses the starts.")] = 0,
    checkpoint: Annotated[str, typer.Option(help="best or latest.")] = "best",
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    gui: Annotated[bool, typer.Option("--gui", help="Show the twin in a window.")] = False,
) -> None:
    """Measure a run's policy with no noise and no learning. The run is not changed."""
    from sparse_robot.runtime import evaluation

    if episodes < 1 or seed < 0:
        raise UserError(f"--episodes must be at least 1 and --seed at least 0, but they are {episodes} and {seed}.")
    policy = sparse_robot.load_policy(run, checkpoint)
    with policy.task.make_env("human" if gui else None) as env:
        result = evaluation.evaluate(env, policy.act, episodes, seed)
    if as_json:
        print(json.dumps(result._asdict() | {"checkpoint": checkpoint}))
    else:
        print(
            f"The {checkpoint} policy succeeded in {result.success:.0%} of {episodes} episodes ({result.source}), "
            f"in {result.mean_steps:.1f} steps on average."
        )
