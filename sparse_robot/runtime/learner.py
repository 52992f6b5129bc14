"""The learner's side: hears records, trains, and offers weights."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from sparse_robot.errors import UserError
from sparse_robot.experience.demonstrations import Demonstration
from sparse_robot.experience.history import History
from sparse_robot.experience.records import Record, Step
from sparse_robot.experience.replay import Replay
from sparse_robot.learning.actor_critic import ActorCritic
from sparse_robot.learning.seams import Context, Model
from sparse_robot.runtime.actor import Bundle
from sparse_robot.runtime.parts import LEARNER_SEAMS, PartChoice, build_parts
from sparse_robot.runtime.settings import RunSettings
from sparse_robot.tasks.task import Task

_MAX_REFUSED_UPDATES = 50


class Learner:
    def __init__(
        self, settings: RunSettings, choices: dict[str, PartChoice], task: Task, demonstrations: Sequence[Demonstration]
    ) -> None:
        self._settings = settings.learner
        self.history = History()
        self.rng = np.random.default_rng([settings.seed, *b"learner"])
        self._replay = Replay(task)
        context = Context(task, self.rng, self.history, self._replay)
        build_parts(choices, LEARNER_SEAMS, context)
        for number, demonstration in enumerate(demonstrations):
            for step in demonstration.steps(number):
                self._replay.add(step, "demonstrations")
        self._models = {name: part for name, part in context.parts.items() if isinstance(part, Model)}
        self.networks = {
            name: ActorCritic(
                settings.learner,
                objective,
                [part for part in context.parts.values() if name in getattr(part.settings, "objectives", ())],
                context,
            )
            for name, objective in settings.objectives.items()
        }
        self._in_control = "task"
        owned = {name: network.tensors() for name, network in self.networks.items()}
        owned |= {
            f"parts.{name}": {key: each.detach() for key, each in model.tensors().items()}
            for name, model in self._models.items()
        }
        self._tensors = {f"{owner}/{name}": tensor for owner in owned for name, tensor in owned[owner].items()}

    def observe(self, record: Record) -> None:
        self.history.add(record)
        if isinstance(record, Step):
            self._replay.add(record)
            self._in_control = record.segment.objective

    def pretrain(self) -> None:
        for name in self.networks:
            self._update(name, self._settings.pretrain_updates if len(self._replay) else 0)

    def train(self) -> None:
        """The updates that one step pays for: of the deployed network, and of any other that took the step."""
        for name in dict.fromkeys(("task", self._in_control)):
            self._update(name, self._settings.updates_per_step)

    def _update(self, name: str, count: int) -> None:
        network = self.networks[name]
        for _ in range(count):
            for model in self._models.values():
                model.fit()
            network.update()
            if network.refused_in_a_row >= _MAX_REFUSED_UPDATES:
                raise UserError(
                    f"The loss of the {name!r} network was not finite {_MAX_REFUSED_UPDATES} times in a row, so the "
                    "run stopped with its last good checkpoint. Check the method's reward and loss terms."
                )

    def tensors(self) -> dict[str, Tensor]:
        """Everything that was fitted, live."""
        return self._tensors

    def bundle(self) -> Bundle:
        """For the actor, which copies what it needs at once."""
        weights = {name: tensor for name, tensor in self._tensors.items() if name.endswith("actor")}
        if not all(tensor.sum().isfinite() for tensor in weights.values()):
            raise UserError("A weight is not finite, so the run stopped with its last good checkpoint.")
        return Bundle(self.history.steps, weights)

    def metrics(self) -> dict[str, float]:
        return {
            f"{name}.{key}": value for name, model in self._models.items() for key, value in model.metrics().items()
        }
