"""Opens the world that a run's settings name: the twin, or an SO-101 behind the night watch."""

import contextlib
from collections.abc import Iterator

from sparse_robot.errors import UserError
from sparse_robot.rig.connection import Connection, Keeping, open_watch
from sparse_robot.rig.proof import check_proved
from sparse_robot.runtime.settings import RunSettings
from sparse_robot.tasks.on_arm import ArmEnv
from sparse_robot.tasks.task import Task, TaskEnv
from sparse_robot.tasks.tray import as_tray_task
from sparse_robot.vision.eye import Eye
from sparse_robot.vision.lookout import open_eye


@contextlib.contextmanager
def open_env(
    settings: RunSettings, task: Task, gui: bool, keeping: Keeping, connection: Connection | None = None
) -> Iterator[TaskEnv]:
    if settings.robot == "twin":
        with task.make_env("human" if gui else None) as env:
            yield env
        return
    if gui:
        raise UserError("The window shows the twin. For the emulator's, run `sparse-robot emulate --gui`.")
    rules, rig, way = as_tray_task(task), settings.rig, connection or Connection()

    def open_sensor() -> Eye:
        eye = open_eye(stack.enter_context(way.camera(rig.camera)), way.clock, rig.camera, rules.scene.subject())
        if not keeping.is_attended:
            check_proved(rig, rules.scene, rules.name)
        return eye

    with (
        contextlib.ExitStack() as stack,
        open_watch(rig, rules.gate, rules.period_s, open_sensor, keeping, way) as watch,
    ):
        yield ArmEnv(rules, watch)
