"""An emulated arm on its bench: the servos, the twin that they move, a webcam, and a clock of its own."""

import heapq
import itertools
from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from sparse_robot.arm.so101.kinematics import JOINT_NAMES
from sparse_robot.arm.so101.servo import TICK_RAD
from sparse_robot.arrays import Array
from sparse_robot.sim.emulator.camera import FRAME_S, EmulatedCamera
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
USUAL_OFFSETS_RAD = (0, 0, -0.09, 0, 0.049, -0.19)  # at the middle of each range, and the gripper's closed stop
FOLDED = np.array([1.5, -1.7, 1.43, 1.45, 0.05, 0.3])
_UPRIGHT = np.array([0, 0, 0, 1.57, 0, 1.0])
_ROLL_STOPS_RAD = (-2.9, 3.0)
_STEPS_A_CHORE = 4  # so 30 a second
_STEPS_A_FRAME = round(FRAME_S / PHYSICS_STEP_S)


class Bench:
    """Without a twin the joints stay where they are put, as a leader's do. It is also a `Clock` that never waits."""

    def __init__(
        self,
        stored: list[Stored],
        rng: np.random.Generator,
        twin: Twin | None = None,
        camera: EmulatedCamera | None = None,
        offsets: Sequence[float] = USUAL_OFFSETS_RAD,
    ) -> None:
        self.twin, self.camera, self.stored, self.rng, self.audit = twin, camera, stored, rng, Audit()
        self.offsets, ranges = offsets, np.array(stored)[:, 1:].T
        zeros = np.append(ranges.mean(axis=0)[:5], ranges[0, 5]) - np.array(offsets) / TICK_RAD
        self.stops = (ranges - zeros) * TICK_RAD
        self.stops[:, 4] = _ROLL_STOPS_RAD
        self.servos = [Servo(index + 1, stored[index], zero, self.audit) for index, zero in enumerate(zeros.tolist())]
        self.wire = Wire(self.servos, rng)
        self.is_plugged = True
        self._held: deque[Array] = deque()
        self._time, self._steps = 0.0, 0
        self._later: list[tuple[float, int, Callable[[], object]]] = []
        self._order = itertools.count()
        self.pose(FOLDED if twin else _UPRIGHT)
        self.sleep(1)

    def calibration(self) -> dict[str, dict[str, int]]:
        """In LeRobot's layout."""
        return {
            name: {"id": index + 1, "drive_mode": 0, "homing_offset": offset, "range_min": low, "range_max": high}
            for index, (name, (offset, low, high)) in enumerate(zip(JOINT_NAMES, self.stored, strict=True))
        }

    def angles(self) -> Array:
        return np.array([servo.angle for servo in self.servos])

    def pose(self, angles: Array) -> None:
        if self.twin:
            self.twin.arm.place(angles, np.zeros(6))
        for servo, angle in zip(self.servos, angles.tolist(), strict=True):
            servo.angle = angle

    def hold(self, poses: Sequence[Array]) -> None:
        """A hand takes the arm through these, and keeps it in the last. The physics waits until there are none."""
        self._held = deque(poses)

    def after(self, seconds: float, action: Callable[[], object]) -> None:
        heapq.heappush(self._later, (self._time + seconds, next(self._order), action))

    def now(self) -> float:
        return self._time

    def sleep(self, seconds: float) -> None:
        end = self._time + max(seconds, 0)
        while (self._steps + 1) * PHYSICS_STEP_S <= end:
            self._steps += 1
            self._time = self._steps * PHYSICS_STEP_S
            if self.twin and not self._held:
                self.twin.arm.advance(self._torques)
            if self._steps % _STEPS_A_CHORE == 0:
                self._do_chores()
            if self.camera and self._steps % _STEPS_A_FRAME == 0:
                self.camera.expose(self._time)
        self._time = end

    def _torques(self, states: list[tuple[float, ...]]) -> list[float]:
        return [
            servo.drive(state[0], state[1], PHYSICS_STEP_S) for servo, state in zip(self.servos, states, strict=True)
        ]

    def _do_chores(self) -> None:
        for servo in self.servos:
            servo.age(_STEPS_A_CHORE * PHYSICS_STEP_S)
        if self._held:
            self.pose(self._held.popleft() if len(self._held) > 1 else self._held[0])
        while self._later and self._later[0][0] <= self._time:
            heapq.heappop(self._later)[2]()
