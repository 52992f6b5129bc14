"""An emulated arm on its bench: the servos, the twin that they move, a sensor, and a clock of its own."""

import heapq
import itertools
from collections import deque
from collections.abc import Callable

import numpy as np

from sparse_robot.arm.so101.kinematics import JOINT_NAMES
from sparse_robot.arm.so101.servo import TICK_RAD
from sparse_robot.arrays import Array
from sparse_robot.sim.emulator.servo import Audit, Servo
from sparse_robot.sim.emulator.wire import Wire
from sparse_robot.sim.soft_arm import PHYSICS_STEP_S
from sparse_robot.sim.twin import Twin

Stored = tuple[int, int, int]
"""A servo's homing offset and range."""

# Made up, with the spans of published arms.
FOLLOWER = [
    (-410, 770, 3330),
    (1270, 860, 3230),
    (-95, 910, 3120),
    (630, 850, 3190),
    (-1500, 120, 3970),
    (88, 2000, 3490),
]
LEADER = [
    (305, 740, 3380),
    (-860, 850, 3220),
    (1425, 880, 3150),
    (-37, 880, 3170),
    (940, 140, 3960),
    (-1220, 2030, 3280),
]
_MID_SWEEP_RAD = (0, 0, -0.09, 0, 0.049)
_CLOSED_STOP_RAD = -0.19
_FOLDED = np.array([1.5, -1.7, 1.43, 1.45, 0.05, 0.3])
_UPRIGHT = np.array([0, 0, 0, 1.57, 0, 1.0])
_STEPS_A_FRAME = 4  # so 30 frames a second
_FRAMES_LATE = 2


class Bench:
    """Without a twin the joints stay where they are put, as a leader's do. It is also a `Clock` that never waits."""

    def __init__(self, twin: Twin | None, stored: list[Stored], rng: np.random.Generator, object_at: Array) -> None:
        self.twin, self.stored, self._rng, self.audit = twin, stored, rng, Audit()
        zeros = [(low + high) / 2 - mid / TICK_RAD for (_, low, high), mid in zip(stored, _MID_SWEEP_RAD, strict=False)]
        zeros.append(stored[5][1] - _CLOSED_STOP_RAD / TICK_RAD)
        self.servos = [Servo(index + 1, stored[index], zeros[index], self.audit) for index in range(6)]
        self.wire = Wire(self.servos, rng)
        self.is_plugged = self.camera_works = True
        self.sighted_at, self._frames = 0.0, deque[Array | None]([None], _FRAMES_LATE + 1)
        self._time, self._steps = 0.0, 0
        self._later: list[tuple[float, int, Callable[[], object]]] = []
        self._order = itertools.count()
        if twin:
            twin.arrange(_FOLDED, object_at, rng.uniform(0, 2 * np.pi))
        self.pose(_FOLDED if twin else _UPRIGHT)
        self.sleep(1)

    def calibration(self) -> dict[str, dict[str, int]]:
        """In LeRobot's layout."""
        return {
            name: {"id": index + 1, "drive_mode": 0, "homing_offset": offset, "range_min": low, "range_max": high}
            for index, (name, (offset, low, high)) in enumerate(zip(JOINT_NAMES, self.stored, strict=True))
        }

    def pose(self, angles: Array) -> None:
        if self.twin:
            self.twin.arm.place(angles, np.zeros(6))
        for servo, angle in zip(self.servos, angles.tolist(), strict=True):
            servo.angle = angle

    def sighting(self) -> Array | None:
        return self._frames[0]

    def after(self, seconds: float, action: Callable[[], object]) -> None:
        heapq.heappush(self._later, (self._time + seconds, next(self._order), action))

    def now(self) -> float:
        return self._time

    def sleep(self, seconds: float) -> None:
        end = self._time + max(seconds, 0)
        while (self._steps + 1) * PHYSICS_STEP_S <= end:
            self._steps += 1
            self._time = self._steps * PHYSICS_STEP_S
            if self.twin:
                self.twin.arm.advance(self._torques)
            if self._steps % _STEPS_A_FRAME == 0:
                self._frame()
        self._time = end

    def _torques(self, states: list[tuple[float, ...]]) -> list[float]:
        return [
            servo.drive(state[0], state[1], PHYSICS_STEP_S) for servo, state in zip(self.servos, states, strict=True)
        ]

    def _frame(self) -> None:
        for servo in self.servos:
            servo.age(_STEPS_A_FRAME * PHYSICS_STEP_S)
        if self.twin and self.camera_works:
            self._frames.append(self.twin.sensor.look(self._rng))
            self.sighted_at = self._time
        while self._later and self._later[0][0] <= self._time:
            heapq.heappop(self._later)[2]()
