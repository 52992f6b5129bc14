"""Reads trouble from the servos' samples: heat, supply, overload and stalls."""

from collections import deque

import numpy as np

from sparse_robot.arm.faults import Fault, Trouble
from sparse_robot.arm.so101 import registers
from sparse_robot.arm.so101.driver import Sample
from sparse_robot.arm.so101.survey import servo_name
from sparse_robot.arrays import Array
from sparse_robot.errors import UserError
from sparse_robot.rig.settings import RigSettings

_IN_A_ROW = 3  # a single reading may be a false spike
_SAG = 0.8  # of the supply at the start
_STALL_S = 0.4  # well before a servo's own 2 s
_STALL_LOAD = 0.27  # twice what holding the arm over the tray takes
_STALL_RAD = 0.01
_GRIPPING_LOAD = 0.08
_LONGEST_GRIP_S = 120.0


def _worst(values: Array) -> str:
    return servo_name(int(values.argmax()) + 1)


class Vitals:
    def __init__(self, settings: RigSettings, first: Sample, least_volts: Array) -> None:
        self._settings = settings
        self._least_volts = np.maximum(least_volts, _SAG * first.volts)
        self._recent: deque[Sample] = deque([first], _IN_A_ROW)
        self._pushing_since, self._pushing_at = np.full(5, first.time), first.angles[:5]
        self._gripping_since = first.time
        self.lowest_volts = float(first.volts.min())

    def add(self, sample: Sample) -> None:
        self._recent.append(sample)
        self.lowest_volts = min(self.lowest_volts, float(sample.volts.min()))
        free = (np.abs(sample.loads[:5]) < _STALL_LOAD) | (np.abs(sample.angles[:5] - self._pushing_at) > _STALL_RAD)
        self._pushing_since = np.where(free, sample.time, self._pushing_since)
        self._pushing_at = np.where(free, sample.angles[:5], self._pushing_at)
        if abs(sample.loads[5]) < _GRIPPING_LOAD:
            self._gripping_since = sample.time

    def celsius(self) -> Array:
        """What each servo has been at least, for several readings."""
        return np.min([each.celsius for each in self._recent], axis=0) * (len(self._recent) == _IN_A_ROW)

    def is_gripping(self) -> bool:
        return self._gripping_since < self._recent[-1].time

    def is_cool(self) -> bool:
        return all(each.celsius.max() < self._settings.resume_celsius for each in self._recent)

    def is_supplied(self) -> bool:
        return not any(self._badly_supplied(each).any() for each in self._recent)

    def _badly_supplied(self, sample: Sample) -> Array:
        return (sample.volts < self._least_volts) | (sample.faults & registers.VOLTAGE_FAULT > 0)

    def check_stall(self) -> None:
        now = self._recent[-1].time
        if (stalled := now - self._pushing_since >= _STALL_S - 0.02).any():
            self._pushing_since[:] = now
            raise Fault(Trouble.STALL, f"{_worst(stalled)} pushes and does not move. Clear whatever blocks it.")

    def check_end_temperature(self) -> None:
        if (celsius := self.celsius()).max() >= self._settings.end_celsius:
            raise UserError(f"{_worst(celsius)} reached {celsius.max()} C. Let it cool, and look for the cause.")

    def check(self) -> None:
        sample, celsius = self._recent[-1], self.celsius()
        self.check_end_temperature()
        if celsius.max() >= self._settings.rest_celsius:
            raise Fault(Trouble.HEAT, f"{_worst(celsius)} is at {celsius.max()} C.")
        if len(self._recent) == _IN_A_ROW and all(self._badly_supplied(each).any() for each in self._recent):
            volts = sample.volts[(bad := self._badly_supplied(sample)).argmax()]
            raise Fault(Trouble.VOLTAGE, f"{_worst(bad)} has {volts} V. Check the power supply and the first cable.")
        if (tripped := sample.faults & (registers.OVERLOAD_FAULT | registers.CURRENT_FAULT) > 0).any():
            raise Fault(
                Trouble.OVERLOAD, f"{_worst(tripped)} is overloaded. If it stays so, switch its power off and on."
            )
        if sample.time - self._gripping_since > _LONGEST_GRIP_S:
            raise Fault(Trouble.LONG_GRIP, f"The gripper has squeezed for {_LONGEST_GRIP_S:.0f} s.")
        self.check_stall()
