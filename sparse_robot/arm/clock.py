"""Time, passed in, so that a night can be lived through in minutes."""

import math
import time
from collections.abc import Callable
from typing import Protocol

from sparse_robot.errors import Stopping

_NOTICE_STOP_S = 0.1


class Clock(Protocol):
    def now(self) -> float:
        """Monotonic seconds."""

    def sleep(self, seconds: float) -> None: ...


class RealClock:
    now = staticmethod(time.monotonic)

    def sleep(self, seconds: float) -> None:
        time.sleep(max(seconds, 0))


class Interruptible:
    """A clock whose waits give way to a request to stop."""

    def __init__(self, clock: Clock, should_stop: Callable[[], bool]) -> None:
        self._clock, self._should_stop = clock, should_stop

    def now(self) -> float:
        return self._clock.now()

    def sleep(self, seconds: float) -> None:
        end = self.now() + seconds
        while not self._should_stop():
            left_s = end - self.now()
            self._clock.sleep(min(left_s, _NOTICE_STOP_S))
            if left_s <= _NOTICE_STOP_S:
                return
        raise Stopping


class Ticker:
    """Ticks keep to a grid, so that delays do not add up. After a hold the grid starts anew, with no catching up."""

    def __init__(self, period_s: float, speed: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._robot_s = period_s / speed if speed else 0.0
        self._human_s = period_s  # a person steers in real time
        self.longest_period_s = max(self._robot_s, period_s)
        self._clock = clock
        self._last = -math.inf

    def seconds_left(self, human: bool = False) -> float:
        return self._last + (self._human_s if human else self._robot_s) - self._clock()

    def tick(self, human: bool = False) -> None:
        late_s = -self.seconds_left(human)
        on_grid = late_s < (self._human_s if human else self._robot_s) / 4
        self._last = self._clock() - (late_s if on_grid else 0)
