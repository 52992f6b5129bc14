"""Demonstrations from a person's controls: the task, its undoing, and again."""

import contextlib
import math
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from sparse_robot.advice.directions import directions
from sparse_robot.advice.takeover import STILL, Takeover
from sparse_robot.arrays import Array
from sparse_robot.errors import SceneLost, UserError
from sparse_robot.experience import demonstration_files
from sparse_robot.experience.demonstrations import Demonstration
from sparse_robot.experience.records import BACKWARD, FORWARD
from sparse_robot.files import write_whole
from sparse_robot.runtime.run_folder import RunFolder
from sparse_robot.tasks.task import GRIP_STEPS, Script, TaskEnv

_OPPOSITE = {FORWARD: BACKWARD, BACKWARD: FORWARD}
_KEY_REPEAT_S = 1.0  # a held key must not empty the file


class Recorder:
    """Adds to the file after each success, so no way of stopping loses one. Steps of mere waiting are left out."""

    def __init__(self, env: TaskEnv, path: Path, rng: np.random.Generator, tell: Callable[[str], None]) -> None:
        self._env, self._task, self._rng, self._tell = env, env.task, rng, tell
        self.path = path / demonstration_files.FILE_NAME if path.is_dir() else path
        if self.path == (run := RunFolder(self.path.parent)).demonstrations and run.description.exists():
            raise UserError(f"{self.path} belongs to a run, and may not change. Choose another --out.")
        self._saved = demonstration_files.load(self.path, self._task) if self.path.exists() else []
        self._check_writable()
        self.takeover = Takeover()
        self._discard_asked_at = -math.inf
        self._actions: list[Array] = []
        self._recent: list[Array] = []  # the last few actions, idle ones included
        self._earlier_starts: list[Array] = []  # of those that this sitting saved
        env.np_random = np.random.default_rng([int(rng.integers(2**63)), len(self._saved)])
        self.readings = env.begin()
        self._start(FORWARD)

    def count(self, phase: str) -> int:
        return sum(each.phase == phase for each in self._saved)

    def tally(self) -> str:
        counts = f"{self.count(FORWARD)} forward and {self.count(BACKWARD)} backward"
        return f"{self.path} has {counts} demonstrations. Give it to train as --demos."

    def status(self) -> str:
        if self._ready_move:
            return "getting ready"
        sensed, way = self._task.sensed(self.readings), self._goal.centre - self._task.achieved(self.readings)
        hint = (
            directions(sensed.object - sensed.hand)
            if sensed and sensed.object is not None
            else f"to the goal: {np.round(way, 2)}"
        )
        return f"{self.phase} {self.count(self.phase) + 1}: {len(self._actions):3} steps  {hint}"

    def step(self) -> None:
        """Call once a period."""
        try:
            self._step()
        except SceneLost:
            self.redo()

    def _step(self) -> None:
        if self._ready_move:
            self._get_ready(self._ready_move)
            return
        if wish := self.takeover.wish():
            self.takeover.granted(wish)
        elif not self._recent:
            self._env.attend()  # an attempt starts with the first touch
            return
        move, grip = (wish.move, wish.grip) if wish else (STILL, 0)
        earlier = self._recent[-GRIP_STEPS:] or [self._task.steered(STILL, 0, None)]
        action = self._task.steered(move, grip, earlier[-1])
        self._recent, self.readings = [*earlier, action], self._env.act(action)
        reached = self._task.reached(self.readings, self._goal)
        if reached or not self._task.is_idle(np.array(self._recent)):
            self._trail.append(self.readings)
            self._actions.append(action)
        if reached:
            self._keep(Demonstration(self.phase, self._goal, np.array(self._trail), np.array(self._actions)))

    def redo(self) -> None:
        self._go_back(self._start_scene, self.phase)
        self._tell(f"This {self.phase} attempt starts again.")

    def discard(self) -> None:
        """Drops the last demonstration of this sitting, and goes back to its start."""
        now, before = time.monotonic(), self._discard_asked_at
        self._discard_asked_at = now
        if now - before < _KEY_REPEAT_S:
            return
        if not self._earlier_starts:
            self._tell("This sitting has no demonstration to discard.")
            return
        dropped = self._saved.pop()
        self._write()
        self._go_back(self._earlier_starts.pop(), dropped.phase)
        self._tell(f"Discarded the last {dropped.phase} demonstration. Give it again.")

    def _keep(self, demonstration: Demonstration) -> None:
        self._saved.append(demonstration)
        self._write()
        self._earlier_starts.append(self._start_scene)
        self._tell(f"Saved {self.phase} demonstration {self.count(self.phase)}: {len(self._actions)} steps.")
        self._start(_OPPOSITE[self.phase])

    def _go_back(self, scene: Array, phase: str) -> None:
        restored = self._env.restore(scene)
        self.readings = self._env.begin() if restored is None else restored
        self._start(FORWARD if restored is None else phase)

    def _start(self, phase: str) -> None:
        task = self._task
        goals = {FORWARD: task.forward_goal(self._rng), BACKWARD: task.backward_goal(self._rng)}
        # A physical scene cannot be put back, so this direction's work may be done already.
        self.phase = _OPPOSITE[phase] if task.reached(self.readings, goals[phase]) else phase
        self._goal = goals[self.phase]
        self._ready_move = task.ready_move(self.readings, self._rng)
        self._start_scene, self._trail = self._env.snapshot(), [self.readings]
        self._actions, self._recent = [], []

    def _get_ready(self, move: Script) -> None:
        if (action := move(self.readings)) is None:
            self._ready_move, self._start_scene, self._trail = None, self._env.snapshot(), [self.readings]
        else:
            self.readings = self._env.act(action)

    def _check_writable(self) -> None:
        """Before the person has spent any effort."""
        with self._explaining_faults():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.path.parent).close()

    def _write(self) -> None:
        with self._explaining_faults():
            write_whole(self.path, demonstration_files.encode(self._task, self._saved))

    @contextlib.contextmanager
    def _explaining_faults(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UserError(f"{self.path} cannot be written: {error.strerror}.") from error
