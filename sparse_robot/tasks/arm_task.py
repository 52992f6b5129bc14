"""The base of a user's own arm task. `docs/extending.md` has the how-to."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.errors import UserError, requiring
from sparse_robot.rig.workspace import narrowed
from sparse_robot.tasks import tray_readings as at
from sparse_robot.tasks.relocate import Relocate
from sparse_robot.tasks.task import Goal, Sensed

_NEAR_M = 0.02
_SIDE_SCALE = 0.2


class ArmTask(Relocate):
    """Something to do with the cube in `relocate`'s tray. Places are x and y on its floor, in metres."""

    workspace: Sequence[Sequence[float]]  # the least and the greatest corner
    start: Sequence[float]
    start_spread_m = 0.01
    goals: Sequence[Sequence[float]]

    @abstractmethod
    def success(self, sensed: Sensed, goal: Array) -> Array:
        """For batches: the last axis of each is x, y, z. It also judges the way back, whose goal is `start`."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        with requiring(f"{name} needs a workspace of two corners, a start of x and y, and a list of such goals"):
            low, high = np.array(self.workspace, float).reshape(2, 3)
            places = np.array([self.start, *self.goals], float).reshape(len(self.goals) + 1, 2)
            self.start_region, self.goal_region, *_ = self._places = [self._goal(*each) for each in places]
        self.gate = narrowed(self.gate, low, high)
        half_floor = np.array([self.scene.half_depth_m, self.scene.half_width_m]) - self.scene.object_width_m / 2
        starts = places[0] + np.array([[-1], [1]]) * self.start_spread_m
        for place in (*places, *starts):
            tool = place - [self.scene.object_width_m / 2, 0]
            is_on_floor = (np.abs(place - [self.scene.centre_x_m, 0]) <= half_floor).all()
            is_off_ridge = abs(place[1]) > self.scene.object_width_m * 0.6
            if not (is_on_floor and is_off_ridge and (low[:2] <= tool).all() and (tool <= high[:2]).all()):
                raise UserError(
                    f"{name} has the place {place.round(4).tolist()} off the floor, on the ridge or out of reach."
                )
        self._check_success()

    def _goal(self, x: float, y: float) -> Goal:
        centre, tolerance = [x, y, self.scene.object_height_m / 2, 0], [_NEAR_M, _NEAR_M, 0.008, 0.5]
        return Goal(np.array(centre, np.float32), np.array(tolerance, np.float32))

    def _check_success(self) -> None:
        """With the cube at each place in turn, against each place as the goal."""
        centres = np.array([place.centre for place in self._places])
        readings = np.zeros((len(centres), 1, at.SIZE), np.float32)
        readings[:, 0, at.ACHIEVED] = centres
        with requiring(f"success of {self.name} must give a true or false for each of a batch. Index with [..., 0]"):
            verdicts = self.reached(readings, self.goal_at(centres))
            for row, column in np.ndindex(len(centres), len(centres)):
                if verdicts[row, column] != self.reached(readings[row, 0], self._places[column]):
                    raise ValueError("it judges one alone otherwise")
        if verdicts[0, 1:].any() or verdicts[1:, 0].any():
            raise UserError(f"success of {self.name} cannot tell the start from a goal. Move them apart.")

    def forward_goal(self, rng: np.random.Generator) -> Goal:
        return self._places[rng.integers(1, len(self._places))]

    def reached(self, readings: Array, goal: Goal) -> Array:
        shape = np.broadcast_shapes(readings.shape[:-1], goal.centre.shape[:-1])
        readings, place = np.broadcast_to(readings, (*shape, at.SIZE)), np.broadcast_to(goal.centre, (*shape, 4))
        verdict = np.asarray(self.success(self.sensed(readings), place[..., :3]))
        if verdict.dtype != bool or verdict.shape != shape:
            raise UserError(f"success gave {verdict.dtype} of shape {verdict.shape}, not bool of shape {shape}.")
        return np.asarray(verdict & (readings[..., at.UNSETTLED] == 0))

    def features(self, readings: Array, goal: Goal) -> Array:
        """The mirror still shares practice between the halves, but a success need not be symmetric, so it shows."""
        way, side = (goal.centre[..., :2] - readings[..., at.OBJECT][..., :2]) * 12, self.mirror(goal)[..., None]
        way[..., 1:] *= side
        sides = np.broadcast_to(side * _SIDE_SCALE, way[..., :1].shape)
        return np.concatenate([super().features(readings, goal), way, np.tanh(way * 5), sides], axis=-1)

    def draw_start(self, rng: np.random.Generator, spread: float) -> tuple[Array, Array]:
        tool = np.clip(super().draw_start(rng, spread)[0], self.gate.workspace_low, self.gate.workspace_high)
        return tool, self.start_region.centre[:3] + np.append(rng.uniform(-spread, spread, 2) * self.start_spread_m, 0)

    def can_place(self, readings: Array) -> bool:
        return bool(readings[at.HOLDING] and readings[at.OBJECT][1] * np.sign(self.start[1]) > 0.01)

    def demonstrated_place(self, cube: Array, goal: Goal) -> Array:
        return goal.centre[:2]
