"""The run log and the demonstrations as arrays, from which windows are drawn."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.experience.records import Chooser, Step
from sparse_robot.tasks.task import GRIP_STEPS, Goal, Task


class Windows(NamedTuple):
    """B runs of up to n consecutive steps. `mask` is false past the end of a window's segment."""

    rows: Array  # [B, n] in the replay
    mask: Array  # [B, n]
    readings: Array  # [B, readings], before the first step
    actions: Array  # [B, actions], of the first step
    next_readings: Array  # [B, n, readings]
    goal: Goal  # [B, goal]


class Column:
    """An array that grows at its end."""

    def __init__(self, shape: tuple[int, ...] = (), dtype: type = np.int64) -> None:
        self._storage: Array = np.zeros((1024, *shape), dtype)
        self.values = self._storage[:0]

    def append(self, value: Array | float) -> None:
        size = len(self.values)
        if size == len(self._storage):
            self._storage = np.concatenate([self._storage, np.zeros_like(self._storage)])
        self._storage[size] = value
        self.values = self._storage[: size + 1]


class Replay:
    """Rows are grouped in named pools.

    `life`, `demonstrations`, `prior` and `all` are what they say. `successes` is what is worth copying: the
    demonstrations, a person's `corrections`, and the policy's own way to a goal, from the last takeover on.
    Each phase has a pool, such as `life/backward` or `demonstrations/forward`.
    """

    def __init__(self, task: Task) -> None:
        self._task = task
        goal_shape = task.start_region.centre.shape
        self.readings = Column((task.readings_size,), np.float32)
        self.actions = Column((task.action_size,), np.float32)
        self.next_readings = Column((task.readings_size,), np.float32)
        self.centres = Column(goal_shape, np.float32)
        self.tolerances = Column(goal_shape, np.float32)
        self.segment_starts = Column()  # the first row of each row's segment
        self._pools: defaultdict[str, Column] = defaultdict(Column)
        self._open_segment: tuple[str, int] | None = None
        self._open_start = 0
        self._after_takeover = 0

    def __len__(self) -> int:
        return len(self.actions.values)

    def pool(self, name: str) -> Array:
        return self._pools[name].values

    def add(self, step: Step, origin: str = "life") -> None:
        row, segment = len(self), step.segment
        if (origin, segment.number) != self._open_segment:
            self._open_segment, self._open_start = (origin, segment.number), row
        self.readings.append(step.readings)
        self.actions.append(step.action)
        self.next_readings.append(step.next_readings)
        self.centres.append(segment.goal.centre)
        self.tolerances.append(segment.goal.tolerance)
        self.segment_starts.append(self._open_start)
        for pool in ("all", origin, f"{origin}/{segment.phase}"):
            self._pools[pool].append(row)
        if step.chooser is Chooser.HUMAN:
            self._after_takeover = row + 1
            if step.terminated or not self._task.is_idle(self.actions.values[-GRIP_STEPS - 1 :]):
                self._pools["successes"].append(row)
                self._pools["corrections"].append(row)
        if step.terminated:
            for earlier in range(max(self._open_start, self._after_takeover), row + 1):
                self._pools["successes"].append(earlier)

    def windows(self, first_rows: Array, length: int) -> Windows:
        starts = self.segment_starts.values
        wanted = first_rows[:, None] + np.arange(length)
        rows = np.minimum(wanted, len(self) - 1)
        mask = (rows == wanted) & (starts[rows] == starts[first_rows, None])
        readings, actions, centres, tolerances = (
            column.values.take(first_rows, axis=0)
            for column in (self.readings, self.actions, self.centres, self.tolerances)
        )
        next_readings = self.next_readings.values.take(rows, axis=0)
        return Windows(rows, mask, readings, actions, next_readings, Goal(centres, tolerances))
