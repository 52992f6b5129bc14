"""`setup`'s last step proves one rig in one tray. Any change to what it relied on calls for a new proof."""

import dataclasses
import hashlib
import json

from sparse_robot.errors import UserError
from sparse_robot.rig.settings import RigSettings
from sparse_robot.sim.scene import Scene

_RELIED_ON = {"ranges", "offsets", "reversed", "rest_pose", "emulated"}


def fingerprint(rig: RigSettings, scene: Scene) -> str:
    values = rig.model_dump(mode="json", include=_RELIED_ON)
    camera = rig.camera.model_dump(mode="json", exclude={"source", "lens_file"})
    text = json.dumps([values, camera, dataclasses.astuple(scene)], sort_keys=True)
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()[:16]


def check_proved(rig: RigSettings, scene: Scene, task_name: str) -> None:
    if rig.proved != fingerprint(rig, scene):
        problem = "has changed, or has another tray, since its" if rig.proved else "has not passed its"
        raise UserError(
            f"The rig {problem} attended check, so it may not run alone. "
            f"Run `sparse-robot setup check --task {task_name}`."
        )
