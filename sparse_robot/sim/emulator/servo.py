"""One STS3215: its control table, drive, heat and protections, with the quirks that owners have reported."""

import math
from dataclasses import dataclass

from sparse_robot.arm.so101 import servo as model
from sparse_robot.sim.soft_arm import FULL_DRIVE_NM, servo_torque

ROOM_CELSIUS = 25.0
_COOLING_S = 600.0
_RISE_AT_RATING_CELSIUS = 35.0  # in the end, at the continuous rating. A guess, like the time above
_PAUSE_S = 0.3
_LIMP_DAMPING = 0.1  # N m s/rad, without back-EMF
_VOLTAGE, _HEAT, _OVERLOAD = 0x01, 0x04, 0x20
# As LeRobot leaves an arm.
_BYTES = {0: 3, 1: 10, 8: 1, 13: 70, 14: 80, 15: 40, 18: 12, 19: 44, 20: 47, 21: 16, 22: 32, 34: 20, 35: 200, 36: 80}
_WORDS = {3: 777, 16: 1000, 24: 16, 28: 500}


@dataclass
class Audit:
    """What a host has done to the servos, for tests and benchmarks to judge."""

    writes: int = 0
    eeprom_writes: int = 0
    goals_outside_limits: int = 0
    worst_lead_rad: float = 0.0  # of a goal over the position
    worst_waking_lead_rad: float = 0.0  # of one that a limp servo woke to
    worst_first_lead_rad: float = 0.0  # of one after a pause in the goals
    hottest_celsius: float = 0.0
    overloads: int = 0

    def describe(self) -> str:
        return ", ".join(f"{name} {round(value, 3):g}" for name, value in vars(self).items())


def _signed(value: float, sign_bit: int) -> int:
    return min(round(abs(value)), (1 << sign_bit) - 1) | (round(value) < 0) << sign_bit


class Servo:
    """`zero_ticks` is what it reports at an angle of 0."""

    def __init__(self, servo_id: int, stored: tuple[int, int, int], zero_ticks: float, audit: Audit) -> None:
        self.table, self.zero_ticks, self._audit = bytearray(256), zero_ticks, audit
        offset, least, most = stored
        for address, value in (_BYTES | {5: servo_id} | ({36: 25} if servo_id == 6 else {})).items():
            self.table[address] = value
        words = _WORDS | {9: least, 11: most, 31: _signed(offset, 11)} | ({16: 500, 28: 250} if servo_id == 6 else {})
        for address, value in words.items():
            self.set_word(address, value)
        self.angle = self.speed = self.torque = 0.0
        self.volts, self.celsius, self.extra_heating = model.VOLTS, ROOM_CELSIUS, 0.0  # the last in C/s, while on
        self.answers, self.overload_sticks = True, False
        self.stiffness_share = 1.0  # which its registers do not give away
        self.power_up()

    @property
    def is_on(self) -> bool:
        return self.table[40] == 1

    def word(self, address: int) -> int:
        return self.table[address] | self.table[address + 1] << 8

    def set_word(self, address: int, value: int) -> None:
        self.table[address : address + 2] = value.to_bytes(2, "little")

    def power_up(self) -> None:
        self.table[40:] = bytes(216)
        self.set_word(48, self.word(16))
        self.overloaded, self.overload_sticks = False, False
        self._since_goal_s = math.inf
        self._aim, self._duty, self._overloaded_s = self.angle, 0.0, 0.0
        self._take_settings()

    def ticks(self) -> int:
        return round(self.zero_ticks + self.angle / model.TICK_RAD) % 4096

    def status(self) -> int:
        badly_supplied = not self.table[15] <= round(self.volts * 10) <= self.table[14]
        return _VOLTAGE * badly_supplied | _HEAT * (self.celsius >= self.table[13]) | _OVERLOAD * self.overloaded

    def read(self, address: int, count: int) -> bytes:
        self.set_word(56, self.ticks())
        self.set_word(58, _signed(self.speed / model.TICK_RAD, 15))
        self.set_word(60, _signed(1000 * self._duty, 10))
        self.set_word(69, round(abs(self.torque) / model.STALL_TORQUE_NM * 2 / 0.0065))
        self.table[62:64] = round(self.volts * 10), min(round(self.celsius), 255)
        self.table[65:67] = self.status(), abs(self.speed) > 0.01
        return bytes(self.table[address : address + count]).ljust(count, b"\0")

    def write(self, address: int, data: bytes) -> None:
        audit, was_on, data = self._audit, self.is_on, data[: max(56 - address, 0)]
        audit.writes += 1
        audit.eeprom_writes += address < 40
        homing = self._homing()
        self.table[address : address + len(data)] = data
        if homing != self._homing():  # the middle of its sweep stays within one turn of 0
            self.zero_ticks = (self.zero_ticks + homing - self._homing()) % 4096
        if self.table[40] == 128:  # re-centres it, and so spoils the calibration
            audit.eeprom_writes += 1
            self.zero_ticks += 2048 - self.ticks()
            self.table[40] = was_on
        if wrote_goal := address <= 43 and address + len(data) > 42:
            goal = min(max(self.word(42), self.word(9)), self.word(11))
            audit.goals_outside_limits += goal != self.word(42)
            self.set_word(42, goal)
            self.table[40] = 1  # the quirk that has stripped gears
            self.overloaded &= self.overload_sticks
        lead_rad = abs(self.word(42) - self.ticks()) * model.TICK_RAD
        if self.is_on and not was_on:
            self._aim, audit.worst_waking_lead_rad = self.angle, max(audit.worst_waking_lead_rad, lead_rad)
        if wrote_goal:
            audit.worst_lead_rad = max(audit.worst_lead_rad, lead_rad)
            if self._since_goal_s > _PAUSE_S:
                audit.worst_first_lead_rad = max(audit.worst_first_lead_rad, lead_rad)
            self._since_goal_s = 0.0
        self._take_settings()

    def _homing(self) -> int:
        return (self.word(31) & 0x7FF) * (-1 if self.word(31) & 0x800 else 1)

    def forget_calibration(self) -> None:
        self.zero_ticks += self._homing()
        for address, value in ((9, 0), (11, 4095), (31, 0)):
            self.set_word(address, value)

    def _take_settings(self) -> None:
        self._goal = (self.word(42) - self.zero_ticks) * model.TICK_RAD
        phase, speed = self.table[18], self.word(46) * (1 if self.table[18] & 0x04 else 50)
        self._top_speed = (speed or (3400 if phase & 0x08 else 0)) * model.TICK_RAD
        self._most_duty = min(self.word(48) / 1000, self.table[34] / 100 if self.overloaded else 1)
        self._full_drive = FULL_DRIVE_NM * self.volts / model.VOLTS
        self._stiffness = self.stiffness_share * model.stiffness(self.table[21], self.volts)

    def drive(self, angle: float, speed: float, seconds: float) -> float:
        """The torque for one step of the physics."""
        self.angle, self.speed = angle, speed
        if self.table[40] != 1:
            self.torque = 0.0
            return -_LIMP_DAMPING * speed
        most = self._top_speed * seconds
        self._aim += min(max(self._goal - self._aim, -most), most)
        self.torque = servo_torque(self._aim - angle, speed, self._most_duty * self._full_drive, self._stiffness)
        return self.torque

    def age(self, seconds: float) -> None:
        """Heat and the protections, which need fewer steps than the physics."""
        self._since_goal_s += seconds
        wanted = self._stiffness * (self._aim - self.angle) / self._full_drive if self.is_on else 0.0
        self._duty = math.copysign(min(abs(wanted), self._most_duty), wanted)
        settles_at = ROOM_CELSIUS + _RISE_AT_RATING_CELSIUS * (self.torque / model.CONTINUOUS_TORQUE_NM) ** 2
        self.celsius += ((settles_at - self.celsius) / _COOLING_S + self.extra_heating * self.is_on) * seconds
        self._audit.hottest_celsius = max(self._audit.hottest_celsius, self.celsius)
        if self.celsius >= self.table[13]:
            self.table[40] = 0
        self._overloaded_s = self._overloaded_s + seconds if abs(self._duty) > self.table[36] / 100 else 0.0
        if self._overloaded_s > self.table[35] / 100 and not self.overloaded:
            self.trip()

    def trip(self, sticks: bool = False) -> None:
        """A new goal clears an overload, unless it is of the kind that needs a power cycle."""
        self.overloaded, self.overload_sticks = True, sticks
        self._audit.overloads += 1
        self._take_settings()

    def supply(self, volts: float) -> None:
        self.volts = volts
        self._take_settings()
