"""A tray task in the twin."""

from typing import Any

import numpy as np

from sparse_robot.arm.so101.kinematics import JAW_CLOSED_RAD, JAW_OPEN_RAD
from sparse_robot.arm.tool import ToolController
from sparse_robot.arrays import Array
from sparse_robot.sim.object_sensor import ObjectSensor
from sparse_robot.sim.twin import Twin
from sparse_robot.tasks import tray_readings as at
from sparse_robot.tasks.task import Goal, Script
from sparse_robot.tasks.tray import SensedTray, TrayTask
from sparse_robot.tasks.tray_shifts import SHIFTS, Shift
from sparse_robot.vision.sighting import Sighting

_AT_REST_M_S = 0.03
_STEPS_UNVARIED = 100


class TrayEnv(SensedTray):
    metadata = {"render_modes": ["rgb_array", "human"], "render_fps": 10}  # noqa: RUF012

    def __init__(self, task: TrayTask, render_mode: str | None) -> None:
        super().__init__(task, render_mode)
        self.twin = Twin(task.scene, task.period_s, gui=render_mode == "human")
        self._tool = ToolController(self.twin.arm, task.gate)
        self._shift = SHIFTS[task.shift] if task.shift else Shift()
        way_m = np.array(self._shift.camera_way_m)
        self.sensor = ObjectSensor(self.twin, way_m) if task.sensor == "ideal" else self._camera(way_m)
        self.twin.arm.strengths = [self._shift.strength] * 5 + [self._shift.grip_strength]

    def _camera(self, way_m: Array) -> Any:
        from sparse_robot.sim.twin_camera import TwinCamera  # OpenCV is slow to import

        return TwinCamera(self.twin, self.task.period_s, way_m)

    def _sight(self, tool_step: Array, is_holding: bool) -> Sighting | None:
        return self.sensor.read(self.np_random, self._tool.position, tool_step, is_holding)

    def picture(self) -> Array | None:
        return self.sensor.picture()

    def act(self, action: Array) -> Array:
        if self.task.randomise and self.np_random.random() < 1 / _STEPS_UNVARIED:
            self._vary()
        return super().act(self._shift.disturbed(action))

    def _vary(self) -> None:
        self.twin.vary(self.np_random)
        self.sensor.vary(self.np_random)

    def begin(self, spread: float = 1.0) -> Array:
        rng, still = self.np_random, np.zeros(self.task.action_size)
        jaw = JAW_CLOSED_RAD if self.task.command(still)[1] else JAW_OPEN_RAD
        while True:  # until the object is in view, as whoever placed it would make sure
            tool, thing = self.task.draw_start(rng, spread)
            if self.task.randomise:  # afterwards, so that a seed gives the same start either way
                self._vary()
            self.twin.arrange(
                self.task.gate.kinematics.joints_for(tool.tolist(), jaw), thing, rng.uniform(0, 2 * np.pi)
            )
            self._take_up(np.zeros(at.SIZE, np.float32))
            if self.act(still)[at.SEEN]:
                self._readings[at.TOOL_STEP] = self._readings[at.UNSETTLED] = 0  # nothing has moved yet
                return self._readings

    def truly_reached(self, goal: Goal) -> bool:
        return truly_reached(self.task, self.twin, self._readings, goal)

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
        self.sensor.clear()
        self._sight(np.zeros(3), bool(readings[at.HOLDING]))

    def demonstrator(self, goal: Goal, rng: np.random.Generator) -> Script:
        return self.task.demonstrator(self.twin, goal, rng)

    def render(self) -> Any:
        return self.twin.render() if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        self.twin.close()


def truly_reached(task: TrayTask, twin: Twin, readings: Array, goal: Goal) -> bool:
    truth = readings.astype(float)
    truth[at.ACHIEVED] = np.append(twin.object_position(), 0)
    return bool(task.reached(truth, goal)) and twin.object_speed() < _AT_REST_M_S and twin.fingers_touching() < 2
