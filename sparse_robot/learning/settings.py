"""The learner's settings."""

from pydantic import Field

from sparse_robot.validation import Settings


class LearnerSettings(Settings):
    width: int = Field(64, ge=1, le=4096, description="Units in each hidden layer.")
    depth: int = Field(2, ge=1, le=8, description="Hidden layers.")
    critics: int = Field(2, ge=0, le=20, description="With 0, only loss terms train the actor.")
    batch_size: int = Field(64, ge=2, le=65536, description="Windows in an update.")
    window: int = Field(3, ge=1, le=100, description="Steps of reward in a target.")
    learning_rate: float = Field(2e-3, gt=0, le=1, description="Of actor and critics.")
    target_rate: float = Field(0.05, gt=0, le=1, description="How fast the target critics follow.")
    steady_rate: float = Field(0.02, gt=0, le=1, description="How fast the deployed average follows the actor.")
    temperature: float = Field(0.015, gt=0, le=10, description="The first weight of entropy in the actor's loss.")
    temperature_rate: float = Field(
        0.001, ge=0, le=0.1, description="Its relative change in an update, towards `entropy`."
    )
    entropy: float = Field(-1.0, le=0.69, description="What the policy's entropy should come to, for each action.")
    actor_every: int = Field(2, ge=1, le=100, description="Critic updates to one of the actor.")
    updates_per_step: int = Field(1, ge=0, le=100, description="Of the task's network, and of any other in control.")
    correction_updates: int = Field(4, ge=1, le=100, description="Times as many, of the task's, for a person's step.")
    warm_up_steps: int = Field(1000, ge=0, description="Over which the critics' say in the actor's loss grows from 0.")
    pretrain_updates: int = Field(300, ge=0, le=10**6, description="On the demonstrations, before the first step.")


class Objective(Settings):
    """What a network of the same name is trained for. Parts attach to it through their `objectives`."""

    ends_on_success: bool = Field(True, description="Whether reaching the segment's goal stops the bootstrap.")
    is_frozen: bool = Field(False, description="Whether the network stays as it started. Models are still fitted.")
    discount: float | None = Field(None, gt=0, lt=1, description="By default, the task's.")
