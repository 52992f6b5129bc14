"""Whether a person is in control, and what they want the next step to be."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

Move = tuple[float, float, float]
"""Forward, left and up, as shares of the tool's top speed."""

STILL: Move = (0.0, 0.0, 0.0)
CLOSE, KEEP, OPEN = 1, 0, -1


class Touch(NamedTuple):
    """One message from a control. It moves the next step, and later ones for `move_s`. Control lasts `hold_s`."""

    move: Move
    grip: int
    move_s: float
    hold_s: float


class Wish(NamedTuple):
    move: Move
    grip: int
    touches: int  # how many it answers


class Takeover:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._move, self._grip = STILL, KEEP
        self._moves_until = self._holds_until = -math.inf
        self._touches = self._answered = 0

    def feel(self, touch: Touch) -> None:
        now = self._clock()
        if touch.grip or now >= self._holds_until:
            self._grip = touch.grip
        is_grip_key = touch.grip and not (touch.move_s or any(touch.move))
        if not (is_grip_key and self._answered < self._touches and now < self._holds_until):
            self._move = touch.move
        self._moves_until, self._holds_until = now + touch.move_s, now + touch.hold_s
        self._touches += 1

    def wish(self) -> Wish | None:
        """None while the robot is in control."""
        now = self._clock()
        if now >= self._holds_until:
            return None
        moving = self._answered < self._touches or now < self._moves_until
        return Wish(self._move if moving else STILL, self._grip, self._touches)

    def granted(self, wish: Wish) -> None:
        """A step carried this out. A touch that came too late for that step gets the next."""
        self._answered = wish.touches
        if wish.touches == self._touches:
            self._grip = KEEP

    def seconds_to_change(self) -> float:
        """For how long the wish stands if nothing is touched."""
        now = self._clock()
        return min((end - now for end in (self._moves_until, self._holds_until) if end > now), default=math.inf)
