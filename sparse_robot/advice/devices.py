"""Gamepads, velocity commands and named keys, as touches and signals. `docs/teleop.md` has the controls."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from sparse_robot.advice.takeover import CLOSE, KEEP, OPEN, STILL, Move, Touch
from sparse_robot.errors import BadMessage

FEEDBACK = ("good", "bad", "success", "failure")
STOP, CLUTCH = "stop", "clutch"
TOP_SPEED_M_S = 0.12

# The policy's first step comes up to a period after these, so within 0.5 and 0.8 s.
STREAM_HOLD_S = 0.35
TERMINAL_HOLD_S = 0.7  # a held key is silent for up to this long before it repeats
_STREAM_MOVE_S = 0.15  # bridges one late message of a 10 Hz stream
_KEY_SPEED = 0.5  # 6 mm a press, which is fine enough to line up a grasp
_DEAD_ZONE = 0.15  # a worn stick rests this far out

_KEY_MOVES: dict[str, Move] = {
    "forward": (_KEY_SPEED, 0, 0),
    "back": (-_KEY_SPEED, 0, 0),
    "left": (0, _KEY_SPEED, 0),
    "right": (0, -_KEY_SPEED, 0),
    "up": (0, 0, _KEY_SPEED),
    "down": (0, 0, -_KEY_SPEED),
}
KEY_TOUCHES = {name: Touch(move, KEEP, 0, TERMINAL_HOLD_S) for name, move in _KEY_MOVES.items()} | {
    "close": Touch(STILL, CLOSE, 0, TERMINAL_HOLD_S),
    "open": Touch(STILL, OPEN, 0, TERMINAL_HOLD_S),
}


class _Stream:
    """A device that also reports when it is at rest."""

    def __init__(self) -> None:
        self._touched_at = -math.inf

    def _touch(self, move: Move, grip: int, touched: bool, now: float) -> Touch | None:
        """Coming to rest stops the arm at once. Being at rest says nothing, so another device may be in use."""
        was_touched = now - self._touched_at < STREAM_HOLD_S
        self._touched_at = now if touched else -math.inf
        return Touch(move, grip, _STREAM_MOVE_S, STREAM_HOLD_S) if touched or was_touched else None


class Layout(NamedTuple):
    """Indices into a `Joy`. Triggers are never read: their resting value differs from driver to driver."""

    axes: range  # how many it may have
    buttons: range
    up_axis: int
    shoulders: tuple[int, int]
    feedback: tuple[int, int, int, int]  # the top and left face buttons, start and back
    guide: int


LAYOUTS = {
    "game_controller": Layout(range(6, 7), range(15, 33), 3, (9, 10), (3, 2, 6, 4), 5),
    "xbox": Layout(range(8, 9), range(11, 13), 4, (4, 5), (3, 2, 7, 6), 8),
    "playstation": Layout(range(8, 9), range(13, 15), 4, (4, 5), (2, 3, 9, 8), 10),
}


def _layout(axes: Sequence[float], buttons: Sequence[int]) -> Layout | None:
    return next((each for each in LAYOUTS.values() if len(axes) in each.axes and len(buttons) in each.buttons), None)


def asks_to_stop(axes: Sequence[float], buttons: Sequence[int]) -> bool:
    return bool((layout := _layout(axes, buttons)) and buttons[layout.guide])


class Pad(_Stream):
    def __init__(self) -> None:
        super().__init__()
        self._down: set[str] = set()
        self.shoulder_is_held = False

    def read(self, axes: Sequence[float], buttons: Sequence[int], now: float) -> tuple[Touch | None, list[str]]:
        """The touch, and the signals whose buttons have just gone down."""
        if (layout := _layout(axes, buttons)) is None:
            raise BadMessage(
                f"no known pad has {len(axes)} axes and {len(buttons)} buttons. "
                "Run `ros2 run joy game_controller_node`, which gives every pad one layout"
            )
        if not all(abs(value) <= 1.001 for value in axes):
            raise BadMessage("an axis is not a number from -1 to 1")
        move = _outside_dead_zone(axes[1]), _outside_dead_zone(axes[0]), _outside_dead_zone(axes[layout.up_axis])
        grip = CLOSE if buttons[0] else OPEN if buttons[1] else KEEP
        self.shoulder_is_held = any(buttons[index] for index in layout.shoulders)
        touched = any(move) or bool(grip) or self.shoulder_is_held
        before, self._down = (
            self._down,
            {signal for index, signal in zip(layout.feedback, FEEDBACK, strict=True) if buttons[index]},
        )
        return self._touch(move, grip, touched, now), sorted(self._down - before)


def _outside_dead_zone(value: float) -> float:
    return math.copysign(min(max(abs(value) - _DEAD_ZONE, 0) / (1 - _DEAD_ZONE), 1), value)


class Velocity(_Stream):
    """`Twist` comes from joysticks as a stream, and from keyboards as one message, a pause, and then a stream."""

    def __init__(self, top_speed_m_s: float) -> None:
        super().__init__()
        self._top_speed_m_s = top_speed_m_s

    def read(self, linear: Move, angular: Move, now: float) -> Touch | None:
        if not all(map(math.isfinite, (*linear, *angular))):
            raise BadMessage("a speed is not finite")
        if any(angular) and not any(linear):
            raise BadMessage("the tool cannot turn. In teleop_twist_keyboard, J and L with Shift move it sideways")
        scale = max(self._top_speed_m_s, *map(abs, linear))
        move = linear[0] / scale, linear[1] / scale, linear[2] / scale
        if any(move) and now - self._touched_at >= STREAM_HOLD_S:
            self._touched_at = now
            return Touch(move, KEEP, 0, TERMINAL_HOLD_S)
        return self._touch(move, KEEP, any(move), now)
