"""The learner's side of a run, from its folder to its last picture. `train` and the `learner` node both drive this."""

import contextlib
from collections.abc import Iterable

import torch

from sparse_robot.experience.records import Record, Step
from sparse_robot.runtime import head_start, pictures
from sparse_robot.runtime.keeper import Keeper
from sparse_robot.runtime.learner import Learner
from sparse_robot.runtime.preparation import Prepared
from sparse_robot.runtime.run_folder import RunFolder


def use_one_thread() -> None:
    torch.set_num_threads(1)  # networks this small gain nothing from more, and results then do not depend on the cores
    torch.set_flush_denormal(True)


class Training:
    def __init__(self, run: Prepared, folder: RunFolder, stack: contextlib.ExitStack) -> None:
        """Writes nothing yet."""
        self._run, self._folder = run, folder
        self.learner = Learner(run.settings, run.choices, run.task, run.demonstrations, run.prior)
        self.keeper = Keeper(folder, run.settings, self.learner, stack.enter_context(run.task.make_env()))
        self._trained = 0

    def start(self, logged_steps: int) -> None:
        """Pre-train, or load the checkpoint. Afterwards `hear` wants the log from its first record."""
        if logged_steps or self._folder.checkpoint.exists() or self._folder.summary.exists():
            self._trained = min(self.keeper.load(logged_steps), logged_steps)
        else:
            source = self._run.settings.start_from
            if not (source and head_start.take_weights(RunFolder(source), self.learner)):
                self.learner.pretrain()
            self.keeper.after_training()

    @property
    def is_replaying(self) -> bool:
        """Whether the checkpoint is ahead of what was heard. Saving now would put the run back."""
        return self.learner.history.steps < self._trained

    def hear(self, records: Iterable[Record]) -> None:
        """Trains on each step that the checkpoint had not trained on."""
        for record in records:
            self.learner.observe(record)
            if isinstance(record, Step) and record.seq >= self._trained:
                self.learner.train()
                self.keeper.after_training()

    def draw_pictures(self) -> None:
        pictures.draw_curve(self.keeper.summary(), self._run.task.period_s, self._folder.curve)
        if self._run.settings.video:
            pictures.film(self.keeper.best.policy, self._folder.video)
