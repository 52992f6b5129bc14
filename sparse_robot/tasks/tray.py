"""What the tasks in a tray share: the arm behind its gate, the sensor, and the mirror between the halves."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING

import numpy as np

from sparse_robot.arm.safety import SafetyGate
from sparse_robot.arm.so101.kinematics import JAW_CLOSED_RAD, JAW_HOLDING_RAD, JAW_OPEN_RAD
from sparse_robot.arm.tool import ToolController
from sparse_robot.arrays import Array
from sparse_robot.errors import UserError
from sparse_robot.sim.scene import Scene
from sparse_robot.tasks import tray_readings as at
from sparse_robot.tasks.object_estimate import estimate_object
from sparse_robot.tasks.task import Goal, Script, Sensed, Task, TaskEnv
from sparse_robot.tasks.tray_shifts import SHIFTS
from sparse_robot.vision.sighting import Sighting

if TYPE_CHECKING:
    from sparse_robot.sim.twin import Twin

_STALLED_RAD = 0.03  # per step
_WEDGED_ESCAPES = 12
_UNSEEN_ESCAPES = 3
_PLACE_SCALE = np.array([10, 10, 40], np.float32)
_FLAG_SCALE = np.array([1, 2, 0.5], np.float32)  # a loud last command would teach a clone merely to repeat it


class TrayTask(Task):
    """The achieved goal is the object's position and whether it is unsettled (held, pushed or unseen).

    The tray is symmetric about y = 0. The networks see it mirrored so that the goal is always on the
    left, so what is learned in one direction serves in the other.
    """

    readings_size = at.SIZE
    scene: Scene
    gate: SafetyGate
    goal_region: Goal
    tool_to_object: Array  # where the object is, from the tool, when the hand is centred on it
    sensor = "ideal"  # of the twin, like the next
    randomise = False
    shifts = tuple(SHIFTS)

    def __init__(self) -> None:
        self._middle = np.array([self.scene.centre_x_m, 0, 0.03], np.float32)

    def forward_goal(self, rng: np.random.Generator) -> Goal:
        return self.goal_region

    def achieved(self, readings: Array) -> Array:
        return readings[..., at.ACHIEVED]

    def features(self, readings: Array, goal: Goal) -> Array:
        """Mostly the object as seen from the hand, so that a grasp learned in one place works in another."""
        tool, thing = readings[..., at.TOOL], readings[..., at.OBJECT]
        offset = thing - tool - self.tool_to_object
        features = np.empty((*tool.shape[:-1], 18), np.float32)
        features[..., 0:3] = (thing - self._middle) * _PLACE_SCALE
        features[..., 3:6] = offset * 25
        features[..., 6:9] = np.tanh(offset * 100)  # the last centimetre decides a grasp
        features[..., 9:12] = (readings[..., at.TARGET] - tool) * 25
        features[..., 1:12:3] *= self.mirror(goal)[..., None]
        features[..., 12:15] = (readings[..., at.SEEN : at.CLOSING + 1] - 0.5) * _FLAG_SCALE
        features[..., 15] = readings[..., at.JAW] * 5 - 1.25
        features[..., 16] = readings[..., at.HIDDEN_S]
        features[..., 17] = (tool[..., 2] - self._middle[2]) * 40
        return features

    def layout(self, readings: Array) -> Array:
        places = [(readings[..., part] - self._middle) * 25 for part in (at.TOOL, at.OBJECT)]
        return np.concatenate([*places, readings[..., at.HOLDING, None]], axis=-1)

    def action_signs(self, goal: Goal) -> Array:
        signs = np.ones((*goal.centre.shape[:-1], self.action_size), np.float32)
        signs[..., 1] = self.mirror(goal)
        return signs

    def mirror(self, goal: Goal) -> Array:
        return np.sign(goal.centre[..., 1])

    def sensed(self, readings: Array) -> Sensed:
        return Sensed(readings[..., at.JOINTS], readings[..., at.TOOL] + self.tool_to_object, readings[..., at.OBJECT])

    def being_pushed(self, tool: Array, estimate: Array, last_estimate: Array) -> bool:
        """Where the object is slid rather than carried, merely passing through the goal must not count."""
        return False

    def is_lost(self, after_escapes: list[Array]) -> bool:
        """Seen beyond the rim, not seen at all with the hand out of the way, or unmoved by many escapes."""
        recent = np.array(after_escapes[-_WEDGED_ESCAPES:])
        places = recent[:, at.OBJECT]
        outside = recent[-1, at.SEEN] and not self.scene.contains(places[-1, 0], places[-1, 1])
        unseen = len(recent) >= _UNSEEN_ESCAPES and not recent[-_UNSEEN_ESCAPES:, at.SEEN].any()
        wedged = len(recent) == _WEDGED_ESCAPES and np.ptp(places, axis=0).max() < 0.01
        return bool(outside or unseen or wedged)

    def make_env(self, render_mode: str | None = None) -> TaskEnv:
        from sparse_robot.tasks.in_twin import TrayEnv  # an arm's host needs no PyBullet

        return TrayEnv(self, render_mode)

    @abstractmethod
    def draw_start(self, rng: np.random.Generator, spread: float) -> tuple[Array, Array]:
        """Positions for the tool and the object."""

    @abstractmethod
    def command(self, action: Array) -> tuple[Array, bool]:
        """The tool's step as a share of the cap, and whether to close the jaw."""

    @abstractmethod
    def demonstrator(self, twin: Twin, goal: Goal, rng: np.random.Generator) -> Script: ...


class SensedTray(TaskEnv):
    """A step, from the action to the readings. The twin and a physical arm share it."""

    task: TrayTask
    _tool: ToolController

    def __init__(self, task: TrayTask, render_mode: str | None) -> None:
        super().__init__(task, 4.0, render_mode)
        self._readings = np.zeros(at.SIZE, np.float32)

    @abstractmethod
    def _sight(self, tool_step: Array, is_holding: bool) -> Sighting | None: ...

    @abstractmethod
    def picture(self) -> Array | None:
        """The camera's frame behind the last readings."""

    def act(self, action: Array) -> Array:
        last, tool = self._readings, self._tool
        step, closing = self.task.command(action)
        if not np.isfinite(action).all():
            step, closing = np.zeros(3), bool(last[at.CLOSING])
        tool.step(step * self.task.gate.max_step_m, JAW_CLOSED_RAD if closing else JAW_OPEN_RAD)
        jaw, tool_step = tool.joints[-1], tool.position - last[at.TOOL]
        stalled = last[at.HOLDING] or (last[at.CLOSING] and abs(jaw - last[at.JAW]) < _STALLED_RAD)
        holding = bool(closing and stalled and jaw > JAW_HOLDING_RAD)
        sighting, is_resting = self._sight(tool_step, holding) or (None, False)
        seen, estimate = (
            sighting is not None,
            estimate_object(last[at.OBJECT], sighting, tool.position, tool_step, holding),
        )
        unsettled = not is_resting or self.task.being_pushed(tool.position, estimate, last[at.OBJECT])
        flags = (unsettled, seen, holding, closing)
        hidden_s = 0 if seen or holding else min(last[at.HIDDEN_S] + self.task.period_s, 2.0)
        sensed = (0, 0, 0) if sighting is None else sighting
        columns = (tool.position, tool.target, tool_step, estimate, flags, tool.joints, sensed, (hidden_s,))
        self._readings = np.concatenate(columns, dtype=np.float32)
        return self._readings

    def evidence(self) -> bytes | None:
        if self._readings[at.UNSETTLED] or (picture := self.picture()) is None:
            return None
        from sparse_robot.vision.camera import to_jpeg  # a twin with the ideal sensor needs no OpenCV

        return to_jpeg(picture)


def as_tray_task(task: Task) -> TrayTask:
    if not isinstance(task, TrayTask):
        raise UserError(f"{task.name} has no arm, tray and workspace box. Choose relocate, push or an ArmTask.")
    return task
