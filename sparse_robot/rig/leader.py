"""A limp SO-101 leader as a control. While a clutch is held, the tool moves as the leader's wrist does."""

import math
from collections import deque

import numpy as np

from sparse_robot.arm.clock import Clock
from sparse_robot.arm.so101.driver import So101
from sparse_robot.arm.so101.kinematics import So101Kinematics
from sparse_robot.arrays import Array
from sparse_robot.errors import UserError

TOO_FAST, TILTED = "too fast: clipped", "wrist tilt and roll: ignored"
_WINDOW_S = 0.1
_AT_REST_M = 0.0008  # two ticks at arm's length
_TILT_RAD = 0.25
_SQUEEZED, _RELEASED = 0.35, 0.65  # of the trigger's sweep
_RECONNECT_EVERY_S = 1.0


class Leader:
    """Nothing is ever written to it."""

    def __init__(self, arm: So101, clock: Clock, top_speed_m_s: float) -> None:
        self._arm, self._clock, self._top_speed_m_s = arm, clock, top_speed_m_s
        self._kinematics = So101Kinematics()
        arm.connect()
        if arm.sample.powered.any():
            raise UserError(f"The leader on {arm.bus.line.name} has its torque on. Switch its power off and on.")
        self._trail: deque[tuple[float, Array]] = deque()
        self._lost_at: float | None = None
        self.remarks: set[str] = set()  # what the last reading could not pass on

    def let_go(self) -> None:
        self._trail.clear()
        self.remarks = set()

    def read(self) -> tuple[Array, int] | None:
        """Its speed as shares of the tool's top speed, and 1 to close, -1 to open or 0. None if it does not answer."""
        if (angles := self._angles()) is None:
            return None
        now, wrist = self._clock.now(), np.array([angles[1:4].sum(), angles[4]])
        # Where the tool would be with the fingers down, so that turning the wrist moves nothing.
        place = self._kinematics.tool_position([*angles[:3], math.pi / 2 - angles[1] - angles[2], 0])
        if not self._trail:
            self._first_wrist, self._trigger = wrist, self._trigger_end(angles[5])
        self._trail.append((now, place))
        while len(self._trail) > 2 and now - self._trail[1][0] >= _WINDOW_S - 0.005:
            self._trail.popleft()
        then, before = self._trail[0]
        way = np.where(np.abs(place - before) > _AT_REST_M, place - before, 0)
        move = way / max(now - then, _WINDOW_S) / self._top_speed_m_s
        excess, tilt = np.abs(move).max(), np.abs(wrist - self._first_wrist).max()
        self.remarks = {remark for remark, applies in ((TOO_FAST, excess > 1), (TILTED, tilt > _TILT_RAD)) if applies}
        # Only a change counts, so that taking over never drops what the robot holds.
        end, last = self._trigger_end(angles[5]), self._trigger
        self._trigger = end or last
        return move / max(excess, 1), end if end != last else 0

    def _trigger_end(self, angle: float) -> int:
        low, high = self._arm.map.lower_limits[5], self._arm.map.upper_limits[5]
        share = (angle - low) / (high - low)
        return 1 if share < _SQUEEZED else -1 if share > _RELEASED else 0

    def _angles(self) -> Array | None:
        if self._lost_at is not None and self._clock.now() - self._lost_at < _RECONNECT_EVERY_S:
            return None
        try:
            if self._lost_at is not None:
                self._arm.connect()
            self._lost_at = None
            return self._arm.poll().angles
        except UserError as error:
            self.let_go()
            self._lost_at, self.remarks = self._clock.now(), {str(error)}
            return None

    def close(self) -> None:
        self._arm.bus.line.close()
