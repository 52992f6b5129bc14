"""The one place that writes EEPROM: a calibration's three registers."""

from collections.abc import Sequence

from sparse_robot.arm.clock import Clock
from sparse_robot.arm.so101 import packets, registers
from sparse_robot.arm.so101.bus import Bus
from sparse_robot.arm.so101.calibration import JointCalibration
from sparse_robot.arm.so101.survey import IDS, STORED, servo_name, take_survey
from sparse_robot.errors import UserError

_WRITING_S = 0.03  # a servo is deaf meanwhile


def store_calibration(bus: Bus, clock: Clock, joints: Sequence[JointCalibration]) -> None:
    """Writes only what differs, and reads it back. A new offset would make a powered servo jump."""
    survey = take_survey(bus)
    if any(survey.values(registers.TORQUE_ENABLE)):
        raise UserError("A servo has its torque on, so nothing was written. Switch the power off and on.")
    try:
        for servo_id, old, new in zip(IDS, survey.stored_calibration(), joints, strict=True):
            for register, was, value in zip(STORED, old, new, strict=True):
                if was != value:
                    bus.write(registers.LOCK.address, {servo_id: registers.LOCK.encode(0)})
                    bus.line.send(packets.sync_write(register.address, {servo_id: register.encode(value)}))
                    clock.sleep(_WRITING_S)
    finally:
        bus.write(registers.LOCK.address, dict.fromkeys(IDS, registers.LOCK.encode(1)))
    for servo_id, found, wanted in zip(IDS, take_survey(bus).stored_calibration(), joints, strict=True):
        if found != wanted:
            raise UserError(f"{servo_name(servo_id)} holds {tuple(found)}, not {tuple(wanted)}. Check its cable.")
