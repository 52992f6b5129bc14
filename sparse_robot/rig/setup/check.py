"""The attended check that must pass before a rig may run alone."""

import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.errors import UserError
from sparse_robot.rig.hand import Hand
from sparse_robot.rig.proof import fingerprint
from sparse_robot.rig.setup.view import FIRST_DOT
from sparse_robot.rig.setup.visit import Found, Visit
from sparse_robot.vision.lookout import open_eye

_DOTS = (6, 1, 7, 2, 3)
_MOST_SHORT_M = 0.012
_MOST_MISPLACED_M = 0.012
_NUDGE_M = 0.012
_HAND_HALF_WIDTH_M = 0.012


def check(visit: Visit) -> Found:
    rig, clock = visit.rig, visit.connection.clock
    with visit.connection.camera(rig.camera) as camera:
        visit.ask_to_place(FIRST_DOT)
        visit.warn_of_motion()
        with visit.moving(lambda: open_eye(camera, clock, rig.camera, visit.scene.subject())) as watch:
            hand = Hand(watch, visit.scene)
            _tour(hand, watch.gate.workspace_low, watch.gate.workspace_high)
            for count, number in enumerate(_DOTS, 1):
                visit.person.tell(
                    _grasp(hand, visit.spot(number), count) if visit.can_grasp else _nudge(visit, hand, count)
                )
    if not visit.person.saw("Did the arm move smoothly, and touch nothing but the object?"):
        raise UserError("Check the tray's place against docs/build.md, and run `sparse-robot setup touch`.")
    return {"proved": fingerprint(rig, visit.scene)}


def _tour(hand: Hand, low: Array, high: Array) -> None:
    """Around the top of the workspace."""
    corners = [(low[0], 0), (low[0], high[1]), (high[0], high[1]), (high[0], low[1]), (low[0], low[1]), (low[0], 0)]
    for x, y in corners:
        if (short_m := hand.go(x, y, high[2])) > _MOST_SHORT_M:
            raise UserError(f"The hand fell {short_m * 1000:.0f} mm short at x {x:.3f}, y {y:.3f}. Clear its way.")


def _find(hand: Hand) -> Array:
    if (place := hand.look()) is None:
        raise UserError("The object is not in view. Put it in the tray, or run `sparse-robot setup colour`.")
    return place


def _grasp(hand: Hand, spot: Array, count: int) -> str:
    name = f"Grasp {count} of {len(_DOTS)}"
    if not hand.pick(_find(hand)):
        raise UserError(f"{name} missed. Check the finger pads, and run `sparse-robot setup touch`, then `camera`.")
    if hand.put(spot) is None:
        raise UserError(f"{name} dropped the object. The finger pads need more grip: see docs/build.md.")
    off_m = np.linalg.norm(_find(hand)[:2] - spot)
    result = f"{name}: the object is seen {off_m * 1000:.1f} mm from where it was put."
    if off_m > _MOST_MISPLACED_M:
        raise UserError(f"{result} Run `sparse-robot setup camera`.")
    return result


def _nudge(visit: Visit, hand: Hand, count: int) -> str:
    """Towards the other half, and back again next time."""
    before, side, name = _find(hand), (-1) ** (count + 1), f"Push {count} of {len(_DOTS)}"
    touching_m = visit.scene.object_width_m / 2 + _HAND_HALF_WIDTH_M
    x, beside = before[0] - 0.009, before[1] - side * (touching_m + _NUDGE_M)
    hand.grip(closed=True)
    for way_x, way_y in ((0, beside), (x, beside), (x, beside + side * 3 * _NUDGE_M), (x, beside), (0, beside)):
        hand.go(way_x, way_y, 0)
    moved_m = side * (_find(hand)[1] - before[1])
    if moved_m < _NUDGE_M / 2:
        raise UserError(f"{name} missed the object. Run `sparse-robot setup touch`, then `camera`.")
    return f"{name}: the object moved {moved_m * 1000:.0f} mm."
