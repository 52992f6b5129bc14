"""All of a person's controls as one stream of touches. A leader arm counts only while a clutch is held."""

import math
import time
from collections.abc import Callable

from sparse_robot.advice.devices import CLUTCH, KEY_TOUCHES, TERMINAL_HOLD_S
from sparse_robot.advice.takeover import Touch
from sparse_robot.rig.leader import Leader

POLL_S = 0.025
_REPEATING_S = 0.2
_TOUCH_S = 0.1
_REMARK_EVERY_S = 2.0


class Controls:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.on_touch: Callable[[Touch], None] = lambda touch: None
        self._clock = clock
        self._leader: Leader | None = None
        self._clutched_until = self._polled_at = -math.inf
        self._remarked_at: dict[str, float] = {}
        self._new_remarks: list[str] = []

    def attach(self, leader: Leader | None) -> None:
        self._leader = leader

    def press(self, key: str) -> None:
        if key != CLUTCH:
            self.on_touch(KEY_TOUCHES[key])
            return
        # Only a key's first press must bridge the delay before it repeats.
        now = self._clock()
        self._clutched_until = now + (TERMINAL_HOLD_S if now >= self._clutched_until else _REPEATING_S)

    def feel_pad(self, touch: Touch, shoulder_is_held: bool) -> None:
        if self._leader and shoulder_is_held:
            self._clutched_until = self._clock() + _REPEATING_S
        else:
            self._clutched_until = -math.inf
            self.on_touch(touch)

    def poll(self) -> None:
        """Call at least every `POLL_S`."""
        now, leader = self._clock(), self._leader
        if leader is None or now - self._polled_at < 0.8 * POLL_S:
            return
        self._polled_at = now
        if now >= self._clutched_until:
            leader.let_go()
        elif reading := leader.read():
            (forward, left, up), grip = reading[0].tolist(), reading[1]
            self.on_touch(Touch((forward, left, up), grip, _TOUCH_S, _TOUCH_S))
        for remark in leader.remarks:
            if now - self._remarked_at.get(remark, -math.inf) > _REMARK_EVERY_S:
                self._remarked_at[remark] = now
                self._new_remarks.append(remark)

    def take_new_remarks(self) -> list[str]:
        """What of the leader's motion was clipped or ignored."""
        remarks, self._new_remarks = self._new_remarks, []
        return remarks
