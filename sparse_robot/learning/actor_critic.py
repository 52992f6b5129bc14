"""The off-policy learner of one network: SAC (Haarnoja et al., 2018) with LayerNorm critics and n-step targets.

Entropy is in the actor's loss but not in the targets, so values keep the range that the rewards declare.
What it trains on, what it is paid and what else it minimises all come from parts.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from sparse_robot.learning.batch import Batch, fold, reached_at_each_step
from sparse_robot.learning.networks import CPU, Adam, Mlp
from sparse_robot.learning.policy import make_actor, sample_action
from sparse_robot.learning.seams import BatchSource, Context, LossTerm, Part, RewardTerm
from sparse_robot.learning.settings import LearnerSettings, Objective
from sparse_robot.tasks.task import Goal, Task

_GAUSSIAN_ENTROPY = 1.4189  # of a standard normal
_TEMPERATURE_RANGE = (1e-6, 10.0)


def make_critics(task: Task, settings: LearnerSettings) -> Mlp:
    features, *hidden, _ = make_actor(task, settings).sizes
    return Mlp([features + task.action_size, *hidden, 1], settings.critics, layer_norm=True)


class ActorCritic:
    def __init__(
        self,
        settings: LearnerSettings,
        objective: Objective,
        parts: Sequence[Part],
        context: Context,
        device: torch.device = CPU,
    ) -> None:
        self.settings, self.device = settings, device
        self.discount = objective.discount or context.task.discount
        self._ends_on_success, self._is_frozen = objective.ends_on_success, objective.is_frozen
        self._context = context
        self._sources = [part for part in parts if isinstance(part, BatchSource)]
        self._rewards = [part for part in parts if isinstance(part, RewardTerm)]
        self._losses = [part for part in parts if isinstance(part, LossTerm)]
        ranges = [term.return_range(self.discount, objective.ends_on_success) for term in self._rewards]
        self.return_range = sum(low for low, _ in ranges), sum(high for _, high in ranges)

        generator = torch.Generator().manual_seed(int(context.rng.integers(2**63)))
        self.actor = make_actor(context.task, settings).randomise(generator).clone(device)
        self.steady_actor = self.actor.clone()
        self.critics = make_critics(context.task, settings).randomise(generator).clone(device)
        self._target_critics = self.critics.clone()
        self._actor_adam = Adam(self.actor, settings.learning_rate)
        self._critic_adam = Adam(self.critics, settings.learning_rate)
        self._temperature = torch.tensor(settings.temperature)
        self._updates = torch.zeros((), dtype=torch.int64)

    @property
    def refused_in_a_row(self) -> int:
        return max(self._actor_adam.refused_in_a_row, self._critic_adam.refused_in_a_row)

    def tensors(self) -> dict[str, Tensor]:
        followers = {"steady_actor": self.steady_actor.flat, "target_critics": self._target_critics.flat}
        return (
            self._actor_adam.tensors("actor")
            | self._critic_adam.tensors("critics")
            | followers
            | {"updates": self._updates, "temperature": self._temperature}
        )

    def values(self, features: Tensor, actions: Tensor, trainable: bool = False) -> Tensor:
        """Each critic's Q, [critics, B]."""
        return self.critics(torch.cat([features, actions], dim=1), trainable).squeeze(2)

    def update(self) -> None:
        if self._is_frozen:
            return
        batch = self._update_critics() if self.settings.critics else None
        if int(self._updates.add_(1)) % self.settings.actor_every == 0:
            self._update_actor(batch)

    def _update_critics(self) -> Batch | None:
        sources = [source for source in self._sources if source.settings.share and source.ready()]
        if not sources:
            return None
        shares = np.cumsum([0, *(source.settings.share for source in sources)])
        edges = np.rint(shares / shares[-1] * self.settings.batch_size).astype(int).tolist()
        spans = [(source, slice(*edges[index : index + 2])) for index, source in enumerate(sources)]
        batch = self._draw(spans)
        target = self._target(batch)
        values = self.values(batch.features, batch.actions, trainable=True)
        errors = values - target
        extra = (term.critic_loss(values, batch, self) for term in self._losses)
        self._critic_adam.minimise(sum((loss for loss in extra if loss is not None), errors.square().mean()))
        self._target_critics.flat.lerp_(self.critics.flat, self.settings.target_rate)
        mean_errors = errors.numpy(force=True).mean(axis=0)
        for source, span in spans:
            source.report(batch.windows.rows[span, 0], mean_errors[span])
        return batch

    def _draw(self, spans: list[tuple[BatchSource, slice]]) -> Batch:
        task = self._context.task
        rows = np.concatenate([source.draw(span.stop - span.start) for source, span in spans])
        windows = self._context.replay.windows(rows, self.settings.window)
        for source, span in spans:
            source.relabel(Goal(windows.goal.centre[span], windows.goal.tolerance[span]), rows[span])
        reached = reached_at_each_step(task, windows)
        rewards = sum((term(windows, reached, self.discount) for term in self._rewards), np.zeros(reached.shape))
        return fold(task, windows, rewards, reached & self._ends_on_success, self.discount, self.device)

    def _target(self, batch: Batch) -> Tensor:
        actions = sample_action(self.actor(batch.next_features)[0], self._context.rng)[0]
        values = self._target_critics(torch.cat([batch.next_features, actions], dim=1)).amin(dim=(0, 2))
        target = torch.addcmul(batch.returns, batch.bootstrap, values)
        for term in self._losses:
            target = term.target(target, batch, self)
        return target.clamp_(*self.return_range)

    def _update_actor(self, batch: Batch | None) -> None:
        losses = [loss for term in self._losses if (loss := term.actor_loss(self)) is not None]
        if batch is not None:
            # Critics that have seen little are confidently wrong, and would undo what cloning has taught.
            # A person's steps show them nothing of what the policy's other actions lead to.
            history = self._context.history
            trust = min(1.0, (history.steps - history.human_steps + 1) / (self.settings.warm_up_steps + 1))
            losses.append(-trust * self._soft_value(batch.features))
        if losses:
            self._actor_adam.minimise(sum(losses[1:], losses[0]))
            # A plain mean at first, so that the random start is forgotten at once.
            rate = max(self.settings.steady_rate, 4 / (3 + int(self._actor_adam.state["steps"])))
            self.steady_actor.flat.lerp_(self.actor.flat, rate)

    def _soft_value(self, features: Tensor) -> Tensor:
        """The mean of Q + temperature * entropy. Also steers the temperature towards the wanted entropy."""
        actions, log_deviation = sample_action(self.actor(features, trainable=True)[0], self._context.rng)
        entropy = (log_deviation + (1.000001 - actions.square()).log()).mean() + _GAUSSIAN_ENTROPY
        temperature, rate = float(self._temperature), self.settings.temperature_rate
        changed = temperature * (1 + rate if entropy.item() < self.settings.entropy else 1 - rate)
        self._temperature.fill_(min(max(changed, _TEMPERATURE_RANGE[0]), _TEMPERATURE_RANGE[1]))
        return self.values(features, actions).mean() + temperature * actions.shape[1] * entropy
