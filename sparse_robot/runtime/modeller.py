"""Hears records and fits a method's models. The learner is one of these, and so is the `classifier` node."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from sparse_robot.experience.demonstrations import Demonstration
from sparse_robot.experience.history import History
from sparse_robot.experience.records import Chooser, Record, Step
from sparse_robot.experience.replay import Replay
from sparse_robot.learning.seams import Context, Model
from sparse_robot.runtime.parts import LEARNER_SEAMS, PartChoice, build_parts
from sparse_robot.runtime.settings import RunSettings
from sparse_robot.tasks.task import Task


class Modeller:
    def __init__(
        self,
        settings: RunSettings,
        choices: dict[str, PartChoice],
        task: Task,
        demonstrations: Sequence[Demonstration],
        prior: Sequence[Demonstration] = (),
    ) -> None:
        self._settings = settings.learner
        self.history = History(task)
        self.rng = np.random.default_rng([settings.seed, *b"learner"])
        self._replay = Replay(task)
        self._context = Context(task, self.rng, self.history, self._replay, settings.learner)
        build_parts(choices, LEARNER_SEAMS, self._context)
        for origin, attempts in (("demonstrations", demonstrations), ("prior", prior)):
            for number, attempt in enumerate(attempts):
                for step in attempt.steps(number):
                    self._replay.add(step, origin)
        self.models = {name: part for name, part in self._context.parts.items() if isinstance(part, Model)}
        self._fitted = list(self.models.values())
        self._updates_due: dict[str, int] = {}

    def fit_only(self, names: Sequence[str]) -> None:
        """Another process fits the other models from now on."""
        self._fitted = [self.models[name] for name in names]

    def observe(self, record: Record) -> None:
        self.history.add(record)
        if isinstance(record, Step):
            self._replay.add(record)
            count, by_human = self._settings.updates_per_step, record.chooser is Chooser.HUMAN
            self._updates_due = dict.fromkeys(("task", record.segment.objective), count)
            self._updates_due["task"] *= self._settings.correction_updates if by_human else 1

    def train(self) -> None:
        """The updates that one step pays for: of the deployed network, and of any other that took the step."""
        for name, count in self._updates_due.items():
            for _ in range(count):
                self._update(name)

    def _update(self, network: str) -> None:
        for model in self._fitted:
            model.fit()

    def model_tensors(self, names: Sequence[str]) -> dict[str, Tensor]:
        """Live, under the names that they have in a checkpoint."""
        return {
            f"parts.{name}/{key}": each.detach() for name in names for key, each in self.models[name].tensors().items()
        }

    def metrics(self) -> dict[str, float]:
        return {f"{name}.{key}": value for name, model in self.models.items() for key, value in model.metrics().items()}
