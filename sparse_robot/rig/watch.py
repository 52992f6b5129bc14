"""The night watch: an `Arm` that looks after itself. `docs/arm.md` lists what it does about each fault."""

import contextlib
import dataclasses
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from sparse_robot.arm.clock import Clock, Interruptible, Ticker
from sparse_robot.arm.faults import Fault, Trouble
from sparse_robot.arm.safety import SafetyGate
from sparse_robot.arm.so101.driver import So101
from sparse_robot.arm.so101.kinematics import JAW_OPEN_RAD, So101Kinematics
from sparse_robot.arrays import Array
from sparse_robot.errors import UserError
from sparse_robot.rig.host import Host
from sparse_robot.rig.settings import RigSettings
from sparse_robot.rig.sightings import Sensor
from sparse_robot.rig.travel import Travel
from sparse_robot.rig.vitals import Vitals
from sparse_robot.rig.workspace import check_within_calibration

_READ_EARLY_S = 0.015  # before the next tick, for choosing its action
_STEPS_TO_BE_WELL = 50
_LONGEST_BACK_OFF_S = 5.0
_HOST_EVERY_S = 10.0
_PARKING_TRIES = 3
_PARKING_PATIENCE_S = 30.0  # for the link
_PARKED_POLL_S = 0.5
_LONGEST_REST_S = 3600.0
_OF_THE_LINK = (Trouble.PORT, Trouble.SILENCE)


class NightWatch:
    """A `Fault` from `move`, `sight` or `look` means that the step is void. Call `report`, and then `make_ready`.

    Any other `UserError` cannot be mended. `close` parks for it.
    """

    def __init__(
        self,
        arm: So101,
        sensor: Sensor,
        host: Host,
        gate: SafetyGate,
        settings: RigSettings,
        period_s: float,
        clock: Clock,
        should_stop: Callable[[], bool],
        tell: Callable[[str], None],
    ) -> None:
        """Makes every check that can be made without moving."""
        self.arm, self.sight, self._host, self._settings, self._tell = arm, sensor, host, settings, tell
        self._period_s, self._ticker = period_s, Ticker(period_s, 1, clock.now)
        self._clock = Interruptible(clock, lambda: should_stop() and not self._is_parking)
        self._is_parking = self._has_moved = self._jaw_is_stuck = False
        self._tries_to_cool = 0  # above 0 from getting hot until being cool
        arm.connect()
        arm.check_supply()
        self.gate = dataclasses.replace(gate, kinematics=So101Kinematics(arm.stiffness()))
        rest_pose = np.array([*settings.rest_pose, JAW_OPEN_RAD])
        check_within_calibration(self.gate, rest_pose, arm.map.lower_limits, arm.map.upper_limits)
        self.first_sighting = sensor()
        host.check()
        self.vitals = Vitals(settings, arm.sample, arm.least_volts)
        self.vitals.add(arm.sample)
        self._travel = Travel(arm, self.gate, rest_pose, self._step)
        self._notes: list[dict[str, Any]] = []
        self._fault: Fault | None = None
        self._unwell_since, self._good_steps = 0.0, _STEPS_TO_BE_WELL
        self._host_checked_at = clock.now()
        host.keep_awake()

    def read(self) -> Array:
        return self.arm.sample.angles

    def move(self, goals: Array) -> None:
        self._step(goals)
        self._good_steps += 1

    def look(self) -> None:
        """Call often while the arm holds."""
        self.vitals.add(self.arm.poll())
        if self._is_parking:
            self.vitals.check_stall()
            return
        self.vitals.check()
        if self._clock.now() - self._host_checked_at > _HOST_EVERY_S:
            self._host_checked_at = self._clock.now()
            self._host.check()

    def glance(self) -> None:
        """In place of `look` while the arm must not move. It keeps the link, and catches a servo that has let go."""
        try:
            if self._fault and self._fault.trouble in _OF_THE_LINK:
                self.arm.connect()
                self._fault = None
            self.vitals.add(self.arm.poll())
        except Fault as fault:
            self._remember(fault)
            if fault.trouble is Trouble.REBOOT:
                with contextlib.suppress(UserError):  # a stop breaks off the ramp, and leaves it holding gently
                    self.arm.engage()
        self.vitals.check_end_temperature()

    def reading_age_s(self) -> float:
        return self._clock.now() - self.arm.sample.time

    def describe(self) -> dict[str, object]:
        return {
            "reading_age_s": round(self.reading_age_s(), 1),
            "celsius": self.arm.sample.celsius.tolist(),
            "lowest_volts": self.vitals.lowest_volts,
            "lost_replies": dict(self.arm.bus.losses),
            "torque": "off" if self.is_limp() else "on",
        }

    def is_limp(self) -> bool:
        return not self.arm.sample.powered.any()

    def freeze(self) -> None:
        """Hold the measured pose, and any grip."""
        with contextlib.suppress(UserError):
            if self.arm.is_engaged:
                pose = self.arm.poll().angles
                self.arm.command(np.append((pose + self.gate.kinematics.droop(pose.tolist()))[:5], self.arm.goals[5]))

    def report(self, fault: Fault) -> None:
        if fault.trouble not in _OF_THE_LINK:
            self.freeze()
        if self._good_steps >= _STEPS_TO_BE_WELL:
            self._unwell_since = self._clock.now()
        self._remember(fault)
        self._good_steps = 0
        if (fault.trouble is Trouble.SILENCE or self._tries_to_cool >= _PARKING_TRIES) and self._is_hot_and_on():
            raise UserError(f"{fault} A servo is hot, and the arm cannot park.") from fault
        if self._clock.now() - self._unwell_since > self._settings.patience_s:
            raise UserError(f"{fault} This could not be mended in {self._settings.patience_s:g} s.") from fault

    def _remember(self, fault: Fault) -> None:
        if not (self._fault and str(self._fault) == str(fault)):
            self.note(fault.trouble.value, str(fault), quietly=fault.trouble is Trouble.STALL and not self._fault)
        self._fault = fault

    def _is_hot_and_on(self) -> bool:
        with contextlib.suppress(Fault):
            return not self.is_limp() and self.arm.hottest_answering() >= self._settings.rest_celsius
        return False

    def make_ready(self) -> None:
        """Returns with the arm well and over the tray, however long that takes."""
        while True:
            try:
                if self._fault:
                    self._treat(self._fault.trouble)
                if self._tries_to_cool or (self._fault and self._fault.trouble is Trouble.HEAT):
                    self._cool()
                for _ in range(3):
                    self.look()
                self.sight()
                self._engage()
                self._travel.go_to_work()
            except Fault as fault:
                self.report(fault)
            else:
                self._fault = None
                return

    def _engage(self) -> None:
        self._has_moved = True
        if not self.arm.is_engaged:
            self.arm.engage()

    def _treat(self, trouble: Trouble) -> None:
        unwell_s = self._clock.now() - self._unwell_since
        self._clock.sleep(min(0.05 + unwell_s / 4, _LONGEST_BACK_OFF_S))
        if trouble in _OF_THE_LINK:
            self.arm.connect()
        elif trouble is Trouble.VOLTAGE or (trouble is Trouble.SENSOR and unwell_s > self._settings.park_after_s):
            self.park()
            self._wait_parked(self.vitals.is_supplied, self._settings.patience_s)
        elif trouble in (Trouble.OVERLOAD, Trouble.LONG_GRIP, Trouble.STALL):
            self._ease(trouble)

    def _ease(self, trouble: Trouble) -> None:
        """Backs off, with the checks of parking, as the fault stands until then."""
        with self._parking():
            self._engage()
            if trouble is not Trouble.STALL:
                self._let_go()
            if self._travel.is_at_work():
                self._travel.rise()

    def _cool(self) -> None:
        started = self._clock.now()
        self._tries_to_cool += 1
        self.park()
        try:
            is_cool = self._wait_parked(self.vitals.is_cool, _LONGEST_REST_S, is_well=True)
        finally:
            seconds = round(self._clock.now() - started, 1)
            self.note("cooling", f"Rested for {seconds / 60:.1f} min to cool.", seconds=seconds)
        if not is_cool:
            raise UserError(f"The servos did not cool to {self._settings.resume_celsius:g} C in an hour. Air the room.")
        self._tries_to_cool = 0

    def rest_until(self, is_over: Callable[[], bool]) -> None:
        """Parks, and waits for as long as it takes. Only the link is mended meanwhile."""
        while True:
            try:
                if self._fault and self._fault.trouble in _OF_THE_LINK:
                    self._treat(self._fault.trouble)
                self.park()
                self._wait_parked(is_over, math.inf, is_well=True)
                return
            except Fault as fault:
                self.report(fault)
                self._clock.sleep(1)

    def _wait_parked(self, is_over: Callable[[], bool], longest_s: float, is_well: bool = False) -> bool:
        """A wait that is not for a fault to pass does not use up the patience with the next."""
        deadline = self._clock.now() + longest_s
        while self._clock.now() < deadline:
            self.vitals.add(self.arm.poll())
            self.vitals.check_end_temperature()
            self._host.check()
            if is_over():
                return True
            self._clock.sleep(_PARKED_POLL_S)
            if is_well:
                self._fault, self._good_steps = None, self._good_steps + round(_PARKED_POLL_S / self._period_s)
        return False

    def park(self) -> None:
        """Put the object down, clear the walls, fold, and only then let go. A limp arm that we never moved stays so."""
        with self._parking():
            self.arm.poll()
            if self.is_limp() and (self._travel.is_at_rest() or not self._has_moved):
                return
            self._engage()
            self.look()
            self._let_go()
            self._travel.go_to_rest()
            self.arm.release()
            self.arm.check_released()

    def _let_go(self) -> None:
        if self.vitals.is_gripping():
            try:
                self._travel.put_down()
            except Fault as fault:
                if fault.trouble is not Trouble.STALL:  # the object may land on something before the floor
                    raise
            self.freeze()
            self._jaw_is_stuck = not self._travel.open_jaw()

    def call_for_help(self, text: str) -> None:
        self.note("help", text)
        self._host.notify(text)

    def note(self, kind: str, text: str, quietly: bool = False, **figures: float) -> None:
        self._notes.append({"kind": kind, "text": text, **figures})
        if not quietly:
            self._tell(text)

    def take_notes(self) -> list[dict[str, Any]]:
        notes, self._notes = self._notes, []
        return notes

    def close(self, reason: BaseException | None = None) -> None:
        """Parks if it can, and calls the owner if the run did not end as they asked."""
        self.freeze()
        is_fine, outcome = self._park_for_good()
        self.note("end", f"{reason} {outcome}" if reason else outcome, quietly=True)
        self._tell(outcome)
        if reason or not is_fine:
            self._host.notify(self._notes[-1]["text"])
        self._host.close()

    def _park_for_good(self) -> tuple[bool, str]:
        deadline, tries = self._clock.now() + _PARKING_PATIENCE_S, 0
        cause: Exception | None = None
        while tries < _PARKING_TRIES and self._clock.now() < deadline:
            try:
                if cause:
                    with self._parking():
                        self._clock.sleep(_PARKED_POLL_S)
                    self.arm.connect()
                self.park()
                break
            except Exception as error:  # whatever it is, the owner must hear how the arm was left
                if self.is_limp() and self._travel.is_at_rest():
                    break
                is_of_the_link = isinstance(error, Fault) and error.trouble in _OF_THE_LINK
                if is_of_the_link and not cause:
                    self._tell(f"{error} Trying to park for {_PARKING_PATIENCE_S:g} s.")
                cause, tries = error, tries + (not is_of_the_link or self._is_hot_and_on())
                self.freeze()
        else:
            return False, f"The arm is not parked: {cause} {self._leave_unparked()}"
        if not self._travel.is_at_rest():
            return True, "The arm is limp, and was not moved."
        if self._jaw_is_stuck:
            return False, "The arm is parked, but its jaw did not open, and may have carried the object along."
        return True, "The arm is parked, with its torque off."

    def _leave_unparked(self) -> str:
        """Holding is within the servos' continuous rating, but not for one that is already hot."""
        with contextlib.suppress(UserError), self._parking():
            if self._is_hot_and_on():
                self.arm.release(over_s=3)
                return "It is hot, so it was let down slowly where it was."
        return "It may still be holding. Support it, and switch off its power."

    def _step(self, goals: Array) -> None:
        self._clock.sleep(self._ticker.seconds_left())
        self._ticker.tick()
        self.arm.command(goals)
        self._clock.sleep(self._ticker.seconds_left() - _READ_EARLY_S)
        self.look()

    @contextlib.contextmanager
    def _parking(self) -> Iterator[None]:
        """Neither a request to stop nor the trouble that it is for may break it off."""
        was_parking, self._is_parking = self._is_parking, True
        try:
            self._clock.sleep(0)  # a stop does, before anything is written
            yield
        finally:
            self._is_parking = was_parking
