"""Six STS3215 servos as one arm, in radians. Writing a goal switches a servo on, so none is sent while it is limp."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sparse_robot.arm.clock import Clock
from sparse_robot.arm.faults import Fault, Trouble
from sparse_robot.arm.safety import MAX_JOINT_LEAD_RAD, clamp
from sparse_robot.arm.so101 import registers as reg
from sparse_robot.arm.so101 import servo
from sparse_robot.arm.so101.bus import Bus
from sparse_robot.arm.so101.calibration import Calibration, JointMap, Role
from sparse_robot.arm.so101.survey import IDS, check_voltage, matching_calibration, servo_name, silence, take_survey
from sparse_robot.arrays import Array
from sparse_robot.errors import UserError

FRESH_S = 0.2  # no goal is based on an older pose
_FIRST, _LAST = reg.TORQUE_ENABLE.address, reg.STATUS.address
_POLLED = (reg.TORQUE_ENABLE, reg.LOCK, reg.GOAL, reg.POSITION, reg.LOAD, reg.VOLTAGE, reg.TEMPERATURE, reg.STATUS)
_ACCELERATION = 254
_SPEED_TICKS_S = 2500
_GENTLE = 0.3  # the share of speed and torque with which a servo comes on
_RAMP_S = 0.3
_FAR_OUTSIDE_TICKS = 100
_FASTEST_TICKS_S = 6000  # half again the free speed
_GRIP_MARGIN = 30  # in 0.1% of drive, under the gripper's overload threshold


class Sample(NamedTuple):
    time: float
    angles: Array
    loads: Array  # shares of full drive
    volts: Array
    celsius: Array
    faults: Array  # the bits of `registers`
    powered: Array


class So101:
    """Follower or leader. Until `engage`, it only reads."""

    def __init__(
        self,
        bus: Bus,
        clock: Clock,
        role: Role,
        given: Path | Calibration | None,
        offsets: Mapping[str, float],
        reversed_joints: tuple[str, ...] = (),
    ) -> None:
        self.bus, self._clock, self._role = bus, clock, role
        self.calibration: Calibration | None = None
        self._given, self._mapping = given, (offsets, reversed_joints)
        self._goals: Array | None = None  # in ticks; None while we drive nothing
        self._lost_pose: UserError | None = None

    @property
    def is_engaged(self) -> bool:
        return self._goals is not None

    @property
    def goals(self) -> Array:
        return self.sample.angles if self._goals is None else self.map.angles(self._goals)

    def connect(self) -> None:
        """Also to reconnect: servos that are holding go on holding."""
        self._goals = None
        self.bus.line.close()
        self.bus.line.open()
        survey = take_survey(self.bus)
        if not (self.calibration and self.calibration.joints == survey.stored_calibration()):
            given = self.calibration or self._given
            self.calibration = matching_calibration(survey, self.bus.line.name, given, self._role)
        self.map = JointMap(self.calibration, *self._mapping)
        self._survey = survey
        self.least_volts = np.array(survey.values(reg.MIN_VOLTAGE)) / 10
        self._speed_units = [1 if phase & reg.PHASE_FINE_SPEED else 50 for phase in survey.values(reg.PHASE)]
        self._torque_limits = survey.values(reg.MAX_TORQUE)
        trip = 10 * survey.values(reg.OVERLOAD_THRESHOLD)[-1] - _GRIP_MARGIN
        self._torque_limits[-1] = max(0, min(self._torque_limits[-1], round(1000 * servo.GRIP_DUTY), trip))
        self.poll()

    def check_supply(self) -> None:
        check_voltage(self._survey)

    def stiffness(self) -> float:
        """In N m/rad, of the shoulder. It follows the gain and the supply."""
        gain, volts = self._survey.values(reg.GAIN)[1], self._survey.values(reg.VOLTAGE)[1] / 10
        return servo.stiffness(max(gain, servo.GAIN / 2), max(volts, 4))

    def poll(self, may_ask_again: bool = True) -> Sample:
        """A fresh reading of all six, or a `Fault`."""
        if self._lost_pose:
            raise self._lost_pose
        started = self._clock.now()
        replies = self.bus.read(IDS, _FIRST, _LAST - _FIRST + 1, FRESH_S - 2 * self.bus.timeout_s)
        if len(replies) < len(IDS):
            raise silence(self.bus.line.name, replies)
        rows = [[register.decode(replies[each].data, _FIRST) for register in _POLLED] for each in IDS]
        powered, locked, self._stored_goals, ticks, loads, volts, celsius, faults = np.array(rows).T
        if (wrong := self._impossible(ticks, started) | (faults & reg.ENCODER_FAULT > 0)).any():
            if not may_ask_again:  # for good: a servo follows a slipped encoder, and then seems right
                name = servo_name(int(wrong.argmax()) + 1)
                self._lost_pose = UserError(f"{name} no longer knows where it is. Check its encoder, and calibrate it.")
            return self.poll(may_ask_again=False)
        self.sample = Sample(started, self.map.angles(ticks), loads / 1000, volts / 10, celsius, faults, powered == 1)
        if self._goals is not None:
            self._check_obedience(self.sample.powered & (locked == 1), self._stored_goals == self._goals)
        return self.sample

    def hottest_answering(self) -> int:
        """For when there is no whole reading. It is the lesser of two, against false spikes."""
        readings = (self.bus.read(IDS, reg.TEMPERATURE.address, 1, FRESH_S).values() for _ in range(2))
        return min(max((reply.data[0] for reply in replies), default=0) for replies in readings)

    def _impossible(self, ticks: Array, now: float) -> Array:
        wrong = (ticks < 0) | (ticks > 4095)
        if self.is_engaged:  # a hand can move a limp joint faster
            jumps = np.abs(ticks - self.map.ticks(self.sample.angles))
            wrong |= jumps > _FASTEST_TICKS_S * (now - self.sample.time + 0.03)
        return wrong

    def _check_obedience(self, awake: Array, has_goal: Array) -> None:
        if not awake.all():
            self._goals = None
            raise Fault(
                Trouble.REBOOT, f"{servo_name(int(awake.argmin()) + 1)} rebooted or went limp. Check its power."
            )
        if not has_goal.all():
            raise Fault(Trouble.SILENCE, f"{servo_name(int(has_goal.argmin()) + 1)} missed a goal. Check its cable.")

    def engage(self) -> None:
        """Torque on with no jump. A servo that is holding keeps its goal: its position instead would let it sink."""
        self._goals = None
        self.bus.write(reg.LOCK.address, dict.fromkeys(IDS, reg.LOCK.encode(1)))
        powered = self.poll().powered
        ticks = self.map.ticks(self.sample.angles)
        inside = clamp(ticks, self.map.least_ticks, self.map.most_ticks)
        if (far := np.abs(ticks - inside) > _FAR_OUTSIDE_TICKS).any():
            raise UserError(
                f"{servo_name(int(far.argmax()) + 1)} is far outside its calibrated range. Move it back by hand, "
                "or calibrate the arm again."
            )
        is_near = np.abs(self._stored_goals - ticks) * servo.TICK_RAD <= MAX_JOINT_LEAD_RAD
        goals = clamp(np.where(powered & is_near, self._stored_goals, ticks), self.map.least_ticks, self.map.most_ticks)
        if limp := [each for each in IDS if not powered[each - 1]]:
            # Before any goal, in case a servo acts on one before it has stored the rest of the packet.
            self.bus.write(reg.GOAL_SPEED.address, {each: self._limits(each, _GENTLE) for each in limp})
            self._write_goals(goals, np.where(powered, 1, _GENTLE).tolist())
            self.bus.write(reg.TORQUE_ENABLE.address, dict.fromkeys(limp, reg.TORQUE_ENABLE.encode(1)))
            self._clock.sleep(_RAMP_S)
        self._write_goals(goals)
        self.poll()

    def command(self, angles: Array) -> None:
        """Whoever asks, a goal stays within the calibrated range and near a freshly measured pose."""
        if not np.isfinite(angles).all():
            raise ValueError(f"The goals {angles} are not finite.")
        if self._goals is None:
            raise Fault(Trouble.REBOOT, "The servos must be started again.")
        measured = (self.sample if self._clock.now() - self.sample.time <= FRESH_S else self.poll()).angles
        near = clamp(angles, measured - MAX_JOINT_LEAD_RAD, measured + MAX_JOINT_LEAD_RAD)
        self._write_goals(clamp(self.map.ticks(near), self.map.least_ticks, self.map.most_ticks))

    def release(self, over_s: float = _RAMP_S) -> None:
        """Lets the torque fade, so that the arm settles on what is under it."""
        self._goals = None
        for share in (0.1, 0.05, 0.02):
            limits = {each: self._limits(each, share) for each in IDS}
            self.bus.write(reg.GOAL_SPEED.address, limits)
            self._clock.sleep(over_s / 3)
        self.bus.write(reg.TORQUE_ENABLE.address, dict.fromkeys(IDS, reg.TORQUE_ENABLE.encode(0)))

    def check_released(self) -> None:
        if (powered := self.poll().powered).any():
            raise Fault(Trouble.SILENCE, f"{servo_name(int(powered.argmax()) + 1)} did not let go. Check its cable.")

    def _write_goals(self, ticks: Array, shares: list[float] | None = None) -> None:
        """The limits travel with each goal, so a servo that has just rebooted never wakes at full speed and torque."""
        start, time = reg.ACCELERATION.encode(_ACCELERATION), reg.GOAL_TIME.encode(0)
        entries = zip(IDS, ticks.tolist(), shares or [1] * len(IDS), strict=True)
        data = {each: start + reg.GOAL.encode(goal) + time + self._limits(each, share) for each, goal, share in entries}
        self._goals = ticks
        self.bus.write(reg.ACCELERATION.address, data)

    def _limits(self, servo_id: int, share: float) -> bytes:
        speed = max(1, round(share * _SPEED_TICKS_S / self._speed_units[servo_id - 1]))  # 0 is fastest, or stop
        return reg.GOAL_SPEED.encode(speed) + reg.TORQUE_LIMIT.encode(round(share * self._torque_limits[servo_id - 1]))
