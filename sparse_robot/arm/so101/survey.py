"""Finds out, by reading alone, whether the right arm is on a bus and fit to move."""

import contextlib
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from sparse_robot.arm.faults import Fault, Trouble
from sparse_robot.arm.so101 import registers
from sparse_robot.arm.so101.bus import Bus
from sparse_robot.arm.so101.calibration import Calibration, JointCalibration, Role, lerobot_files, load_calibration
from sparse_robot.arm.so101.kinematics import JOINT_NAMES
from sparse_robot.arm.so101.registers import Register
from sparse_robot.errors import UserError

IDS = [1, 2, 3, 4, 5, 6]
_FIRST, _LAST = registers.MODEL.address, registers.STATUS.address
STORED = (registers.HOMING_OFFSET, registers.MIN_POSITION, registers.MAX_POSITION)


def servo_name(servo_id: int) -> str:
    return f"{JOINT_NAMES[servo_id - 1]} (id {servo_id})"


class Survey(NamedTuple):
    """Each servo's control table at one moment."""

    tables: list[bytes]

    def values(self, register: Register) -> list[int]:
        return [register.decode(table, _FIRST) for table in self.tables]

    def stored_calibration(self) -> tuple[JointCalibration, ...]:
        return tuple(map(JointCalibration, *map(self.values, STORED)))


def silence(port: str, answered: Iterable[int], garbled: Collection[int] = ()) -> Fault:
    present = sorted(answered)
    missing = min(set(IDS) - set(present))
    if len(garbled) == len(IDS):
        text = f"{port} gives only noise. Check that it is the arm's port, and that the servos run at 1,000,000 baud."
    elif garbled:
        text = (
            f"Two servos seem to share id {min(garbled)} on {port}: its replies collide. "
            "Give each its own with `lerobot-setup-motors`."
        )
    elif not present:
        text = f"No servo answers on {port}. Switch on the arm's power supply, and check the cable to servo 1."
    else:
        cable = f"between servos {missing - 1} and {missing}" if missing > 1 else "to servo 1"
        others = ", ".join(map(str, present))
        text = f"{servo_name(missing)} does not answer on {port}; ids {others} do. Check the cable {cable}."
    return Fault(Trouble.SILENCE, text)


def take_survey(bus: Bus) -> Survey:
    replies = bus.read(IDS, _FIRST, _LAST - _FIRST + 1)
    if len(replies) < len(IDS):
        raise silence(bus.line.name, replies, bus.garbled)
    survey = Survey([replies[servo_id].data for servo_id in IDS])
    checked = (registers.MODEL, registers.MODE, registers.PHASE)
    for servo_id, model, mode, phase in zip(IDS, *map(survey.values, checked), strict=True):
        if model != registers.MODEL_NUMBER:
            raise UserError(
                f"{servo_name(servo_id)} is model {model}, not an STS3215 ({registers.MODEL_NUMBER}). Replace it, or "
                "check that this port is the SO-101's."
            )
        if mode or phase & registers.PHASE_MULTI_TURN:
            raise UserError(
                f"{servo_name(servo_id)} is not in single-turn position mode. Connect to the arm once with LeRobot, "
                "which sets that."
            )
    return survey


def check_voltage(survey: Survey) -> None:
    columns = (registers.VOLTAGE, registers.MIN_VOLTAGE, registers.MAX_VOLTAGE)
    for servo_id, found, least, most in zip(IDS, *map(survey.values, columns), strict=True):
        if not least <= found <= most:
            action = "Unplug the supply now, and use" if found > most else "Switch on, or use"
            raise Fault(
                Trouble.VOLTAGE,
                f"{servo_name(servo_id)} has {found / 10} V, but is made for {least / 10} to {most / 10} V. "
                f"{action} the supply that fits these servos.",
            )


def known_calibration(survey: Survey, port: str, role: Role) -> Calibration | None:
    """Whichever of LeRobot's files (or the emulator's) holds what the servos hold."""
    known = []
    for path in (Path(f"{port}.json"), *lerobot_files()):
        with contextlib.suppress(UserError):
            known.append(load_calibration(path))
    theirs = next((each for each in known if each.joints == survey.stored_calibration()), None)
    if theirs and theirs.role != role:
        raise UserError(f"The arm on {port} is the {theirs.role} of {theirs.path}, not a {role}. Swap the ports.")
    return theirs


def matching_calibration(survey: Survey, port: str, given: Path | Calibration | None, role: Role) -> Calibration:
    """The given one, or else the known one."""
    stored, theirs = survey.stored_calibration(), known_calibration(survey, port, role)
    if (calibration := load_calibration(given, role) if isinstance(given, Path) else given or theirs) is None:
        raise UserError(
            f"No calibration in LeRobot's folder is that of the arm on {port}. Name its file, "
            "or run `sparse-robot setup`."
        )
    for name, in_file, in_servo in zip(JOINT_NAMES, calibration.joints, stored, strict=True):
        if in_file != in_servo:
            fix = f"run `sparse-robot setup {f'--calibration {theirs.path}' if theirs else 'calibration'}`"
            raise UserError(
                f"{calibration.path} is of another arm than the one on {port}: for {name} it has the offset and range "
                f"{tuple(in_file)}, and the servo {tuple(in_servo)}. Check the port, or {fix}."
            )
    return calibration
