"""Demonstrations, and having a task's scripted demonstrator give them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.errors import UserError
from sparse_robot.experience.records import BACKWARD, FORWARD, Chooser, Segment, Step
from sparse_robot.tasks.task import Goal, Script, Task, TaskEnv

_TRIES_EACH = 20


@dataclass(frozen=True)
class Demonstration:
    """One attempt: `readings` has one row more than `actions`. Only prior data has failed ones."""

    phase: str
    goal: Goal
    readings: Array
    actions: Array
    is_success: bool = True

    def steps(self, number: int) -> Iterator[Step]:
        segment = Segment(number, self.phase, "task", self.goal)
        for index, action in enumerate(self.actions):
            last = index == len(self.actions) - 1
            reached = last and self.is_success
            yield Step(
                index, segment, self.readings[index], action, self.readings[index + 1], Chooser.DEMONSTRATOR,
                terminated=reached, segment_end=last, task_success=reached and self.phase == FORWARD,
            )  # fmt: skip


def _follow(env: TaskEnv, script: Script, readings: Array, goal: Goal | None) -> tuple[list[Array], list[Array]]:
    trail = [readings]
    actions: list[Array] = []
    while len(actions) < env.task.episode_steps and (action := script(trail[-1])) is not None:
        actions.append(np.clip(action, -1, 1).astype(np.float32))
        trail.append(env.act(actions[-1]))
        if goal is not None and env.task.reached(trail[-1], goal):
            break
    return trail, actions


def _round_trip(env: TaskEnv, rng: np.random.Generator, spread: float) -> list[Demonstration]:
    """A forward attempt and the backward one that undoes it, or nothing if either fails."""
    task, readings, pair = env.task, env.begin(spread), []
    for phase, goal in ((FORWARD, task.forward_goal(rng)), (BACKWARD, task.backward_goal(rng))):
        if ready := task.ready_move(readings, rng):
            readings = _follow(env, ready, readings, None)[0][-1]
        trail, actions = _follow(env, env.demonstrator(goal, rng), readings, goal)
        readings = trail[-1]
        if not task.reached(readings, goal):
            return []
        pair.append(Demonstration(phase, goal, np.array(trail), np.array(actions)))
    return pair


def scripted_demonstrations(task: Task, count: int, seed: int, spread: float = 1.0) -> list[Demonstration]:
    """`count` each way, in a world of their own. Failed tries are thrown away, as a person would."""
    rng = np.random.default_rng([seed, *b"demonstrations"])
    demonstrations: list[Demonstration] = []
    with task.make_env() as env:
        env.np_random = rng
        for _ in range(_TRIES_EACH * count):
            demonstrations += _round_trip(env, rng, spread)
            if len(demonstrations) == 2 * count:
                break
    if len(demonstrations) < 2 * count:
        raise UserError(
            f"The scripted demonstrator of {task.name} did the task and undid it in only "
            f"{len(demonstrations) // 2} of {_TRIES_EACH * count} tries; {count} are needed."
        )
    return demonstrations
