"""Runs the actor and the learner in turn, in one process: reproducible, and faster than real time."""

import contextlib
import errno
import itertools
import sqlite3
import time
from collections.abc import Callable, Iterable
from typing import Any

import torch

from sparse_robot.errors import UserError
from sparse_robot.experience.records import Record, Step
from sparse_robot.experience.run_log import RunLog
from sparse_robot.runtime import pictures
from sparse_robot.runtime.actor import Actor
from sparse_robot.runtime.keeper import Keeper
from sparse_robot.runtime.learner import Learner
from sparse_robot.runtime.preparation import Prepared, store
from sparse_robot.runtime.run_folder import RunFolder

_REPORT_EVERY_S = 0.25
_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EIO, errno.EACCES)

Summary = dict[str, Any]


def train(
    run: Prepared,
    folder: RunFolder,
    gui: bool = False,
    report: Callable[[Summary], None] = lambda summary: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Summary:
    """Start or resume a run, and return its summary."""
    torch.set_num_threads(1)  # networks this small gain nothing from more, and results then do not depend on the cores
    torch.set_flush_denormal(True)
    total = run.settings.total_steps(run.task.period_s)
    with contextlib.ExitStack() as stack:
        learner = Learner(run.settings, run.choices, run.task, run.demonstrations)
        env = stack.enter_context(run.task.make_env("human" if gui else None))
        keeper = Keeper(folder, run.settings, learner, stack.enter_context(run.task.make_env()))
        stack.enter_context(folder.claimed())
        try:
            store(run, folder)
            log = stack.enter_context(contextlib.closing(RunLog(folder.log)))
            _catch_up(learner, keeper, log, folder)
            actor = Actor(run.settings, run.choices, env, log)
            next_report = 0.0
            while actor.history.steps < total and not should_stop():
                if time.monotonic() >= next_report:
                    keeper.write_summary()
                    report(keeper.summary())
                    next_report = time.monotonic() + _REPORT_EVERY_S
                actor.receive(learner.bundle())
                _learn_from(actor.step(), learner, keeper)
            if actor.history.steps < total:
                keeper.save()
            else:
                keeper.finish()
                report(keeper.summary())
                pictures.draw_curve(keeper.summary(), run.task.period_s, folder.curve)
                if run.settings.video:
                    pictures.film(keeper.best.policy, folder.video)
        except (OSError, sqlite3.OperationalError) as error:
            if isinstance(error, OSError) and error.errno not in _CANNOT_WRITE:
                raise
            raise UserError(
                f"Writing to {folder.path} failed: {error}. Every step up to here is kept. "
                "Free some space or mend the disk, and the same command resumes."
            ) from error
        except sqlite3.DatabaseError as error:
            raise UserError(f"The log {folder.log} is damaged: {error}.") from error
        return keeper.summary()


def _learn_from(records: Iterable[Record], learner: Learner, keeper: Keeper) -> None:
    for record in records:
        learner.observe(record)
        if isinstance(record, Step):
            learner.train()
            keeper.after_training()


def _catch_up(learner: Learner, keeper: Keeper, log: RunLog, folder: RunFolder) -> None:
    """Bring the learner level with the log, repeating any updates made since the last checkpoint."""
    if not log.length() and not folder.checkpoint.exists() and not folder.summary.exists():
        learner.pretrain()
        keeper.after_training()
        return
    trained = keeper.load(log.length())
    for seen, records in itertools.groupby(log.records(), lambda record: record.seq < trained):
        if seen:
            for record in records:
                learner.observe(record)
        else:
            _learn_from(records, learner, keeper)
