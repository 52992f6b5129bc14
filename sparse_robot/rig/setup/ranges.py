"""The arm's calibration: imported, or made by a sweep."""

import contextlib
from pathlib import Path

import numpy as np

from sparse_robot.arm.so101 import registers
from sparse_robot.arm.so101.bus import Bus
from sparse_robot.arm.so101.calibration import Calibration, JointCalibration, calibration_of
from sparse_robot.arm.so101.kinematics import JOINT_NAMES
from sparse_robot.arm.so101.survey import IDS, Survey, known_calibration, matching_calibration, take_survey
from sparse_robot.errors import UserError
from sparse_robot.rig.settings import as_path
from sparse_robot.rig.setup.dumps import rewrite
from sparse_robot.rig.setup.visit import FITTED_OFFSETS, FOLD, Found, Visit

_TURN, _MIDDLE = 4096, 2047


def calibrate(visit: Visit) -> Found:
    with visit.limp_bus() as bus:
        survey = take_survey(bus)
        if calibration := _import(visit, survey, bus.line.name):
            visit.person.tell(f"Imported the calibration of {calibration.path}. Nothing was written to it or the arm.")
        else:
            calibration = _sweep(visit, bus, survey)
            if not rewrite(bus, visit.connection.clock, calibration.joints, visit.person, visit.folder):
                raise UserError("Nothing was written, so the arm has no new calibration.")
    ranges = dict(zip(JOINT_NAMES, calibration.joints, strict=True))
    outdated = {} if ranges == visit.rig.ranges else FITTED_OFFSETS  # they count from the middle of each range
    return {"ranges": {name: list(joint) for name, joint in ranges.items()}, "calibration": None} | outdated


def _import(visit: Visit, survey: Survey, port: str) -> Calibration | None:
    if (given := as_path(visit.rig.calibration)) and not visit.new_calibration:
        return matching_calibration(survey, port, given, "follower")
    if not (found := known_calibration(survey, port, "follower")):
        with contextlib.suppress(UserError):
            found = calibration_of(dict(zip(JOINT_NAMES, survey.stored_calibration(), strict=True)), Path("the servos"))
    if found and found.role == "leader" and not visit.new_calibration:
        raise UserError(f"The arm on {port} is a leader. Name the follower's port with --port.")
    return None if visit.new_calibration else found


def _sweep(visit: Visit, bus: Bus, survey: Survey) -> Calibration:
    """Follows each encoder across its wrap, and then puts the middle of its sweep at the middle of the turn."""
    trail = [survey.values(registers.POSITION)]

    def follow() -> None:
        if len(replies := bus.read(IDS, registers.POSITION.address, 2)) == len(IDS):
            trail.append([registers.POSITION.decode(replies[each].data, registers.POSITION.address) for each in IDS])

    visit.person.do("Move every joint to both of its stops, the wrist's roll and the gripper too.", "sweep", follow)
    visit.person.do(FOLD, "fold")
    encoders = np.unwrap(np.array(trail), period=_TURN, axis=0) + survey.values(registers.HOMING_OFFSET)
    ranges = {}
    for name, least, most in zip(JOINT_NAMES, encoders.min(0).tolist(), encoders.max(0).tolist(), strict=True):
        half = (most - least) // 2
        offset = min((least + half) % _TURN - _MIDDLE, _MIDDLE)
        ranges[name] = JointCalibration(offset, _MIDDLE - half, _MIDDLE + half)
    return calibration_of(ranges, Path("the sweep"), "follower")
