"""Scripted handling of the object, for `setup` and for placing an evaluation's starts."""

from collections.abc import Sequence

import numpy as np

from sparse_robot.arm.so101.kinematics import JAW_CLOSED_RAD, JAW_HOLDING_RAD, JAW_OPEN_RAD
from sparse_robot.arm.tool import ToolController
from sparse_robot.arrays import Array
from sparse_robot.rig.watch import NightWatch
from sparse_robot.sim.scene import Scene

_STEP_M = 0.006  # half a policy's top speed
_CLEARANCE_M = 0.008  # of the fixed finger from the object's face, which leaves room for a corner
_GRASP_HEIGHT_M = 0.012
_SETTLING_STEPS = 3
_JAW_STEPS, _RELEASING_RAD = 7, (0.12, 0.16, 0.2, 0.24)
_MOST_STEPS = 80
_LOOKING_STEPS = 15


class Hand:
    """Make one once the watch is ready. Any move may raise a `Fault`."""

    def __init__(self, watch: NightWatch, scene: Scene) -> None:
        self._watch, self._half_width_m = watch, scene.object_width_m / 2
        self._low, self._high = watch.gate.workspace_low, watch.gate.workspace_high
        self._tool, self._jaw, self._aside_m = ToolController(watch, watch.gate), float(watch.arm.goals[-1]), 0.0

    @property
    def is_holding(self) -> bool:
        return bool(self._jaw < JAW_HOLDING_RAD and self._tool.joints[-1] > JAW_HOLDING_RAD)

    def step(self, way: Array | None = None) -> None:
        self._tool.step(np.zeros(3) if way is None else way, self._jaw)
        self._sighting = self._watch.sight(self.is_holding)

    def wait(self, steps: int = _SETTLING_STEPS) -> None:
        for _ in range(steps):
            self.step()

    def go(self, x: float, y: float, z: float) -> float:
        """In a line, within the workspace. Returns by how much the tool falls short."""
        aim = np.clip([x, y, z], self._low, self._high)
        for _ in range(_MOST_STEPS):
            way = aim - self._tool.target
            if (length := np.abs(way).max()) < 1e-6:
                break
            self.step(way * min(1, _STEP_M / length))
        self.wait()
        return float(np.linalg.norm(aim - self._tool.position))

    def _lower(self, x: float, y: float) -> None:
        self.over(x, y)
        self.go(x, y, _GRASP_HEIGHT_M)

    def over(self, x: float, y: float) -> None:
        if self._tool.target[2] < self._high[2]:
            self.go(self._tool.target[0], self._tool.target[1], self._high[2])
        self.go(x, y, self._high[2])

    def grip(self, closed: bool) -> None:
        """Slowly, as a quick jaw jolts the arm."""
        self._move_jaw(np.linspace(self._jaw, JAW_CLOSED_RAD if closed else JAW_OPEN_RAD, _JAW_STEPS).tolist())
        self.wait()

    def _move_jaw(self, angles: Sequence[float]) -> None:
        for angle in angles:
            self._jaw = angle
            self.step()

    def pick(self, place: Array) -> bool:
        """Returns whether the object came up."""
        if self._jaw < JAW_OPEN_RAD - 0.05:
            self.grip(closed=False)
        self._lower(place[0] - self._half_width_m - _CLEARANCE_M, place[1])
        self.grip(closed=True)
        self._aside_m = place[1] - self._tool.position[1]  # the jaw does not centre it, and backlash leaves it short
        self.over(*self._tool.target[:2])
        if not self.is_holding:
            self.grip(closed=False)
        return self.is_holding

    def put(self, place: Array) -> Array | None:
        """Returns where the joints say that the object now lies, or None if it was dropped on the way."""
        self._lower(place[0] - self._half_width_m, place[1] - self._aside_m)
        lies_at = self._tool.position[:2] + [self._half_width_m, self._aside_m] if self.is_holding else None
        self._move_jaw(_RELEASING_RAD)
        self.step(np.array([-_CLEARANCE_M, 0, 0]))
        self.grip(closed=False)
        return lies_at

    def stand_back(self) -> None:
        """To where the hand hides none of the floor."""
        self.over(self._low[0], 0)

    def look(self) -> Array | None:
        """The object's position, once it has been seen at rest three times in a row."""
        self.stand_back()
        positions: list[Array] = []
        for _ in range(_LOOKING_STEPS):
            self.step()
            positions = [*positions, self._sighting.position] if self._sighting and self._sighting.is_resting else []
            if len(positions) == 3:
                return np.mean(positions, axis=0)
        return None
