"""Behaviour cloning, alone or as a term in the actor's loss (TD3+BC; Fujimoto and Gu, 2021).

    loss = weight * (1 + boost * share of corrections) * mean |pi(s) - a|^2

over the demonstrations, a person's corrections and the policy's own successes, so the teacher improves as the
policy does. Young critics would undo what a person has just taught; the boost fades as own successes gather.
"""

from pydantic import Field
from torch import Tensor

from sparse_robot.learning.actor_critic import ActorCritic
from sparse_robot.learning.batch import as_tensor, network_actions
from sparse_robot.learning.policy import mean_action
from sparse_robot.learning.seams import LossTerm, TermSettings
from sparse_robot.methods.pools import draw_rows


class CloningSettings(TermSettings):
    weight: float = Field(0.1, ge=0, description="Against the critics' value, which is within 0..1.")
    correction_boost: float = Field(10.0, ge=0, description="Raises the weight by this times the corrections' share.")
    batch_size: int = Field(32, ge=1, le=65536, description="Steps cloned in an update.")
    latest: int | None = Field(None, ge=1, description="Only this many of the newest successful steps.")


class Cloning(LossTerm):
    Settings = CloningSettings
    settings: CloningSettings

    def actor_loss(self, learner: ActorCritic) -> Tensor | None:
        replay, settings = self.context.replay, self.settings
        if not len(successes := replay.pool("successes")):
            return None
        steps = replay.windows(draw_rows(successes, settings.batch_size, self.context.rng, settings.latest), 1)
        features = as_tensor(self.task.features(steps.readings, steps.goal), learner.device)
        actions = mean_action(learner.actor(features, trainable=True)[0])
        boost = settings.correction_boost * len(replay.pool("corrections")) / len(successes)
        return (
            settings.weight
            * (1 + boost)
            * (actions - network_actions(self.task, steps, learner.device)).square().mean()
        )


class CloningAlone(Cloning):
    """The baseline, which has nothing to learn from without demonstrations."""

    needs_pools = ("demonstrations/forward",)
