"""Changing EEPROM: show old and new, ask, save a dump, and only then write."""

import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import Field

from sparse_robot import yaml_files
from sparse_robot.arm.clock import Clock
from sparse_robot.arm.so101.bus import Bus
from sparse_robot.arm.so101.calibration import JointCalibration
from sparse_robot.arm.so101.eeprom import store_calibration
from sparse_robot.arm.so101.kinematics import JOINT_NAMES
from sparse_robot.arm.so101.survey import take_survey
from sparse_robot.errors import UserError
from sparse_robot.files import write_whole
from sparse_robot.rig.person import Person
from sparse_robot.rig.settings import Joint
from sparse_robot.validation import Settings

_PATTERN = "eeprom-*.json"
_Tick = Annotated[int, Field(ge=0, le=4095)]


class _Dump(Settings):
    eeprom: dict[Joint, tuple[Annotated[int, Field(ge=-2047, le=2047)], _Tick, _Tick]] = Field(min_length=6)


def rewrite(bus: Bus, clock: Clock, joints: Sequence[JointCalibration], person: Person, folder: Path) -> bool:
    """Returns whether the servos now hold `joints`."""
    old = take_survey(bus).stored_calibration()
    if old == tuple(joints):
        person.tell("The servos hold these values already.")
        return True
    person.tell(f"{'EEPROM':<14}" + "".join(f"{field:>18}" for field in JointCalibration._fields))
    for name, was, new in zip(JOINT_NAMES, old, joints, strict=True):
        person.tell(
            f"{name:<14}" + "".join(f"{before:>9} ->{after:>6}" for before, after in zip(was, new, strict=True))
        )
    if not person.allows("LeRobot's file for this arm matches only the values it was made with. Write the new ones?"):
        return False
    path = folder / _PATTERN.replace("*", f"{len(list(folder.glob(_PATTERN))) + 1:03}-{time.strftime('%Y%m%d-%H%M%S')}")
    try:
        write_whole(path, json.dumps({"eeprom": dict(zip(JOINT_NAMES, old, strict=True))}).encode())
    except OSError as error:
        raise UserError(f"The dump {path} cannot be saved: {error.strerror}. Nothing was written.") from error
    person.tell(f"Saved the old values. To put them back: sparse-robot setup --restore {path}")
    store_calibration(bus, clock, joints)
    return True


def load_dump(path: Path | None, folder: Path) -> list[JointCalibration]:
    """By default the newest."""
    if not (path := path or max(folder.glob(_PATTERN), key=lambda each: (each.stat().st_mtime, each), default=None)):
        raise UserError(f"There is no {_PATTERN} in {folder.absolute()}. Name one: sparse-robot setup --restore FILE")
    text = yaml_files.read_text(path)
    try:
        dump = _Dump.parse(json.loads(text))
    except (UserError, ValueError, RecursionError) as error:
        raise UserError(f"{path} is not a dump that setup saved. {error}") from error
    return [JointCalibration(*dump.eeprom[name]) for name in JOINT_NAMES]  # type: ignore[index]
