"""What each step of `setup` works with."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sparse_robot.arm.safety import SafetyGate
from sparse_robot.arm.so101 import registers
from sparse_robot.arm.so101.bus import Bus
from sparse_robot.arm.so101.driver import So101
from sparse_robot.arm.so101.kinematics import JOINT_NAMES
from sparse_robot.arm.so101.survey import IDS, check_voltage, take_survey
from sparse_robot.arrays import Array
from sparse_robot.errors import Stopping, UserError
from sparse_robot.rig.connection import Connection, Keeping, open_watch
from sparse_robot.rig.person import Person
from sparse_robot.rig.settings import RigSettings
from sparse_robot.rig.watch import NightWatch
from sparse_robot.sim.scene import Scene
from sparse_robot.vision.sighting import Sensor

Found = dict[str, Any]
"""What a step found out, as settings under `rig` by dotted key. None removes one."""

FITTED_OFFSETS: Found = {f"offsets.{name}": None for name in JOINT_NAMES[:5]}  # to forget them
PERIOD_S = 0.1
_FINGER_ROOM_M = 0.03
FOLD = "Fold the arm, turned a quarter turn to its right, so that it lies on the table by itself. Let go."


@dataclass
class Visit:
    rig: RigSettings
    scene: Scene
    gate: SafetyGate
    can_grasp: bool
    person: Person
    connection: Connection
    folder: Path  # the config file's
    should_stop: Callable[[], bool]
    new_calibration: bool = False

    def dot(self, number: int) -> Array:
        return np.array(self.scene.marks()[number - 1])

    def spot(self, number: int) -> Array:
        """Near that dot, and so far from the near wall that the fixed finger does not touch it."""
        return np.maximum(self.dot(number), [self.scene.centre_x_m - self.scene.half_depth_m + _FINGER_ROOM_M, -1])

    def ask_to_place(self, number: int) -> Array:
        x, y = place = self.dot(number)
        request = f"Put the object squarely on the middle of dot {number}, and take your hand away."
        self.person.do(request, f"place {x} {y}")
        self.connection.clock.sleep(0.5)  # for the frames on their way
        return place

    @contextlib.contextmanager
    def limp_bus(self) -> Iterator[Bus]:
        bus = self.connection.bus(self.rig)
        with contextlib.closing(bus.line):
            bus.line.open()
            check_voltage(survey := take_survey(bus))
            if any(survey.values(registers.TORQUE_ENABLE)):
                if not self.person.allows("The arm's torque is on. Hold the arm: may it go limp?"):
                    raise UserError("This step needs a limp arm.")
                bus.write(registers.TORQUE_ENABLE.address, dict.fromkeys(IDS, registers.TORQUE_ENABLE.encode(0)))
            yield bus

    @contextlib.contextmanager
    def limp_arm(self, **changes: Any) -> Iterator[So101]:
        with self.limp_bus():
            pass
        arm = self.connection.follower(self.rig.model_copy(update=changes))
        with contextlib.closing(arm.bus.line):
            arm.connect()
            yield arm

    @contextlib.contextmanager
    def moving(self, open_sensor: Callable[[], Sensor | None]) -> Iterator[NightWatch]:
        """Over the tray. A fault ends the step, as the person is there to mend it."""
        keeping, rig = Keeping(self.should_stop, self.person.tell), self.rig.model_copy(update={"notify": None})
        with open_watch(rig, self.gate, PERIOD_S, open_sensor, keeping, self.connection) as watch:
            watch.wake()
            yield watch
        if self.should_stop():
            raise Stopping

    def warn_of_motion(self) -> None:
        self.person.do("The arm will now move slowly. Stand clear, with a hand on its power switch.", "wait")
