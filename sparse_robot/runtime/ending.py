"""When a run has finished: at its length, at a time of day, at its first success, or once it is good enough."""

import datetime
import math
import time
from collections.abc import Callable, Sequence
from typing import Any

from sparse_robot.experience.history import History
from sparse_robot.runtime.settings import RunSettings

_POINTS_IN_A_ROW = 3
_LEAST_PROBES = 10


def seconds_until(time_of_day: str, since: float) -> float:
    """To the first time after `since` that the local clock shows it."""
    hour, minute = map(int, time_of_day.split(":"))
    today = datetime.datetime.fromtimestamp(since).replace(hour=hour, minute=minute, second=0, microsecond=0)
    moments = (today.timestamp(), (today + datetime.timedelta(days=1)).timestamp())
    return next(moment for moment in moments if moment > since) - since


class Ending:
    """`began` is this sitting's start, as `time.time` gives it."""

    def __init__(
        self, settings: RunSettings, began: float | None = None, now: Callable[[], float] = time.monotonic
    ) -> None:
        self._level, self._now, self._deadline = settings.stop_at_success, now, math.inf
        self._stops_at_first = settings.stop_at_first_success
        if settings.until:
            began = began or time.time()
            self._deadline = now() + seconds_until(settings.until, began) - (time.time() - began)

    def has_lived_enough(self, history: History, total_steps: int | None) -> bool:
        """What the actor can tell by itself, and so before another step."""
        is_done = self._stops_at_first and history.first_success_step is not None
        return is_done or (total_steps is not None and history.steps >= total_steps)

    def has_come(self, history: History, total_steps: int | None, curve: Sequence[dict[str, Any]]) -> bool:
        return self.has_lived_enough(history, total_steps) or self.time_is_up() or self.is_good_enough(curve)

    def time_is_up(self) -> bool:
        return self._now() >= self._deadline

    def is_good_enough(self, curve: Sequence[dict[str, Any]]) -> bool:
        """As in the benchmarks, one good point may be luck."""
        last = curve[-_POINTS_IN_A_ROW:]
        if self._level is None or len(last) < _POINTS_IN_A_ROW:
            return False
        return all(point["success"] >= self._level and _is_sound(point) for point in last)


def _is_sound(point: dict[str, Any]) -> bool:
    return not point["source"].endswith("probes") or point["episodes"] >= _LEAST_PROBES
