"""A task is its rules (`Task`, which holds no state) and a world to act in (`TaskEnv`)."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from sparse_robot.arrays import Array

Script = Callable[[Array], Array | None]
"""From readings to the next action, or to None when it has finished."""


GRIP_STEPS = 3  # for the jaw to close or open


class Sensed(NamedTuple):
    """What readings say about an arm and its object, in the base's frame."""

    joints: Array
    hand: Array  # where the object is when the hand is centred on it
    object: Array | None


class Goal(NamedTuple):
    """A region of achieved goals. Both fields may have leading batch dimensions."""

    centre: Array
    tolerance: Array

    def has_in_its_ellipse(self, achieved: Array) -> Array:
        return np.asarray((((achieved - self.centre) / self.tolerance) ** 2).sum(axis=-1) <= 1)


class Task(ABC):
    """Rules over readings. Those that take readings work on any batch of them, and actions span -1..1."""

    name: str
    readings_size: int
    action_size: int
    has_gripper = False  # whether the last action closes one when it is above 0
    period_s = 0.1
    discount: float
    segment_steps: int  # the longest attempt in practice
    episode_steps: int  # the longest attempt in evaluation
    ends_on_success = True  # whether the Gymnasium episode does
    start_region: Goal
    source = "twin"  # what success figures are measured on
    shifts: tuple[str, ...] = ()  # the ways in which its simulated world can have changed
    shift: str | None = None

    @abstractmethod
    def make_env(self, render_mode: str | None = None) -> TaskEnv: ...

    @abstractmethod
    def forward_goal(self, rng: np.random.Generator) -> Goal: ...

    def backward_goal(self, rng: np.random.Generator) -> Goal:
        return self.start_region

    def goal_at(self, centre: Array) -> Goal:
        """The goal that a Gymnasium observation's `desired_goal` stands for."""
        return Goal(centre, np.broadcast_to(self.start_region.tolerance, centre.shape))

    @abstractmethod
    def achieved(self, readings: Array) -> Array: ...

    def within(self, achieved: Array, goal: Goal) -> Array:
        return np.asarray((np.abs(achieved - goal.centre) <= goal.tolerance).all(axis=-1))

    def reached(self, readings: Array, goal: Goal) -> Array:
        """The sensed success signal."""
        return self.within(self.achieved(readings), goal)

    def at_start(self, readings: Array) -> bool:
        return bool(self.reached(readings, self.start_region))

    def readings_of(self, observation: dict[str, Array]) -> Array:
        return observation["observation"]

    def to_action_space(self, action: Array) -> Array:
        return action

    @abstractmethod
    def features(self, readings: Array, goal: Goal) -> Array:
        """What the networks see, scaled to about -1..1. The goal broadcasts against the readings."""

    @abstractmethod
    def layout(self, readings: Array) -> Array:
        """Where things are, scaled likewise, with no goal and no speeds. Classifiers see this."""

    def action_signs(self, goal: Goal) -> Array | float:
        """Where `features` mirrors the world for some goals, the factors that mirror an action to match."""
        return 1.0

    def sensed(self, readings: Array) -> Sensed | None:
        """None for a task with no arm in it."""
        return None

    def steered(self, move: Sequence[float], grip: int, last_action: Array | None) -> Array:
        """The action for a person's controls. With a `grip` of 0 the gripper stays as it is, so nothing is dropped."""
        action = np.zeros(self.action_size, np.float32)
        axes = min(self.action_size - self.has_gripper, len(move))
        action[:axes] = move[:axes]
        if self.has_gripper:
            action[-1] = grip or (1 if last_action is not None and last_action[-1] > 0 else -1)
        return action

    def is_idle(self, actions: Array) -> bool:
        """Whether the last of a person's actions is mere waiting, which a policy must not learn to copy."""
        closing = actions[-GRIP_STEPS - 1 :, -1] > 0
        jaw_is_moving = self.has_gripper and closing.any() != closing.all()
        return not (jaw_is_moving or actions[-1, : self.action_size - self.has_gripper].any())

    def ready_move(self, readings: Array, rng: np.random.Generator) -> Script | None:
        """Takes the robot's own body to where attempts start, unless it is there."""
        return None

    def can_place(self, readings: Array) -> bool:
        """Whether `ready_move` could finish the undoing from here, by setting the object down at a random start."""
        return False

    def escape_move(self, readings: Array, rng: np.random.Generator) -> Script | None:
        """Disturbs a scene that the policies cannot solve. Without one, the robot takes a random walk."""
        return None

    def is_lost(self, after_escapes: list[Array]) -> bool:
        """Whether help is needed, given the readings after each escape since the last success."""
        return False


class TaskEnv(gymnasium.Env[Any, Array], ABC):
    """A life calls `begin` once and then only `act`. `reset` and `step` wrap the two as a goal environment."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(self, task: Task, bound: float, render_mode: str | None) -> None:
        self.task = task
        self.render_mode = render_mode
        goals = gymnasium.spaces.Box(-bound, bound, task.start_region.centre.shape)
        readings = gymnasium.spaces.Box(-bound, bound, (task.readings_size,))
        self.observation_space = gymnasium.spaces.Dict(observation=readings, achieved_goal=goals, desired_goal=goals)
        self.action_space = gymnasium.spaces.Box(-1, 1, (task.action_size,))
        self.goal = task.start_region
        self._episode_steps = 0

    @abstractmethod
    def begin(self, spread: float = 1.0) -> Array:
        """Draw a start from the start region, narrowed by `spread`. In a life, this is outside help."""

    @abstractmethod
    def act(self, action: Array) -> Array:
        """A physical arm may raise `SceneLost`, after which `restore` gets it going again."""

    def get_help(self, reason: str) -> Array:
        """Nobody can reach into a simulation, so it resets itself."""
        return self.begin()

    def attend(self) -> None:
        """Call once a period while no step is taken. It may raise `SceneLost` too."""

    def evidence(self) -> bytes | None:
        """The camera's frame behind the last readings as a JPEG, if they could be a success."""
        return None

    def take_notes(self) -> list[dict[str, Any]]:
        """What a night watch has had to say since the last call."""
        return []

    @abstractmethod
    def truly_reached(self, goal: Goal) -> bool:
        """Success by simulator truth, for evaluation alone."""

    @abstractmethod
    def snapshot(self) -> Array: ...

    @abstractmethod
    def restore(self, snapshot: Array) -> Array | None:
        """Put the scene back as it was and return its readings, or None if this world cannot."""

    @abstractmethod
    def demonstrator(self, goal: Goal, rng: np.random.Generator) -> Script:
        """A scripted teacher for one attempt. It may use simulator truth."""

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Array], dict[str, Any]]:
        super().reset(seed=seed)
        self.goal = self.task.forward_goal(self.np_random)
        self._episode_steps = 0
        return self._observation(self.begin()), {}

    def step(self, action: Array) -> tuple[dict[str, Array], float, bool, bool, dict[str, Any]]:
        readings = self.act(np.asarray(action))
        self._episode_steps += 1
        success = bool(self.task.reached(readings, self.goal))
        terminated = success and self.task.ends_on_success
        truncated = not terminated and self._episode_steps >= self.task.episode_steps
        return self._observation(readings), float(success), terminated, truncated, {"is_success": success}

    def compute_reward(self, achieved_goal: Array, desired_goal: Array, info: Any) -> Array:
        return self.task.within(achieved_goal, self.task.goal_at(desired_goal)).astype(np.float32)

    def compute_terminated(self, achieved_goal: Array, desired_goal: Array, info: Any) -> Array:
        return (self.compute_reward(achieved_goal, desired_goal, info) > 0) & self.task.ends_on_success

    def _observation(self, readings: Array) -> dict[str, Array]:
        return {
            "observation": readings,
            "achieved_goal": np.array(self.task.achieved(readings), np.float32),
            "desired_goal": self.goal.centre.copy(),
        }
