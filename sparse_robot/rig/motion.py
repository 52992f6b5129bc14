"""Steps of a physical arm, each on its tick and each followed by a look at the servos."""

import contextlib
from collections.abc import Callable, Iterator

import numpy as np

from sparse_robot.arm.clock import Clock, Interruptible, Ticker
from sparse_robot.arm.faults import Fault
from sparse_robot.arm.interface import Kinematics
from sparse_robot.arm.so101.driver import So101
from sparse_robot.arrays import Array
from sparse_robot.errors import UserError
from sparse_robot.rig.settings import RigSettings
from sparse_robot.rig.vitals import Vitals

_READ_EARLY_S = 0.015  # before the next tick, for choosing its action


class Motion:
    def __init__(
        self,
        arm: So101,
        kinematics: Kinematics,
        settings: RigSettings,
        period_s: float,
        clock: Clock,
        should_stop: Callable[[], bool],
    ) -> None:
        self.arm, self._kinematics, self._hot_celsius = arm, kinematics, settings.rest_celsius
        self.vitals = Vitals(settings, arm.sample, arm.least_volts)
        self.clock = Interruptible(clock, lambda: should_stop() and not self._is_retreating)
        self._ticker = Ticker(period_s, 1, clock.now)
        self.has_moved = self._is_frozen = self._is_retreating = False

    def engage(self) -> None:
        self.has_moved = True
        if not self.arm.is_engaged:
            self._is_frozen = False
            self.arm.engage()

    def step(self, goals: Array) -> None:
        self.clock.sleep(self._ticker.seconds_left())
        self._ticker.tick()
        self._is_frozen = False
        self.arm.command(goals)
        self.clock.sleep(self._ticker.seconds_left() - _READ_EARLY_S)
        self.look()

    def look(self) -> None:
        self.vitals.add(self.arm.poll())
        (self.vitals.check_stall if self._is_retreating else self.vitals.check)()

    def freeze(self) -> None:
        """Hold the measured pose, and any grip. Once only: doing it again and again would let the arm sink."""
        with contextlib.suppress(UserError):
            if self.arm.is_engaged and not self._is_frozen:
                pose = self.arm.poll().angles
                self.arm.command(np.append((pose + self._kinematics.droop(pose.tolist()))[:5], self.arm.goals[5]))
                self._is_frozen = True

    @contextlib.contextmanager
    def retreating(self) -> Iterator[None]:
        """Neither a request to end nor the trouble that it is for may break a retreat off."""
        before, self._is_retreating = self._is_retreating, True
        try:
            self.clock.sleep(0)  # a stop does, before anything is written
            yield
        finally:
            self._is_retreating = before

    def is_limp(self) -> bool:
        return not self.arm.sample.powered.any()

    def is_hot_and_on(self) -> bool:
        with contextlib.suppress(Fault):
            return not self.is_limp() and self.arm.hottest_answering() >= self._hot_celsius
        return False

    def reading_age_s(self) -> float:
        return self.clock.now() - self.arm.sample.time

    def describe(self) -> dict[str, object]:
        return {
            "reading_age_s": round(self.reading_age_s(), 1),
            "celsius": self.arm.sample.celsius.tolist(),
            "lowest_volts": self.vitals.lowest_volts,
            "lost_replies": dict(self.arm.bus.losses),
            "torque": "off" if self.is_limp() else "on",
        }
