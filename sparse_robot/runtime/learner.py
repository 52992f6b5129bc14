"""The learner's side: hears records, trains, and offers weights."""

from collections.abc import Sequence

from torch import Tensor

from sparse_robot.errors import UserError
from sparse_robot.experience.demonstrations import Demonstration
from sparse_robot.learning.actor_critic import ActorCritic
from sparse_robot.learning.networks import find_device
from sparse_robot.runtime.actor import Bundle
from sparse_robot.runtime.modeller import Modeller
from sparse_robot.runtime.parts import PartChoice
from sparse_robot.runtime.settings import RunSettings
from sparse_robot.tasks.task import Task

_MAX_REFUSED_UPDATES = 50


class Learner(Modeller):
    def __init__(
        self,
        settings: RunSettings,
        choices: dict[str, PartChoice],
        task: Task,
        demonstrations: Sequence[Demonstration],
        prior: Sequence[Demonstration] = (),
    ) -> None:
        device = find_device(settings.device)
        super().__init__(settings, choices, task, demonstrations, prior)
        self.networks = {
            name: ActorCritic(
                settings.learner,
                objective,
                [part for part in self._context.parts.values() if name in getattr(part.settings, "objectives", ())],
                self._context,
                device,
            )
            for name, objective in settings.objectives.items()
        }
        self._tensors = {
            f"{owner}/{name}": tensor
            for owner, each in self.networks.items()
            for name, tensor in each.tensors().items()
        }
        self._actors = {name: tensor for name, tensor in self._tensors.items() if name.endswith("actor")}
        self._tensors |= self.model_tensors(list(self.models))

    def pretrain(self) -> None:
        for name in self.networks:
            for _ in range(self._settings.pretrain_updates if len(self._replay) else 0):
                self._update(name)

    def _update(self, network: str) -> None:
        super()._update(network)
        self.networks[network].update()
        if self.networks[network].refused_in_a_row >= _MAX_REFUSED_UPDATES:
            raise UserError(
                f"The loss of the {network!r} network was not finite {_MAX_REFUSED_UPDATES} times in a row, so the "
                "run stopped with its last good checkpoint. Check the method's reward and loss terms."
            )

    def tensors(self) -> dict[str, Tensor]:
        """Everything that was fitted, live."""
        return self._tensors

    def bundle(self) -> Bundle:
        """For the actor, which copies what it needs at once."""
        if not all(tensor.sum().isfinite() for tensor in self._actors.values()):
            raise UserError("A weight is not finite, so the run stopped with its last good checkpoint.")
        return Bundle(self.history.steps, self._actors)
