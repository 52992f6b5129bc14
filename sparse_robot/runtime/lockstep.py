"""Runs the actor and the learner in turn, in one process: reproducible, and faster than real time."""

import contextlib
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from sparse_robot.experience.run_log import RunLog
from sparse_robot.rig.connection import Connection, Keeping
from sparse_robot.runtime.actor import Actor
from sparse_robot.runtime.ending import Ending
from sparse_robot.runtime.preparation import Prepared, store
from sparse_robot.runtime.robots import open_env
from sparse_robot.runtime.run_folder import RunFolder
from sparse_robot.runtime.training import Training, use_one_thread
from sparse_robot.runtime.world import LocalWorld

_REPORT_EVERY_S = 0.25

Summary = dict[str, Any]


class Result(NamedTuple):
    summary: Summary
    is_finished: bool


def train(
    run: Prepared,
    folder: RunFolder,
    gui: bool = False,
    report: Callable[[Summary], None] = lambda summary: None,
    should_stop: Callable[[], bool] = lambda: False,
    tell: Callable[[str], None] = lambda text: None,
    connection: Connection | None = None,
) -> Result:
    """Start or resume a run."""
    use_one_thread()
    total = run.settings.total_steps(run.task.period_s)
    ending = Ending(run.settings, now=connection.clock.now if connection else time.monotonic)
    keeping = Keeping(lambda: should_stop() or ending.time_is_up(), tell, folder.path)
    with contextlib.ExitStack() as stack, contextlib.ExitStack() as robot:
        training = Training(run, folder, stack)
        keeper = training.keeper
        env = robot.enter_context(open_env(run.settings, run.task, gui, keeping, connection))
        stack.enter_context(folder.claimed("actor", "learner"))
        stack.enter_context(folder.explaining_faults())
        store(run, folder)
        log = stack.enter_context(contextlib.closing(RunLog(folder.log)))
        training.start(log.length())
        training.hear(log.records())
        actor = Actor(run.settings, run.choices, LocalWorld(env), log, keep_success=folder.keep_success)

        def is_finished() -> bool:
            return ending.has_come(actor.history, total, keeper.curve)

        next_report = 0.0
        try:
            with robot:
                while not (is_finished() or should_stop()):
                    if time.monotonic() >= next_report:
                        keeper.write_summary()
                        report(keeper.summary())
                        next_report = time.monotonic() + _REPORT_EVERY_S
                    actor.receive(training.learner.bundle())
                    training.hear(actor.step())
        finally:
            if run.settings.robot != "twin":  # what the night watch said last
                training.hear(actor.commit())
                keeper.write_summary()
        if not is_finished():
            keeper.save()
            return Result(keeper.summary(), is_finished=False)
        keeper.finish()
        report(keeper.summary())
        training.draw_pictures()
        return Result(keeper.summary(), is_finished=True)
