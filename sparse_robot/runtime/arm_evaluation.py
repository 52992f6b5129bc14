"""A frozen policy on an arm, from seeded starts."""

import contextlib
from collections.abc import Callable
from pathlib import Path

import numpy as np

from sparse_robot.advice.directions import WORDS
from sparse_robot.arm.faults import OF_THE_DRIVING, Fault
from sparse_robot.arrays import Array
from sparse_robot.errors import SceneLost, UserError
from sparse_robot.learning.policy import Policy
from sparse_robot.rig.connection import Connection, Keeping
from sparse_robot.rig.hand import Hand
from sparse_robot.rig.person import Person
from sparse_robot.runtime.checkpoints import digest
from sparse_robot.runtime.evaluation import episode_seed
from sparse_robot.runtime.pictures import write_video
from sparse_robot.runtime.robots import open_env
from sparse_robot.runtime.run_folder import RunFolder
from sparse_robot.runtime.settings import RunSettings
from sparse_robot.runtime.trials import FILE_NAME, Trial, Trials, claimed, load_trials
from sparse_robot.tasks import tray_readings as at
from sparse_robot.tasks.on_arm import ArmEnv
from sparse_robot.tasks.task import Goal, Script
from sparse_robot.tasks.waypoints import Waypoints

_CLOSE_ENOUGH_M = 0.012
_ARM_TRIES = 6
_PERSON_TRIES = 5


def evaluate_on_arm(
    run: RunFolder,
    checkpoint: str,
    where: RunSettings,
    episodes: int,
    seed: int,
    folder: Path,
    by_arm: bool,
    person: Person,
    should_stop: Callable[[], bool],
    connection: Connection | None = None,
) -> Trials:
    """Each trial is saved as it ends, and those that the folder has are not made again."""
    policy = run.load_checkpoint(checkpoint)[0]
    task, weights = policy.task, digest(policy.weights)
    identity = {"checkpoint": checkpoint, "weights": weights, "seed": seed, "source": where.source(task)}
    trials = Trials.parse(identity | {"run": str(run.path), "most_steps": task.episode_steps})
    if (folder / FILE_NAME).exists() and (trials := load_trials(folder)).model_dump(include=set(identity)) != identity:
        raise UserError(f"{folder} holds trials of other weights, another seed or another rig. Choose another --out.")
    if len(trials.trials) >= episodes:
        return trials
    with contextlib.ExitStack() as stack:
        env = stack.enter_context(open_env(where, task, False, Keeping(should_stop, person.tell, folder), connection))
        assert isinstance(env, ArmEnv)
        stack.enter_context(claimed(folder))
        trials = load_trials(folder) if trials.trials else trials  # again, in case of a ruling meanwhile
        referee = _Referee(env, policy, person, by_arm and task.has_gripper, folder)
        while len(trials.trials) < episodes:
            if trial := referee.trial(seed, len(trials.trials) + 1):
                person.tell(f"Trial {trial.number}: {trial.sensed} after {trial.steps} steps.")
            changes = {"trials": [*trials.trials, trial]} if trial else {"voided": trials.voided + 1}
            (trials := trials.model_copy(update=changes)).save(folder)
    return trials


class _Referee:
    def __init__(self, env: ArmEnv, policy: Policy, person: Person, by_arm: bool, folder: Path) -> None:
        self._env, self._task, self._watch = env, env.task, env.watch
        self._policy, self._person, self._by_arm, self._folder = policy, person, by_arm, folder

    def trial(self, seed: int, number: int) -> Trial | None:
        """None if the rig broke it off."""
        rng = np.random.default_rng(episode_seed(seed, number - 1))
        goal = self._task.forward_goal(rng)
        tool, start = self._task.draw_start(rng, 1.0)
        placed_by, readings = self._set_start(tool, start, rng)
        seen_start, frames = readings[at.OBJECT], [self._env.picture()]
        try:
            readings = self._attempt(readings, goal, frames)
        except SceneLost:
            return None
        clip = f"{number:03}.mp4"
        write_video(self._folder / clip, [frame for frame in frames if frame is not None], self._task.period_s)
        places = {"wanted_start": start, "seen_start": seen_start, "goal": goal.centre}
        return Trial.parse(
            {key: place[:2].astype(float).round(4).tolist() for key, place in places.items()}
            | {"number": number, "placed_by": placed_by, "steps": len(frames) - 1, "clip": clip}
            | {"sensed": "success" if self._task.reached(readings, goal) else "failure"}
        )

    def _set_start(self, tool: Array, start: Array, rng: np.random.Generator) -> tuple[str, Array]:
        while True:
            with contextlib.suppress(SceneLost):
                placed_by = "arm" if self._by_arm and self._arm_places(start, rng) else self._person_places(start)
                return placed_by, self._follow(self._way_to(tool, start), self._env.begin())

    def _attempt(self, readings: Array, goal: Goal, frames: list[Array | None]) -> Array:
        """A stall is the policy's own doing, so it fails the trial. Voiding it would flatter the policy."""
        while len(frames) <= self._task.episode_steps and not self._task.reached(readings, goal):
            try:
                readings = self._env.act(self._policy.act(readings, goal))
            except SceneLost as lost:
                if isinstance(lost.__cause__, Fault) and lost.__cause__.trouble in OF_THE_DRIVING:
                    break
                raise
            frames.append(self._env.picture())
        return readings

    def _way_to(self, tool: Array, thing: Array) -> Script:
        """A hand that stays low goes around the object."""
        side = thing[1] + np.copysign(0.06, tool[1] - thing[1])
        detour = [np.array([x, side, 0]) for x in (0, tool[0])] if not self._task.has_gripper else []
        return Waypoints([*detour, tool], self._watch.gate, self._task.action_size)

    def _follow(self, script: Script, readings: Array) -> Array:
        while (action := script(readings)) is not None:
            readings = self._env.act(action)
        for _ in range(3):
            readings = self._env.act(self._task.steered((0, 0, 0), -1, None))
        return readings

    def _arm_places(self, start: Array, rng: np.random.Generator) -> bool:
        for _ in range(_ARM_TRIES):
            self._watch.make_ready()
            with self._env.watched():
                hand = Hand(self._watch, self._task.scene)
                if hand.is_holding:
                    hand.put(start)
                seen = hand.look()
                if seen is not None and hand.pick(seen):
                    hand.put(start)
                    if _is_near(hand.look(), start):
                        return True
                    continue
            readings = self._env.begin()
            self._follow(self._task.escape_move(readings, rng) or (lambda _: None), readings)
        return False

    def _person_places(self, start: Array) -> str:
        dots = np.array(self._task.scene.marks())
        nearest = int(np.linalg.norm(dots - start[:2], axis=1).argmin())
        request = f"Put the object {_way(start[:2] - dots[nearest])} of dot {nearest + 1}, as the arm sees it."
        for _ in range(_PERSON_TRIES):
            self._watch.rest_until(lambda: True)
            self._person.do(f"{request} Stand clear, as the arm wakes next.", f"place {start[0]} {start[1]}")
            with self._env.watched():
                seen = self._watch.look_for(1.0)
            if _is_near(seen, start):
                return "person"
            request = "It is not in view." if seen is None else f"Move it {_way(start[:2] - seen[:2])}."
        raise UserError("The camera does not find the object where it should be. Run `sparse-robot doctor`.")


def _is_near(seen: Array | None, place: Array) -> bool:
    return seen is not None and bool(np.linalg.norm((seen - place)[:2]) < _CLOSE_ENOUGH_M)


def _way(way_m: Array) -> str:
    words = zip(way_m, WORDS[:2], strict=True)
    return " and ".join(f"{abs(way) * 1000:.0f} mm {names[bool(way < 0)]}" for way, names in words)
