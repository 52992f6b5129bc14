"""`sparse-robot record`."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sparse_robot.cli.ros_options import Namespace, Network, joined
from sparse_robot.errors import UserError

if TYPE_CHECKING:
    from sparse_robot.runtime.recording import Recorder

_POLL_S = 0.01


def record(
    out: Annotated[Path, typer.Option(help="The .npz file to write. One that exists is added to.")],
    task: Annotated[str, typer.Argument(help="relocate, push, tabletop, or module:Id.")] = "relocate",
    count: Annotated[int, typer.Option(help="How many the file should hold each way.")] = 5,
    seed: Annotated[int, typer.Option(help="Chooses the twin's start.")] = 0,
    gui: Annotated[bool, typer.Option("--gui", help="Show the twin in a window.")] = False,
    ros: Annotated[bool, typer.Option("--ros", help="Also take a gamepad's or a Twist's topic.")] = False,
    namespace: Namespace = "/",
    network: Network = False,
) -> None:
    """Demonstrate a task and its undoing in the twin, from the keyboard or a gamepad."""
    import numpy as np

    from sparse_robot.advice.devices import KEY_TOUCHES
    from sparse_robot.advice.keyboard import MOVE_HELP, QUIT, open_keyboard
    from sparse_robot.cli.screen import Screen
    from sparse_robot.experience.records import BACKWARD, FORWARD
    from sparse_robot.runtime.interrupts import stop_request
    from sparse_robot.runtime.recording import Recorder
    from sparse_robot.runtime.world import Ticker
    from sparse_robot.tasks.catalog import make_task

    if count < 1 or seed < 0:
        raise UserError(f"--count must be at least 1 and --seed at least 0, but they are {count} and {seed}.")
    rules, should_stop = make_task(task), stop_request()
    with contextlib.ExitStack() as stack:
        if ros:
            stack.enter_context(joined(namespace, network))
        keyboard, screen = stack.enter_context(open_keyboard()), stack.enter_context(contextlib.closing(Screen()))
        env = stack.enter_context(rules.make_env("human" if gui else None))
        recorder = Recorder(env, out.expanduser(), np.random.default_rng([seed, *b"record"]), screen.tell)
        words: list[str] = []
        hear_topics = _listen(recorder, words, should_stop) if ros else lambda: None
        screen.tell(f"{MOVE_HELP}\nz: redo this attempt   x: discard the last one   q: quit")
        ticker = Ticker(rules.period_s, 1)
        while min(map(recorder.count, (FORWARD, BACKWARD))) < count and not (QUIT in words or should_stop()):
            words[:] = keyboard.read(min(ticker.seconds_left(), _POLL_S if ros else 1))
            hear_topics()
            for word in words:
                if word in KEY_TOUCHES:
                    recorder.takeover.feel(KEY_TOUCHES[word])
                elif word in ("redo", "discard"):
                    getattr(recorder, word)()
            if ticker.seconds_left() <= 0:
                ticker.tick()
                recorder.step()
                screen.show(recorder.status())
        screen.tell(
            f"{recorder.path} has {recorder.count(FORWARD)} forward and {recorder.count(BACKWARD)} backward "
            "demonstrations. Give it to train as --demos."
        )


def _listen(recorder: Recorder, words: list[str], should_stop: Callable[[], bool]) -> Callable[[], None]:
    """Returns what to call for the topics to be heard."""
    from sparse_robot.nodes.base import GraphNode
    from sparse_robot.nodes.inputs import Inputs
    from sparse_robot.nodes.session import Session

    node, meanings = GraphNode(f"record_{os.getpid()}", Session(), should_stop), {"failure": "redo", "bad": "discard"}
    Inputs(node, recorder.takeover.feel, lambda signal: words.append(meanings.get(signal, signal)))
    return lambda: node.spin(0)
