"""The steps with a limp arm in the owner's hand: directions, touch points and the rest pose."""

import math

import numpy as np

from sparse_robot.arm.so101.kinematics import JOINT_NAMES, wrapped
from sparse_robot.errors import UserError
from sparse_robot.rig.setup.touch_fit import fit_touches
from sparse_robot.rig.setup.visit import FITTED_OFFSETS, FOLD, Found, Visit
from sparse_robot.rig.workspace import check_within_calibration, checked_gate

_ANY_ROLL = {"wrist_roll": 0.0}
_POSITIVE_WAYS = (
    "Turn the base, so that the hand goes to the arm's right",
    "Lean the upper arm forward, at the shoulder",
    "Bend the elbow, so that the hand goes down",
    "Bend the wrist, so that the fingers point further down and back",
    "Roll the hand, as if it were loosening a screw that its fingers point at",
    "Open the jaw",
)
_LEAST_TURN_RAD = math.radians(8)
_MOST_TOUCH_ERROR_M = 0.005
_WORST_TOUCH_ERROR_M = 0.012
_MOST_CORRECTION_RAD = math.radians(15)
_OFF_THE_STOP_RAD = 0.01


def check_directions(visit: Visit) -> Found:
    reversed_joints = []
    with visit.limp_arm(offsets=_ANY_ROLL, reversed=()) as arm:
        request = "Hold the arm with its upper arm upright, its forearm level and ahead, and its jaw nearly closed."
        visit.person.do(request, "hold 0 0 0 0.8 0 0.2")
        for index, (name, way) in enumerate(zip(JOINT_NAMES, _POSITIVE_WAYS, strict=True)):
            before = arm.poll().angles
            visit.person.do(f"{way}, by about 30 degrees.", f"turn {name} 0.5")
            turns = wrapped(arm.poll().angles - before)
            if abs(turns[index]) < max(_LEAST_TURN_RAD, np.abs(turns).max() / 2):
                most = JOINT_NAMES[np.abs(turns).argmax()] if np.abs(turns).max() > _LEAST_TURN_RAD else "nothing"
                raise UserError(
                    f"{name} should have turned, but {most} did. Move one joint at a time. If you did, the servos' "
                    "ids are in the wrong order: set them with `lerobot-setup-motors`."
                )
            if turns[index] < 0:
                if not visit.person.saw(
                    f"{name} counted backwards, as no usual SO-101's does. Did you turn it as asked?"
                ):
                    raise UserError("Turn each joint only the way that is asked for.")
                reversed_joints.append(name)
        visit.person.do(FOLD, "fold")
    visit.person.tell(f"Joints that count the other way: {', '.join(reversed_joints) or 'none'}.")
    outdated = {} if set(reversed_joints) == set(visit.rig.reversed) else FITTED_OFFSETS
    return {"reversed": reversed_joints} | outdated


def touch_dots(visit: Visit) -> Found:
    poses, dots = [], np.array(visit.scene.marks())
    visit.person.do("Take the object out of the tray.", "remove")
    visit.person.tell(
        "At each dot, hold the hand upright with the tip of its fixed finger on the dot, and the moving jaw on the "
        "dot's line, on the side away from the base."
    )
    with visit.limp_arm(offsets=_ANY_ROLL) as arm:
        for number, (x, y) in enumerate(dots, 1):
            visit.person.do(f"Hold the fingertip on dot {number}.", f"touch {x} {y}")
            poses.append(arm.poll().angles)
        visit.person.do(FOLD, "fold")
        assumed = arm.map.offsets
    corrections, held_back_m = fit_touches(np.array(poses), dots)
    median_m, worst = np.median(held_back_m), int(held_back_m.argmax())
    result = (
        f"A dot left out of the fit is missed by {median_m * 1000:.1f} mm, at worst {held_back_m[worst] * 1000:.1f}."
    )
    if visit.rig.reversed and median_m > _MOST_TOUCH_ERROR_M / 2:
        raise UserError(
            f"{result} {visit.rig.reversed[0]} is set to count backwards. Run `sparse-robot setup directions`."
        )
    if median_m > _MOST_TOUCH_ERROR_M or held_back_m[worst] > _WORST_TOUCH_ERROR_M:
        raise UserError(
            f"{result} Check dot {worst + 1}, the dots' order, and that the floor was printed at full size."
        )
    if (sizes := np.abs(corrections[:4])).max() > _MOST_CORRECTION_RAD:
        raise UserError(
            f"{JOINT_NAMES[sizes.argmax()]} would be {math.degrees(sizes.max()):.0f} degrees off. Check the tray's "
            "place against docs/build.md, or calibrate again with a full sweep."
        )
    visit.person.tell(result)
    offsets = wrapped(assumed[:5] + corrections)
    return dict(zip(FITTED_OFFSETS, offsets.round(4).tolist(), strict=True))


def record_rest(visit: Visit) -> Found:
    with visit.limp_arm() as arm:
        visit.person.do(f"{FOLD} Its wrist should not be rolled.", "fold")
        visit.connection.clock.sleep(1)
        low, high = arm.map.lower_limits, arm.map.upper_limits
        pose = np.clip(arm.poll().angles, low + _OFF_THE_STOP_RAD, high - _OFF_THE_STOP_RAD).round(3)
    gate = checked_gate(visit.gate, visit.rig.model_copy(update={"rest_pose": pose[:5].tolist()}))
    check_within_calibration(gate, pose, low, high)
    return {"rest_pose": pose[:5].tolist()}
