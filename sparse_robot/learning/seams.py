"""The six kinds of part that a method is made of. `docs/extending.md` shows how to write one.

Schedules and action filters live on the actor's side, the rest on the learner's. The two never share an object.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np
from pydantic import Field

from sparse_robot.arrays import Array
from sparse_robot.errors import UserError
from sparse_robot.experience.history import History
from sparse_robot.experience.records import Segment
from sparse_robot.experience.replay import Replay, Windows
from sparse_robot.learning.settings import LearnerSettings
from sparse_robot.tasks.task import Goal, Script, Task
from sparse_robot.validation import Settings

if TYPE_CHECKING:
    from torch import Tensor

    from sparse_robot.learning.actor_critic import ActorCritic
    from sparse_robot.learning.batch import Batch

SettingsClass = type[Settings]
AnyModel = TypeVar("AnyModel", bound="Model")


@dataclass
class Context:
    """What the parts on one side share. The replay is empty on the actor's."""

    task: Task
    rng: np.random.Generator
    history: History
    replay: Replay
    learner: LearnerSettings = field(default_factory=LearnerSettings)
    parts: dict[str, Part] = field(default_factory=dict)

    def model(self, name: str, kind: type[AnyModel]) -> AnyModel:
        model = self.parts.get(name)
        if not isinstance(model, kind):
            raise UserError(f"The method needs a part named {name!r} that is a {kind.__name__}.")
        return model


class Part:
    """A subclass with settings of its own sets `Settings` to a subclass of its seam's."""

    Settings: ClassVar[SettingsClass] = Settings
    needs_pools: ClassVar[tuple[str, ...]] = ()  # pools of demonstrations or prior data that must not be empty

    def __init__(self, settings: Any, context: Context) -> None:
        self.settings = settings
        self.context = context
        self.task = context.task


@dataclass(frozen=True)
class Plan:
    """A schedule's wish for the next segment."""

    phase: str
    goal: Goal
    max_steps: int
    objective: str = "task"
    ends_on_success: bool = True
    hand_over: Callable[[Array], bool] | None = None  # ends the segment early, on the next readings
    script: Script | None = None  # acts in place of the policy, and ends the segment when it finishes
    probe: bool = False


@dataclass(frozen=True)
class AskForHelp:
    """The life cannot go on until someone resets the scene. It counts in `human_resets`."""

    reason: str
    routine: bool = False  # part of the method, rather than a mishap to tell the user about


class ScheduleSettings(Settings):
    share: float = Field(1.0, ge=0, description="How often it is asked for the next segment, relative to others.")


class Schedule(Part):
    """Decides the next segment from the history alone, so a resume needs no state of its own."""

    Settings: ClassVar[SettingsClass] = ScheduleSettings
    objectives_used: ClassVar[tuple[str, ...]] = ("task",)
    is_exclusive: ClassVar[bool] = False  # whether it refuses any other schedule beside it

    def interruption(self, readings: Array) -> Plan | AskForHelp | None:
        """Asked of every schedule first. Anything but None goes ahead of the shares."""
        return None

    def plan(self, readings: Array) -> Plan | AskForHelp:
        raise NotImplementedError(f"{type(self).__name__} has a share above 0, so it must define plan().")


class Stage(IntEnum):
    PLANNING = 0
    NOISE = 1
    GUIDANCE = 2
    TAKEOVER = 3
    CONSTRAINTS = 4


class ActionFilter(Part, ABC):
    """Changes the action before the safety gate. Probes and scripts skip the stages before `TAKEOVER`."""

    stage: ClassVar[Stage]

    @abstractmethod
    def __call__(self, action: Array, readings: Array, segment: Segment) -> Array: ...


class TermSettings(Settings):
    objectives: tuple[str, ...] = Field(("task",), description="The networks that this part helps to train.")


class SourceSettings(TermSettings):
    share: float = Field(1.0, ge=0, description="Its part of a batch, relative to the other sources.")


class BatchSource(Part, ABC):
    Settings: ClassVar[SettingsClass] = SourceSettings

    @abstractmethod
    def ready(self) -> bool:
        """Whether it has anything to give yet."""

    @abstractmethod
    def draw(self, count: int) -> Array:
        """The replay rows at which `count` windows start."""

    def relabel(self, goal: Goal, rows: Array) -> None:
        """May overwrite, in place, the goals of the windows that it drew."""

    def report(self, rows: Array, td_errors: Array) -> None:
        """Hears how wrong the critics were about them."""


class RewardTerm(Part, ABC):
    """Computed when a batch is drawn, so a better reward applies to the whole past."""

    Settings: ClassVar[SettingsClass] = TermSettings

    @abstractmethod
    def __call__(self, windows: Windows, reached: Array, discount: float) -> Array:
        """A reward for each step, [B, n]. Scale a dense one by 1 - discount."""

    @abstractmethod
    def return_range(self, discount: float, ends_on_success: bool) -> tuple[float, float]:
        """The least and the most that it can add to a discounted return. Targets are clipped to the sum."""


class LossTerm(Part):
    Settings: ClassVar[SettingsClass] = TermSettings

    def target(self, target: Tensor, batch: Batch, learner: ActorCritic) -> Tensor:
        return target

    def critic_loss(self, values: Tensor, batch: Batch, learner: ActorCritic) -> Tensor | None:
        return None

    def actor_loss(self, learner: ActorCritic) -> Tensor | None:
        return None


class Model(Part, ABC):
    """Named tensors that the learner fits and checkpoints, and that any part beside it may ask for."""

    starts_as: ClassVar[tuple[tuple[str, str], ...]] = ()  # a tensor of its own, and its name in the run started from

    @abstractmethod
    def fit(self) -> None:
        """Called once before each update."""

    @abstractmethod
    def tensors(self) -> dict[str, Tensor]:
        """The live tensors, which a resume overwrites in place."""

    def metrics(self) -> dict[str, float]:
        return {}


class Scorer(Model, ABC):
    """A model that judges states. In the ROS graph the `classifier` node fits it, and the learner keeps a copy."""

    @abstractmethod
    def score(self, readings: Array) -> float:
        """From 0 to 1."""
