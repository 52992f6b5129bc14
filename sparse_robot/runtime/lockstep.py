"""Runs the actor and the learner in turn, in one process: reproducible, and faster than real time."""

import contextlib
import time
from collections.abc import Callable
from typing import Any

from sparse_robot.experience.run_log import RunLog
from sparse_robot.runtime.actor import Actor
from sparse_robot.runtime.preparation import Prepared, store
from sparse_robot.runtime.run_folder import RunFolder
from sparse_robot.runtime.training import Training, use_one_thread
from sparse_robot.runtime.world import LocalWorld

_REPORT_EVERY_S = 0.25

Summary = dict[str, Any]


def train(
    run: Prepared,
    folder: RunFolder,
    gui: bool = False,
    report: Callable[[Summary], None] = lambda summary: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Summary:
    """Start or resume a run, and return its summary."""
    use_one_thread()
    total = run.settings.total_steps(run.task.period_s)
    with contextlib.ExitStack() as stack:
        training = Training(run, folder, stack)
        keeper = training.keeper
        env = stack.enter_context(run.task.make_env("human" if gui else None))
        stack.enter_context(folder.claimed("actor", "learner"))
        stack.enter_context(folder.explaining_faults())
        store(run, folder)
        log = stack.enter_context(contextlib.closing(RunLog(folder.log)))
        training.start(log.length())
        training.hear(log.records())
        actor = Actor(run.settings, run.choices, LocalWorld(env), log)
        next_report = 0.0
        while actor.history.steps < total and not should_stop():
            if time.monotonic() >= next_report:
                keeper.write_summary()
                report(keeper.summary())
                next_report = time.monotonic() + _REPORT_EVERY_S
            actor.receive(training.learner.bundle())
            training.hear(actor.step())
        if actor.history.steps < total:
            keeper.save()
        else:
            keeper.finish()
            report(keeper.summary())
            training.draw_pictures()
        return keeper.summary()
