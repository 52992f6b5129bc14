"""`sparse-robot doctor`: checks a rig by reading alone. Each problem's message names its fix."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sparse_robot.arm.safety import SafetyGate
from sparse_robot.arm.so101.driver import So101
from sparse_robot.errors import UserError
from sparse_robot.rig.connection import Connection
from sparse_robot.rig.host import Host
from sparse_robot.rig.settings import RigSettings
from sparse_robot.rig.setup.steps import STEPS, missing_steps
from sparse_robot.rig.vitals import Vitals
from sparse_robot.rig.workspace import check_within_calibration, checked_gate
from sparse_robot.sim.scene import Scene
from sparse_robot.vision.camera import Camera, first_frame, fresh_frame
from sparse_robot.vision.capture import Capture
from sparse_robot.vision.lookout import open_eye

_LEAST_FRAMES_A_SECOND = 9.5


class Finding(NamedTuple):
    subject: str
    is_well: bool
    text: str


def _finding(subject: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, True, check())
    except UserError as error:
        return Finding(subject, False, str(error))


class Doctor:
    def __init__(self, rig: RigSettings, scene: Scene, gate: SafetyGate, connection: Connection) -> None:
        self._rig, self._scene, self._gate, self._connection = rig, scene, gate, connection

    def examine(self) -> Iterator[Finding]:
        """A check that rests on a failed one is left out."""
        chains = (
            {"setup": self._setup},
            {"arm": self._arm_answers, "servos": self._servos, "workspace": self._workspace},
            {"camera": self._camera_works, "view": self._view, "object": self._object},
            {"computer": self._computer},
        )
        with contextlib.ExitStack() as self._stack:
            for chain in chains:
                for subject, check in chain.items():
                    yield (finding := _finding(subject, check))
                    if not finding.is_well:
                        break

    def _setup(self) -> str:
        if missing := missing_steps(self._rig, self._scene):
            raise UserError(f"Still to do: {', '.join(missing)}. Run `sparse-robot setup`.")
        return f"All {len(STEPS)} steps are done."

    def _arm_answers(self) -> str:
        self._arm: So101 = self._connection.follower(self._rig)
        self._stack.callback(self._arm.bus.line.close)
        self._arm.connect()
        return f"Six servos on {self._arm.bus.line.name} hold the calibration."

    def _servos(self) -> str:
        self._arm.check_supply()
        vitals = Vitals(self._rig, self._arm.sample, self._arm.least_volts)
        for _ in range(20):
            vitals.add(sample := self._arm.poll())
        vitals.check()
        lost = sum(self._arm.bus.losses.values())
        return f"{sample.volts.min():.1f} V, at most {sample.celsius.max()} C, {lost} replies lost."

    def _workspace(self) -> str:
        limits = self._arm.map.lower_limits, self._arm.map.upper_limits
        check_within_calibration(checked_gate(self._gate, self._rig), np.array([*self._rig.rest_pose, 0]), *limits)
        return "It and the rest pose are within the calibration."

    def _camera_works(self) -> str:
        clock = self._connection.clock
        self._camera: Camera = self._stack.enter_context(self._connection.camera(self._rig.camera))
        (width, height), times = first_frame(self._camera, clock).size, set()
        for _ in range(100):
            clock.sleep(0.01)
            times.add(fresh_frame(self._camera, clock).time)
        rate = (len(times) - 1) / max(max(times) - min(times), 0.5)
        if rate < _LEAST_FRAMES_A_SECOND:
            raise UserError(f"It gives {rate:.0f} frames a second, and 10 are needed. Add light, or lower its size.")
        locked = ", ".join(self._camera.exposure.locked if isinstance(self._camera, Capture) else ())
        controls = f"Locked: {locked}." if locked else "Its exposure cannot be locked, so keep the light steady."
        return f"{width} x {height} at {rate:.0f} frames a second. {controls}"

    def _view(self) -> str:
        eye = open_eye(self._camera, self._connection.clock, self._rig.camera, self._scene.subject())
        self._sighting = eye.sight(np.zeros(3), False)
        return "The light is on, and camera and tray are where they were."

    def _object(self) -> str:
        if self._sighting is None:
            raise UserError("It is not in view. Put it in the tray, or run `sparse-robot setup colour`.")
        x, y, _ = self._sighting.position
        return f"It is at x {x:.3f}, y {y:.3f} m."

    def _computer(self) -> str:
        Host(Path(), self._rig.notify, lambda text: None).check()
        return "Disk, battery and rig.notify are in order."
