"""Sets an emulated arm up for a task."""

import contextlib
import math
from typing import Any

import numpy as np

from sparse_robot.arm.so101.calibration import Calibration
from sparse_robot.arm.so101.kinematics import JOINT_NAMES
from sparse_robot.errors import UserError
from sparse_robot.rig.connection import Connection, OpenCamera
from sparse_robot.rig.proof import fingerprint
from sparse_robot.rig.settings import RigSettings
from sparse_robot.sim.emulator.bench import FOLDED, FOLLOWER, LEADER, USUAL_OFFSETS_RAD, Bench, Stored
from sparse_robot.sim.emulator.camera import LAG_S, EmulatedCamera
from sparse_robot.sim.emulator.ports import DirectLine
from sparse_robot.sim.twin import Twin
from sparse_robot.sim.webcam import LENS, OBJECT_COLOUR, Webcam, usual_viewpoint
from sparse_robot.tasks.catalog import make_task
from sparse_robot.tasks.tray import as_tray_task
from sparse_robot.vision.landmarks import encode_view
from sparse_robot.vision.settings import CameraSettings, Lens

_MOST_OFFSET_RAD = math.radians(5)
_MOST_ROLL_RAD = 2.2
_BUILT_FINGER_FRICTION = 1.0


def make_bench(
    task_name: str | None,
    seed: int,
    calibration: Calibration | None = None,
    gui: bool = False,
    as_built: bool = False,
    lens: Lens | None = None,
) -> Bench:
    """With no task it is a leader. `as_built`, it differs from the twin in ways that only `setup` can find out."""
    rng = np.random.default_rng([seed, *b"emulator"])
    stored: list[Stored] = list(calibration.joints if calibration else FOLLOWER if task_name else LEADER)
    if task_name is None:
        return Bench(stored, rng)
    task = as_tray_task(make_task(task_name))
    twin, offsets = Twin(task.scene, task.period_s, gui), np.array(USUAL_OFFSETS_RAD)
    twin.arrange(FOLDED, task.draw_start(rng, 1.0)[1], rng.uniform(0, 2 * np.pi))
    if as_built:
        offsets[:5] += rng.uniform(-_MOST_OFFSET_RAD, _MOST_OFFSET_RAD, 5)
        if calibration is None:  # as LeRobot leaves it, with the wrist wherever it was held
            stored[4], offsets[4] = (stored[4][0], 0, 4095), rng.uniform(-_MOST_ROLL_RAD, _MOST_ROLL_RAD)
        twin.set_friction(_BUILT_FINGER_FRICTION, rng.choice([0.75, 1.25]))
        lens = lens or Lens.plain(LENS.size, rng.uniform(270, 360)).model_copy(update={"distortion": (-0.1, 0, 0, 0)})
    webcam = Webcam(twin, usual_viewpoint(task.scene, lens or LENS, rng if as_built else None))
    bench = Bench(stored, rng, twin, EmulatedCamera(webcam, rng.spawn(1)[0]), offsets.tolist())
    for servo in bench.servos if as_built else ():
        servo.stiffness_share = rng.choice([0.8, 1.2])
    return bench


def ready_rig(bench: Bench, port: str) -> dict[str, Any]:
    """What a perfect `setup` would write, so that the rest can be rehearsed without it."""
    assert bench.twin and bench.camera
    viewpoint = bench.camera.webcam.viewpoint
    camera = CameraSettings(
        source=f"{port}.camera",
        colour=OBJECT_COLOUR,
        lens=viewpoint.lens,
        position=tuple(viewpoint.position),
        rotation=tuple(viewpoint.rotation),
        lag_s=LAG_S,
        view=encode_view(bench.camera.latest().working_image()),
    )
    ranges, offsets = (dict(zip(JOINT_NAMES, each, strict=True)) for each in (bench.stored, bench.offsets))
    values = {"port": port, "emulated": True, "ranges": ranges, "reversed": (), "offsets": offsets, "camera": camera}
    rig = RigSettings.parse(values | {"rest_pose": FOLDED[:5].tolist()})
    return rig.model_dump(mode="json", exclude_unset=True) | {"proved": fingerprint(rig, bench.twin.scene)}


def fast_connection(bench: Bench) -> Connection:
    """The same bytes and frames as on the emulator's ports, on a clock that never waits."""

    def camera(settings: CameraSettings) -> OpenCamera:
        if bench.camera is None:
            raise UserError("A leader has no camera.")
        return contextlib.nullcontext(bench.camera)

    return Connection(bench, lambda name: DirectLine(bench, name), camera)
