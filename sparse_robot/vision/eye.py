"""A camera and a tracker as the object's sensor. It pairs each frame with the hand as it was when that was taken."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.vision.camera import Frame
from sparse_robot.vision.sighting import Sighting
from sparse_robot.vision.tracker import Find, Tracker

_STILL_PIXELS, _STILL_FRAMES = 1.5, 3  # about 2 mm in 0.2 s. A cube that tips over is slow at first
_REMEMBERED_STEPS = 20


class _Hand(NamedTuple):
    time: float
    tool: Array
    is_holding: bool


class Eye:
    """A `Sensor`."""

    def __init__(
        self, frames: Callable[[Array], Frame], now: Callable[[], float], tracker: Tracker, lag_s: float
    ) -> None:
        """`frames` gets the tool's position."""
        self._frames, self._now, self._tracker, self._lag_s = frames, now, tracker, lag_s
        self._hands = deque[_Hand](maxlen=_REMEMBERED_STEPS)
        self._frame: Frame | None = None
        self._find: Find | None = None
        self._carried_by: Array | None = None
        self._lay_at = deque[Array](maxlen=_STILL_FRAMES)  # in the last frames, if it was seen and free in them

    def picture(self) -> Array | None:
        return self._frame and self._frame.image

    def sight(self, tool: Array, is_holding: bool) -> Sighting | None:
        self._hands.append(_Hand(self._now(), tool, is_holding))
        frame, is_resting = self._frames(tool), False
        if self._frame is None or frame.time != self._frame.time:
            self._frame, self._carried_by = frame, self._carrier_at(frame.time - self._lag_s)
            self._find = self._tracker.find(frame.image, self._carried_by)
            if self._find and self._carried_by is None and not is_holding:
                self._lay_at.append(self._find.pixel)
                is_resting = self._find.is_clear and self._has_lain_still()
            else:
                self._lay_at.clear()
        if self._find is None:
            return None
        since = tool - self._carried_by if is_holding and self._carried_by is not None else 0
        return Sighting(self._find.position + since, is_resting)

    def _has_lain_still(self) -> bool:
        return len(self._lay_at) == _STILL_FRAMES and bool(np.ptp(self._lay_at, axis=0).max() <= _STILL_PIXELS)

    def _carrier_at(self, time: float) -> Array | None:
        """A grip is noticed late and takes a step to open, so one at either neighbouring step counts."""
        before = next((hand for hand in reversed(self._hands) if hand.time <= time + 1e-6), self._hands[0])
        after = next((hand for hand in self._hands if hand.time >= time - 1e-6), self._hands[-1])
        if not (before.is_holding or after.is_holding):
            return None
        share = (time - before.time) / (after.time - before.time) if after.time > before.time else 0
        return before.tool + share * (after.tool - before.tool)
