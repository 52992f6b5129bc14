"""When a run has finished: at its length, at a time of day, or once it is good enough."""

import datetime
import math
import time
from collections.abc import Callable, Sequence
from typing import Any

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
        if settings.until:
            began = began or time.time()
            self._deadline = now() + seconds_until(settings.until, began) - (time.time() - began)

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
