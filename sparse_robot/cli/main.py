"""The command's entry point."""

import os
import sys

import typer

import sparse_robot
from sparse_robot.cli.deploy import deploy
from sparse_robot.cli.doctor import doctor
from sparse_robot.cli.emulate import emulate
from sparse_robot.cli.eval import evaluate
from sparse_robot.cli.record import record
from sparse_robot.cli.setup import setup
from sparse_robot.cli.single_life import single_life
from sparse_robot.cli.teleop import teleop
from sparse_robot.cli.train import train
from sparse_robot.cli.tray import tray
from sparse_robot.errors import UserError, explaining_missing_extras

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(setup)
app.command()(doctor)
app.command()(train)
app.command()(single_life)
app.command("eval")(evaluate)
app.command()(deploy)
app.command()(record)
app.command()(teleop)
app.command()(emulate)
app.command()(tray)


@app.callback(invoke_without_command=True)
def _options(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    """A robot arm that practises by itself."""
    if version:
        print(sparse_robot.__version__)


def main() -> None:
    sys.path.append(os.getcwd())  # for the user's own module:Id and module:Class; last, so that it shadows nothing
    try:
        with explaining_missing_extras():
            app(prog_name="sparse-robot")
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
