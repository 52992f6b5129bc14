"""What the tasks in a tray share: the arm behind its gate, the sensor, and the mirror between the halves."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any

import numpy as np

from sparse_robot.arm.safety import SafetyGate
from sparse_robot.arm.so101.kinematics import JAW_OPEN_RAD
from sparse_robot.arm.tool import ToolController
from sparse_robot.arrays import Array
from sparse_robot.sim.scene import Scene
from sparse_robot.sim.twin import Twin
from sparse_robot.tasks import tray_readings as at
from sparse_robot.tasks.object_estimate import estimate_object
from sparse_robot.tasks.task import Goal, Script, Sensed, Task, TaskEnv

JAW_CLOSED_RAD = 0.05  # a 20 mm gap: 45 ticks past the cube, which limits the squeeze
_HOLDING_RAD = 0.09  # a closing jaw that stalls wider than this has something in it
_STALLED_RAD = 0.03  # per step
_AT_REST_M_S = 0.03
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
        features[..., 1:12:3] *= np.sign(goal.centre[..., 1:2])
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
        signs[..., 1] = np.sign(goal.centre[..., 1])
        return signs

    def sensed(self, readings: Array) -> Sensed:
        return Sensed(readings[at.JOINTS], readings[at.TOOL] + self.tool_to_object, readings[at.OBJECT])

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

    def make_env(self, render_mode: str | None = None) -> TrayEnv:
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
    def _sight(self) -> Array | None: ...

    def act(self, action: Array) -> Array:
        last, tool = self._readings, self._tool
        step, closing = self.task.command(action)
        if not np.isfinite(action).all():
            step, closing = np.zeros(3), bool(last[at.CLOSING])
        tool.step(step * self.task.gate.max_step_m, JAW_CLOSED_RAD if closing else JAW_OPEN_RAD)
        sighting = self._sight()
        jaw, seen, tool_step = tool.joints[-1], sighting is not None, tool.position - last[at.TOOL]
        stalled = last[at.HOLDING] or (last[at.CLOSING] and abs(jaw - last[at.JAW]) < _STALLED_RAD)
        holding = bool(closing and stalled and jaw > _HOLDING_RAD)
        estimate = estimate_object(last[at.OBJECT], sighting, tool.position, tool_step, holding)
        unsettled = holding or not seen or self.task.being_pushed(tool.position, estimate, last[at.OBJECT])
        flags = (unsettled, seen, holding, closing)
        hidden_s = 0 if seen or holding else min(last[at.HIDDEN_S] + self.task.period_s, 2.0)
        sensed = (0, 0, 0) if sighting is None else sighting
        columns = (tool.position, tool.target, tool_step, estimate, flags, tool.joints, sensed, (hidden_s,))
        self._readings = np.concatenate(columns, dtype=np.float32)
        return self._readings


class TrayEnv(SensedTray):
    metadata = {"render_modes": ["rgb_array", "human"], "render_fps": 10}  # noqa: RUF012

    def __init__(self, task: TrayTask, render_mode: str | None) -> None:
        super().__init__(task, render_mode)
        self.twin = Twin(task.scene, task.period_s, gui=render_mode == "human")
        self._tool = ToolController(self.twin.arm, task.gate)

    def _sight(self) -> Array | None:
        return self.twin.sensor.read(self.np_random)

    def begin(self, spread: float = 1.0) -> Array:
        rng, still = self.np_random, np.zeros(self.task.action_size)
        jaw = JAW_CLOSED_RAD if self.task.command(still)[1] else JAW_OPEN_RAD
        while True:  # until the object is in view, as whoever placed it would make sure
            tool, thing = self.task.draw_start(rng, spread)
            self.twin.arrange(
                self.task.gate.kinematics.joints_for(tool.tolist(), jaw), thing, rng.uniform(0, 2 * np.pi)
            )
            self._take_up(np.zeros(at.SIZE, np.float32))
            if self.act(still)[at.SEEN]:
                self._readings[at.TOOL_STEP] = self._readings[at.UNSETTLED] = 0  # nothing has moved yet
                return self._readings

    def truly_reached(self, goal: Goal) -> bool:
        if not self.task.within(np.append(self.twin.object_position(), 0), goal):
            return False
        return self.twin.object_speed() < _AT_REST_M_S and self.twin.fingers_touching() < 2

    def snapshot(self) -> Array:
        return np.concatenate([self._readings, self.twin.snapshot()])

    def restore(self, snapshot: Array) -> Array:
        self.twin.restore(snapshot[at.SIZE :])
        self._take_up(snapshot[: at.SIZE].astype(np.float32))
        self._tool.target = snapshot[at.TARGET]
        return self._readings

    def _take_up(self, readings: Array) -> None:
        """Go on from a scene that was just arranged."""
        self._readings = readings
        self._tool = ToolController(self.twin.arm, self.task.gate)
        self.twin.sensor.read(self.np_random)

    def demonstrator(self, goal: Goal, rng: np.random.Generator) -> Script:
        return self.task.demonstrator(self.twin, goal, rng)

    def render(self) -> Any:
        return self.twin.render() if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        self.twin.close()
