"""The night watch: an `Arm` that looks after itself. `docs/arm.md` lists what it does about each fault."""

import contextlib
import dataclasses
import math
from collections.abc import Callable

import numpy as np

from sparse_robot.arm.clock import Clock
from sparse_robot.arm.faults import OF_THE_DRIVING, OF_THE_LINK, OF_THE_VIEW, Fault, Trouble
from sparse_robot.arm.safety import SafetyGate
from sparse_robot.arm.so101.driver import So101
from sparse_robot.arm.so101.kinematics import JAW_OPEN_RAD, So101Kinematics
from sparse_robot.arrays import Array
from sparse_robot.errors import UserError
from sparse_robot.rig import parking
from sparse_robot.rig.host import Host
from sparse_robot.rig.journal import Journal
from sparse_robot.rig.motion import Motion
from sparse_robot.rig.settings import RigSettings
from sparse_robot.rig.travel import Travel
from sparse_robot.rig.workspace import check_within_calibration
from sparse_robot.vision.sighting import Sensor, Sighting

_STEPS_TO_BE_WELL = 50
_LONGEST_BACK_OFF_S = 5.0
_HOST_EVERY_S = 10.0
_PARKED_POLL_S = 0.5
_LONGEST_REST_S = 3600.0


class NightWatch:
    """A `Fault` from `move`, `sight` or `look` means that the step is void. Call `report`, and then `make_ready`.

    Any other `UserError` cannot be mended. `close` parks for it.
    """

    def __init__(
        self,
        arm: So101,
        open_sensor: Callable[[], Sensor | None],
        host: Host,
        gate: SafetyGate,
        settings: RigSettings,
        period_s: float,
        clock: Clock,
        should_stop: Callable[[], bool],
        tell: Callable[[str], None],
    ) -> None:
        """Makes every check that can be made without moving. Only `setup` has no sensor."""
        self.arm, self._host, self._settings, self._period_s = arm, host, settings, period_s
        arm.connect()
        arm.check_supply()
        self.gate = dataclasses.replace(gate, kinematics=So101Kinematics(arm.stiffness()))
        rest_pose = np.array([*settings.rest_pose, JAW_OPEN_RAD])
        check_within_calibration(self.gate, rest_pose, arm.map.lower_limits, arm.map.upper_limits)
        host.check()
        self.journal = Journal(tell)
        self.motion = motion = Motion(arm, self.gate.kinematics, settings, period_s, clock, should_stop)
        self._clock, self._vitals = motion.clock, motion.vitals
        self._sensor = open_sensor()
        self.first_sighting = self.locate()
        self._travel = Travel(arm, self.gate, rest_pose, motion.step)
        self._parking = parking.Parking(motion, self._travel)
        self._fault: Fault | None = None
        self._unwell_since, self._good_steps = 0.0, _STEPS_TO_BE_WELL
        self._tries_to_cool = 0  # above 0 from getting hot until being cool
        self._host_checked_at = clock.now()
        host.keep_awake()

    def read(self) -> Array:
        return self.arm.sample.angles

    def tool(self) -> Array:
        return self.gate.kinematics.tool_position(self.read().tolist())

    def sight(self, is_holding: bool) -> Sighting | None:
        return self._sensor.sight(self.tool(), is_holding) if self._sensor else None

    def locate(self) -> Array | None:
        """The object's position, outside a task's steps."""
        sighting = self.sight(self._vitals.is_gripping())
        return sighting.position if sighting else None

    def look_for(self, seconds: float) -> Array | None:
        """Long enough for the tracker to find an object that somebody has moved."""
        for _ in range(round(seconds / self._period_s)):
            self._clock.sleep(self._period_s)
            self.locate()
        return self.locate()

    def picture(self) -> Array | None:
        return self._sensor.picture() if self._sensor else None

    def move(self, goals: Array) -> None:
        self.motion.step(goals)
        self._good_steps += 1
        self._check_host()

    def look(self) -> None:
        """Call often while the arm holds."""
        self.motion.look()
        self._check_host()

    def _check_host(self) -> None:
        if self._clock.now() - self._host_checked_at > _HOST_EVERY_S:
            self._host_checked_at = self._clock.now()
            self._host.check()

    def glance(self) -> None:
        """In place of `look` while the arm must not move. It keeps the link, and catches a servo that has let go."""
        try:
            if self._fault and self._fault.trouble in OF_THE_LINK:
                self.arm.connect()
                self._fault = None
            self._vitals.add(sample := self.arm.poll())
            if sample.powered.any() and not sample.powered.all():
                with contextlib.suppress(UserError):  # a stop breaks off the ramp, and leaves it holding gently
                    self.arm.engage()
            self.motion.freeze()
        except Fault as fault:
            self._remember(fault)
        self._vitals.check_end_temperature()

    def report(self, fault: Fault) -> None:
        if fault.trouble not in OF_THE_LINK:
            self.motion.freeze()
        if self._good_steps >= _STEPS_TO_BE_WELL:
            self._unwell_since = self._clock.now()
        self._remember(fault)
        self._good_steps = 0
        if (fault.trouble is Trouble.SILENCE or self._tries_to_cool >= parking.TRIES) and self.motion.is_hot_and_on():
            raise UserError(f"{fault} A servo is hot, and the arm cannot park.") from fault
        if self._clock.now() - self._unwell_since > self._settings.patience_s:
            raise UserError(f"{fault} This could not be mended in {self._settings.patience_s:g} s.") from fault

    def _remember(self, fault: Fault) -> None:
        if not (self._fault and str(self._fault) == str(fault)):
            self.journal.note(
                fault.trouble.value, str(fault), quietly=fault.trouble is Trouble.STALL and not self._fault
            )
        self._fault = fault

    def make_ready(self) -> None:
        """Returns with the arm well and over the tray, however long that takes."""
        while True:
            try:
                if self._fault:
                    self._treat(self._fault.trouble)
                if self._tries_to_cool or (self._fault and self._fault.trouble is Trouble.HEAT):
                    self._cool()
                self.wake()
            except Fault as fault:
                self.report(fault)
            else:
                self._fault = None
                return

    def wake(self) -> None:
        """One try at getting over the tray."""
        for _ in range(3):
            self.look()
        self.locate()
        self.motion.engage()
        self._travel.go_to_work()

    def _treat(self, trouble: Trouble) -> None:
        unwell_s = self._clock.now() - self._unwell_since
        self._clock.sleep(min(0.05 + unwell_s / 4, _LONGEST_BACK_OFF_S))
        if trouble in OF_THE_LINK:
            self.arm.connect()
        elif trouble is Trouble.VOLTAGE or (trouble in OF_THE_VIEW and unwell_s > self._settings.park_after_s):
            self._parking.park()
            self._wait_parked(self._vitals.is_supplied, self._settings.patience_s)
        elif trouble in OF_THE_DRIVING:
            self._parking.back_off(let_go=trouble is not Trouble.STALL)

    def _cool(self) -> None:
        started = self._clock.now()
        self._tries_to_cool += 1
        self._parking.park()
        try:
            is_cool = self._wait_parked(self._vitals.is_cool, _LONGEST_REST_S, is_well=True)
        finally:
            seconds = round(self._clock.now() - started, 1)
            self.journal.note("cooling", f"Rested for {seconds / 60:.1f} min to cool.", seconds=seconds)
        if not is_cool:
            raise UserError(f"The servos did not cool to {self._settings.resume_celsius:g} C in an hour. Air the room.")
        self._tries_to_cool = 0

    def rest_until(self, is_over: Callable[[], bool]) -> None:
        """Parks, and waits for as long as it takes. Only the link is mended meanwhile."""
        while True:
            try:
                if self._fault and self._fault.trouble in OF_THE_LINK:
                    self._treat(self._fault.trouble)
                self._parking.park()
                self._wait_parked(is_over, math.inf, is_well=True)
                return
            except Fault as fault:
                self.report(fault)
                self._clock.sleep(1)

    def _wait_parked(self, is_over: Callable[[], bool], longest_s: float, is_well: bool = False) -> bool:
        """A wait that is not for a fault to pass does not use up the patience with the next."""
        deadline = self._clock.now() + longest_s
        while self._clock.now() < deadline:
            self._vitals.add(self.arm.poll())
            self._vitals.check_end_temperature()
            self._host.check()
            if is_over():
                return True
            self._clock.sleep(_PARKED_POLL_S)
            if is_well:
                self._fault, self._good_steps = None, self._good_steps + round(_PARKED_POLL_S / self._period_s)
        return False

    def call_for_help(self, text: str) -> None:
        self.journal.note("help", text)
        self._host.notify(text)

    def close(self, reason: BaseException | None = None) -> None:
        """Parks if it can, and calls the owner if the run did not end as they asked."""
        is_fine, outcome = self._parking.park_for_good(self.journal.tell)
        text = f"{reason} {outcome}" if reason else outcome
        self.journal.note("end", text, quietly=True)
        self.journal.tell(outcome)
        if reason or not is_fine:
            self._host.notify(text)
        self._host.close()
