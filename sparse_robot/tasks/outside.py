"""A user's own Gymnasium goal environment as a task. `docs/extending.md` gives the protocol."""

from __future__ import annotations

from typing import Any

import gymnasium
import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.errors import UserError, requiring
from sparse_robot.tasks.task import Goal, Script, Task, TaskEnv

_KEYS = ("observation", "achieved_goal", "desired_goal")
_SAMPLED_RESETS = 256


def _make(name: str, **options: Any) -> gymnasium.Env[Any, Any]:
    with requiring(f"The task {name!r} could not be made"):
        return gymnasium.make(name, disable_env_checker=True, **options)


def _action_bounds(name: str, env: gymnasium.Env[Any, Any]) -> tuple[Array, Array]:
    """Also checks the rest of the protocol."""
    observations, actions = env.observation_space, env.action_space
    boxes = observations.spaces if isinstance(observations, gymnasium.spaces.Dict) else {}
    for key in _KEYS:
        box = boxes.get(key)
        if not isinstance(box, gymnasium.spaces.Box) or len(box.shape) != 1:
            raise UserError(f"{name} is not a goal environment: its observations need a flat Box named {key!r}.")
    if not (isinstance(actions, gymnasium.spaces.Box) and len(actions.shape) == 1 and actions.is_bounded()):
        raise UserError(f"{name} has the actions {actions}; a flat Box with finite bounds is needed.")
    if not env.has_wrapper_attr("compute_reward"):
        raise UserError(f"{name} is not a goal environment: it has no compute_reward(achieved, desired, info).")
    return actions.low, actions.high


def _optional(env: gymnasium.Env[Any, Any], name: str, default: Any = None) -> Any:
    return env.get_wrapper_attr(name) if env.has_wrapper_attr(name) else default


class OutsideTask(Task):
    """Readings are the observation followed by the achieved goal. Goals and starts come from a spare copy's resets."""

    def __init__(self, name: str) -> None:
        self.name = name
        spare = _make(name)
        self.action_low, self.action_high = _action_bounds(name, spare)
        self._compute_reward = spare.get_wrapper_attr("compute_reward")
        with requiring(f"reset(seed=...) of {name} must give (observation, info)"):
            resets = [spare.reset(seed=seed)[0] for seed in range(_SAMPLED_RESETS)]
            self._starts = np.array([reset["achieved_goal"] for reset in resets], np.float32)
            self._goals = np.array([reset["desired_goal"] for reset in resets], np.float32)
        if spare.has_wrapper_attr("get_state"):
            with requiring(f"get_state() of {name} must give a flat array, and set_state(state) the observation"):
                state = np.array(spare.get_wrapper_attr("get_state")(), np.float64).ravel()
                self.readings_of(spare.get_wrapper_attr("set_state")(state))
        self._success_reward = self._check_reward()
        self._goal_size = self._goals.shape[1]
        self.start_region = Goal(self._starts.mean(axis=0), np.zeros(self._goal_size, np.float32))
        self.readings_size = len(self.readings_of(resets[0]))
        self.action_size = len(self.action_low)
        self.episode_steps = self.segment_steps = (spare.spec and spare.spec.max_episode_steps) or 100
        self.discount = float(_optional(spare, "discount", 1 - 2 / max(self.episode_steps, 20)))
        self.period_s = float(_optional(spare, "period_s", self.period_s))
        self._goal_scale = max(float(np.abs(self._goals - self._starts).max()), 1e-6)
        self.can_render = "rgb_array" in spare.metadata.get("render_modes", ())
        spare.close()

    def _check_reward(self) -> float:
        with requiring(f"compute_reward of {self.name} must take a batch of goals and an empty info"):
            at_goal, at_start = (
                np.reshape(self._compute_reward(achieved, self._goals, {}), _SAMPLED_RESETS)
                for achieved in (self._goals, self._starts)
            )
        if len(np.union1d(at_goal, at_start)) > 2:
            raise UserError(
                f"compute_reward of {self.name} is dense. It must give one value for success, one otherwise."
            )
        return float(at_goal.min())

    def make_env(self, render_mode: str | None = None) -> OutsideEnv:
        return OutsideEnv(self, None if render_mode == "rgb_array" and not self.can_render else render_mode)

    def forward_goal(self, rng: np.random.Generator) -> Goal:
        return self.goal_at(self._goals[rng.integers(_SAMPLED_RESETS)])

    def backward_goal(self, rng: np.random.Generator) -> Goal:
        return self.goal_at(self._starts[rng.integers(_SAMPLED_RESETS)])

    def achieved(self, readings: Array) -> Array:
        return readings[..., -self._goal_size :]

    def within(self, achieved: Array, goal: Goal) -> Array:
        achieved, centre = np.broadcast_arrays(achieved, goal.centre)
        rewards = self._compute_reward(achieved.reshape(-1, self._goal_size), centre.reshape(-1, self._goal_size), {})
        return np.asarray(np.reshape(rewards, achieved.shape[:-1]) >= self._success_reward)

    def at_start(self, readings: Array) -> bool:
        return bool(self.reached(readings, self.goal_at(self._starts)).any())

    def readings_of(self, observation: dict[str, Array]) -> Array:
        return np.concatenate([observation["observation"], observation["achieved_goal"]], dtype=np.float32)

    def to_action_space(self, action: Array) -> Array:
        low, high = self.action_low, self.action_high
        return np.asarray(low + (np.clip(np.nan_to_num(action), -1, 1) + 1) / 2 * (high - low), low.dtype)

    def features(self, readings: Array, goal: Goal) -> Array:
        way = (goal.centre - self.achieved(readings)) / self._goal_scale
        return np.concatenate([readings, way, np.tanh(8 * way)], axis=-1)

    def layout(self, readings: Array) -> Array:
        return (self.achieved(readings) - self.start_region.centre) / self._goal_scale


class OutsideEnv(TaskEnv):
    """A life ignores the environment's own goal, reward, `terminated` and `truncated`."""

    task: OutsideTask

    def __init__(self, task: OutsideTask, render_mode: str | None) -> None:
        super().__init__(task, np.inf, render_mode)
        self._env = _make(task.name, max_episode_steps=-1, **({"render_mode": render_mode} if render_mode else {}))
        self._observation_now: dict[str, Array] = {}

    def begin(self, spread: float = 1.0) -> Array:
        return self._see(self._env.reset(seed=int(self.np_random.integers(2**31)))[0])

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        observation, info = super().reset(seed=seed)
        # The environment's own draw, in case its goal depends on its start.
        self.goal = self.task.goal_at(np.array(self._observation_now["desired_goal"], np.float32))
        return self._observation(observation["observation"]), info

    def act(self, action: Array) -> Array:
        return self._see(self._env.step(self.task.to_action_space(action))[0])

    def _see(self, observation: dict[str, Array]) -> Array:
        self._observation_now = observation
        return self.task.readings_of(observation)

    def truly_reached(self, goal: Goal) -> bool:
        return bool(self.task.within(self._observation_now["achieved_goal"], goal))

    def snapshot(self) -> Array:
        get_state = _optional(self._env, "get_state")
        return np.array(get_state() if get_state else (), np.float64)

    def restore(self, snapshot: Array) -> Array | None:
        set_state = _optional(self._env, "set_state")
        if not (set_state and len(snapshot)):
            return None
        self.begin()
        return self._see(set_state(snapshot))

    def demonstrator(self, goal: Goal, rng: np.random.Generator) -> Script:
        expert = _optional(self._env, "expert_action")
        if expert is None:
            raise UserError(
                f"{self.task.name} has no expert_action(observation, goal) to give scripted demonstrations. "
                "Add one, pass --demos FILE, or pass --demos 0."
            )
        low, high = self.task.action_low, self.task.action_high
        return lambda _: 2 * (np.asarray(expert(self._observation_now, goal.centre)) - low) / (high - low) - 1

    def render(self) -> Any:
        return self._env.render() if self.render_mode else None

    def close(self) -> None:
        self._env.close()
