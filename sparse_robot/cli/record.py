"""`sparse-robot record`."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sparse_robot.cli.robot_options import Assignments, Calibration, Config, Port, Robot, robot_flags
from sparse_robot.cli.ros_options import Namespace, Network, joined
from sparse_robot.errors import Halted, UserError

if TYPE_CHECKING:
    from sparse_robot.advice.controls import Controls

_POLL_S = 0.01


def record(
    task: Annotated[str | None, typer.Argument(help="relocate (the default), push, tabletop, or module:Id.")] = None,
    out: Annotated[Path, typer.Option(help="The file to write. One that exists is added to.")] = Path("demos.npz"),
    count: Annotated[int, typer.Option(help="How many the file should hold each way.")] = 5,
    seed: Annotated[int, typer.Option(help="Chooses the twin's start.")] = 0,
    gui: Annotated[bool, typer.Option("--gui", help="Show the twin in a window.")] = False,
    ros: Annotated[bool, typer.Option("--ros", help="Also take a gamepad's or a Twist's topic.")] = False,
    namespace: Namespace = "/",
    network: Network = False,
    leader: Annotated[str | None, typer.Option(metavar="PORT", help="A leader arm's serial port.")] = None,
    robot: Robot = None,
    port: Port = None,
    calibration: Calibration = None,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Demonstrate a task and its undoing with keys, a gamepad or a leader arm: on rig.yaml's arm, or in the twin."""
    import numpy as np

    from sparse_robot.advice.controls import Controls
    from sparse_robot.advice.devices import CLUTCH, KEY_TOUCHES, STOP, TOP_SPEED_M_S
    from sparse_robot.advice.keyboard import MOVE_HELP, QUIT, open_keyboard
    from sparse_robot.arm.clock import Ticker
    from sparse_robot.cli.screen import Screen
    from sparse_robot.experience.records import BACKWARD, FORWARD
    from sparse_robot.rig.config_file import RIG_FILE
    from sparse_robot.rig.connection import Connection, Keeping, open_leader
    from sparse_robot.runtime.interrupts import stop_request
    from sparse_robot.runtime.recording import Recorder
    from sparse_robot.runtime.resolve import given_settings, has_own_rig, resolve_settings
    from sparse_robot.runtime.robots import open_env

    if count < 1 or seed < 0:
        raise UserError(f"--count must be at least 1 and --seed at least 0, but they are {count} and {seed}.")
    flags = {"task": task, "rig.leader_port": leader} | robot_flags(robot, port, calibration)
    is_set_up = RIG_FILE.exists() or has_own_rig(given_settings({}, config, ()))
    settings = resolve_settings(flags, config, assignments or (), default_robot="so101" if is_set_up else "twin")
    rules, should_stop = settings.make_task(), stop_request(second_ends=settings.robot == "twin")
    with contextlib.ExitStack() as stack:
        if ros:
            stack.enter_context(joined(namespace, network))
        keyboard, screen = stack.enter_context(open_keyboard()), stack.enter_context(contextlib.closing(Screen()))
        controls, words = Controls(), list[str]()
        controls.attach(open_leader(settings.rig, TOP_SPEED_M_S))
        hear_topics = _listen(controls, words, should_stop) if ros else lambda: None

        def listen(seconds: float) -> None:
            heard = keyboard.read(min(seconds, _POLL_S))
            for word in heard:
                if word in (*KEY_TOUCHES, CLUTCH):
                    controls.press(word)
            words.extend(heard)
            hear_topics()
            controls.poll()
            if STOP in words and settings.robot != "twin":
                raise Halted("It was stopped.")

        clock = _ListeningClock(listen)
        keeping = Keeping(lambda: should_stop() or QUIT in words, screen.tell, out.parent, is_attended=True)
        env = stack.enter_context(open_env(settings, rules, gui, keeping, Connection(clock)))
        recorder = Recorder(env, out.expanduser(), np.random.default_rng([seed, *b"record"]), screen.tell)
        controls.on_touch = recorder.takeover.feel
        stack.callback(lambda: screen.tell(recorder.tally()))
        screen.tell(f"{MOVE_HELP}\nz: redo this attempt   x: discard the last one   q: quit")
        ticker = Ticker(rules.period_s, 1)
        while min(map(recorder.count, (FORWARD, BACKWARD))) < count and not keeping.should_stop():
            clock.sleep(ticker.seconds_left())
            ticker.tick()
            while words and not keeping.should_stop():
                if (word := words.pop(0)) in ("redo", "discard"):
                    getattr(recorder, word)()
            recorder.step()
            screen.show(recorder.status())
            for remark in controls.take_new_remarks():
                screen.tell(f"Leader: {remark}")


class _ListeningClock:
    """A physical arm's step is mostly waiting, during which the controls must be heard."""

    now = staticmethod(time.monotonic)

    def __init__(self, listen: Callable[[float], None]) -> None:
        self._listen = listen

    def sleep(self, seconds: float) -> None:
        end = self.now() + seconds
        while True:
            self._listen(end - self.now())
            if self.now() >= end:
                return


def _listen(controls: Controls, words: list[str], should_stop: Callable[[], bool]) -> Callable[[], None]:
    """Returns what to call for the topics to be heard."""
    from sparse_robot.nodes.base import GraphNode
    from sparse_robot.nodes.inputs import Inputs
    from sparse_robot.nodes.session import Session

    node, meanings = GraphNode(f"record_{os.getpid()}", Session(), should_stop), {"failure": "redo", "bad": "discard"}
    Inputs(node, controls, lambda signal: words.append(meanings.get(signal, signal)))
    return lambda: node.spin(0)
