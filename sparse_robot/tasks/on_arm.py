"""A tray task on a physical arm, behind the night watch. Its steps are the twin's own code."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from sparse_robot.arm.faults import Fault
from sparse_robot.arm.so101.kinematics import JAW_CLOSED_RAD, JAW_OPEN_RAD
from sparse_robot.arm.tool import ToolController
from sparse_robot.arrays import Array
from sparse_robot.errors import SceneLost, UserError
from sparse_robot.rig.watch import NightWatch
from sparse_robot.tasks import tray_readings as at
from sparse_robot.tasks.task import Goal, Script, Sensed
from sparse_robot.tasks.tray import SensedTray, TrayTask
from sparse_robot.vision.sighting import Sighting

_MOVED_M = 0.02
_STEADY_SIGHTINGS = 6  # 3 s, for the hand to leave
_STEADY_M = 0.012


class ArmEnv(SensedTray):
    """Nothing here can set a scene. `begin` and `restore` bring the arm to the tray, and see how things are."""

    def __init__(self, task: TrayTask, watch: NightWatch) -> None:
        super().__init__(task, None)
        self.watch = watch
        self._object = watch.first_sighting  # as last known
        self._has_begun = False

    def begin(self, spread: float = 1.0) -> Array:
        self._has_begun = True
        while True:
            self.watch.make_ready()
            with contextlib.suppress(SceneLost):
                with self.watched():
                    self._object = self._object if (seen := self.watch.locate()) is None else seen
                if self._object is not None:
                    return self._take_stock()
                self._wait_for_person("the object is not in view", lambda place: True)

    def restore(self, snapshot: Array) -> Array:
        if not self._has_begun:
            was, now = snapshot[at.OBJECT], self._object
            if now is None:
                self._object = was
            elif snapshot[at.SEEN] and not snapshot[at.UNSETTLED] and _apart(now, was):
                self.watch.journal.note("suspected_reset", "The object has moved since the last step.")
        return self.begin()

    def get_help(self, reason: str) -> Array:
        def is_put_back(place: Array) -> bool:
            in_start = self.task.within(np.append(place, 0), self.task.start_region)
            return bool(in_start) and (before is None or _apart(place, before))

        before = self._object if self._readings[at.SEEN] else None
        self._wait_for_person(reason, is_put_back)
        return self.begin()

    def _wait_for_person(self, reason: str, is_put_back: Callable[[Array], bool]) -> None:
        steady: list[Array] = []

        def is_over() -> bool:
            place = self.watch.locate()
            if place is None or (steady and np.abs(place - steady[0]).max() > _STEADY_M):
                steady.clear()
            elif is_put_back(place):
                steady.append(place)
            return len(steady) >= _STEADY_SIGHTINGS

        self.watch.call_for_help(f"Help is needed: {reason}. Once the arm has parked, put the object at a new start.")
        self.watch.rest_until(is_over)
        self._object = steady[-1]

    def _take_stock(self) -> Array:
        """One step that changes nothing, a grip included, so that the readings are fresh."""
        self._tool = tool = ToolController(self.watch, self.watch.gate)
        closing = self.watch.arm.goals[-1] < (JAW_OPEN_RAD + JAW_CLOSED_RAD) / 2
        self._readings = last = np.zeros(at.SIZE, np.float32)
        last[at.TOOL], last[at.OBJECT], last[at.JOINTS], last[at.CLOSING] = (
            tool.position,
            self._object,
            tool.joints,
            closing,
        )
        return self.act(self.task.steered((0, 0, 0), 1 if closing else -1, None))

    def act(self, action: Array) -> Array:
        with self.watched():
            readings = super().act(action)
        self._object = readings[at.OBJECT]
        return readings

    def attend(self) -> None:
        with self.watched():
            self.watch.look()

    @contextlib.contextmanager
    def watched(self) -> Iterator[None]:
        try:
            yield
        except Fault as fault:
            self.watch.report(fault)
            raise SceneLost from fault

    def _sight(self, tool_step: Array, is_holding: bool) -> Sighting | None:
        return self.watch.sight(is_holding)

    def picture(self) -> Array | None:
        return self.watch.picture()

    def sensed_now(self) -> Sensed | None:
        """Also while the arm travels or rests, but not while it cannot be read."""
        if self.watch.motion.reading_age_s() > 1:
            return None
        return Sensed(self.watch.read(), self.watch.tool() + self.task.tool_to_object, self._object)

    def take_notes(self) -> list[dict[str, Any]]:
        return self.watch.journal.take_notes()

    def snapshot(self) -> Array:
        return self._readings

    def truly_reached(self, goal: Goal) -> bool:
        raise UserError("A physical arm has no simulator truth.")

    def demonstrator(self, goal: Goal, rng: np.random.Generator) -> Script:
        raise UserError("The scripted demonstrator needs the twin.")


def _apart(one: Array, other: Array) -> bool:
    return bool(np.abs(one - other).max() > _MOVED_M)
