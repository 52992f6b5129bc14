"""LeRobot's calibration files, and from them the map between ticks and the URDF's angles."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from sparse_robot.arm.so101.kinematics import JOINT_NAMES
from sparse_robot.arm.so101.servo import TICK_RAD
from sparse_robot.arrays import Array
from sparse_robot.errors import UserError

Role = Literal["follower", "leader"]

MAX_FILE_BYTES = 2**16
_SPANS = (2550, 2370, 2210, 2330, 3850, 1450)  # ticks between the stops, on published arms
_SPAN_TOLERANCE = 0.22
_LEAST_FOLLOWER_GRIPPER_SPAN = 1360  # followers' jaws sweep 1,470 or more, and a leader's trigger about 1,250
_WHOLE_TURN = (0, 4095)
# The angle at the middle of each sweep, from the CAD model's stops. The gripper's is at its closed stop.
_OFFSETS_RAD = (0.0, 0.0, -0.09, 0.0, 0.049, -0.19)
_AGAIN = "Calibrate the arm again, with `sparse-robot setup calibration --new` or `lerobot-calibrate`."


class JointCalibration(NamedTuple):
    """All three are also stored in the servo, which applies the offset itself."""

    homing_offset: int
    range_min: int
    range_max: int


class Calibration(NamedTuple):
    path: Path
    joints: tuple[JointCalibration, ...]
    role: Role


def load_calibration(path: Path, role: Role | None = None) -> Calibration:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise ValueError(f"it is over {MAX_FILE_BYTES >> 10} KiB")
        values = json.loads(content, object_pairs_hook=_without_repeats)
    except OSError as error:
        raise UserError(f"The calibration {path} cannot be read: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not a LeRobot calibration: {error}.") from error
    if isinstance(values, dict) and "motor_names" in values:
        raise UserError(f"{path} is in LeRobot's layout from before June 2025, which has no joint limits. {_AGAIN}")
    return _checked(values, path, role)


def calibration_of(ranges: Mapping[Any, Sequence[int]], origin: Path, role: Role | None = None) -> Calibration:
    """From each joint's homing offset and range."""
    values = {
        name: {"id": JOINT_NAMES.index(name) + 1, "drive_mode": 0} | JointCalibration(*joint)._asdict()
        for name, joint in ranges.items()
    }
    return _checked(values, origin, role)


def _checked(values: Any, path: Path, role: Role | None) -> Calibration:
    if not isinstance(values, dict) or values.keys() != set(JOINT_NAMES):
        raise UserError(f"{path} is not an SO-101's calibration: it should have exactly {', '.join(JOINT_NAMES)}.")
    joints = tuple(_joint(path, index, values[name]) for index, name in enumerate(JOINT_NAMES))
    span = joints[-1].range_max - joints[-1].range_min
    found: Role = "follower" if span >= _LEAST_FOLLOWER_GRIPPER_SPAN else "leader"
    if role not in (None, found):
        raise UserError(
            f"{path} is a {found}'s calibration, not a {role}'s: its gripper sweeps {span} ticks, and the line between "
            f"them is {_LEAST_FOLLOWER_GRIPPER_SPAN}. Give the {role}'s file, or calibrate with a full sweep."
        )
    return Calibration(path, joints, found)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(values := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return values


def _joint(path: Path, index: int, values: Any) -> JointCalibration:
    where, fields = f"{JOINT_NAMES[index]} in {path}", ("id", "drive_mode", *JointCalibration._fields)
    if not (isinstance(values, dict) and all(type(values.get(field)) is int for field in fields)):
        raise UserError(f"{where} should have the whole numbers {', '.join(fields)}.")
    joint = JointCalibration(*(values[field] for field in JointCalibration._fields))
    span = joint.range_max - joint.range_min
    is_unswept_roll = JOINT_NAMES[index] == "wrist_roll" and joint[1:] == _WHOLE_TURN
    if values["id"] != index + 1:
        problem = f"has the id {values['id']}, not {index + 1}"
    elif values["drive_mode"]:
        problem = "is reversed, which an SO-101's calibration never is"
    elif abs(joint.homing_offset) > 2047:
        problem = f"has the homing offset {joint.homing_offset}, beyond what a servo can hold"
    elif not 0 <= joint.range_min < joint.range_max <= 4095:
        problem = f"has the range {joint.range_min} to {joint.range_max}, which is not a part of 0 to 4095"
    elif abs(span / _SPANS[index] - 1) > _SPAN_TOLERANCE and not is_unswept_roll:
        cause = "crossed the encoder's wrap" if span > 4000 else "missed a stop"
        problem = f"sweeps {span} ticks, not about {_SPANS[index]}, so the sweep probably {cause}"
    else:
        return joint
    raise UserError(f"{where} {problem}. {_AGAIN}")


def lerobot_files() -> list[Path]:
    hub = Path(os.environ.get("HF_HOME", "~/.cache/huggingface"))
    home = Path(os.environ.get("HF_LEROBOT_HOME", hub / "lerobot"))
    return sorted(
        Path(os.environ.get("HF_LEROBOT_CALIBRATION", home / "calibration")).expanduser().glob("*/so*/*.json")
    )


class JointMap:
    """angle = sign * (ticks - anchor) * 2π / 4096 + offset. The anchor is mid-sweep, or the gripper's closed stop."""

    def __init__(
        self, calibration: Calibration, offsets: Mapping[str, float], reversed_joints: tuple[str, ...]
    ) -> None:
        _, self.least_ticks, self.most_ticks = np.array(calibration.joints).T
        if calibration.role == "follower" and calibration.joints[4][1:] == _WHOLE_TURN and "wrist_roll" not in offsets:
            raise UserError(f"{calibration.path} does not say where wrist_roll's zero is. Run `sparse-robot setup`.")
        self._per_tick = np.array([-TICK_RAD if name in reversed_joints else TICK_RAD for name in JOINT_NAMES])
        self.offsets = np.array([offsets.get(*pair) for pair in zip(JOINT_NAMES, _OFFSETS_RAD, strict=True)])
        self._anchors = (self.least_ticks + self.most_ticks) / 2
        self._anchors[-1] = self.least_ticks[-1] if self._per_tick[-1] > 0 else self.most_ticks[-1]
        self.lower_limits, self.upper_limits = np.sort([self.angles(self.least_ticks), self.angles(self.most_ticks)], 0)

    def angles(self, ticks: Array) -> Array:
        return (ticks - self._anchors) * self._per_tick + self.offsets

    def ticks(self, angles: Array) -> Array:
        return np.rint((angles - self.offsets) / self._per_tick + self._anchors).astype(int)
