"""One run of `setup`: from its file and flags to the steps that are due."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from sparse_robot.errors import UserError
from sparse_robot.rig import config_file
from sparse_robot.rig.connection import Connection
from sparse_robot.rig.person import Person
from sparse_robot.rig.setup.devices import choose_port
from sparse_robot.rig.setup.dumps import load_dump, rewrite
from sparse_robot.rig.setup.steps import take_steps
from sparse_robot.rig.setup.visit import Visit
from sparse_robot.runtime.resolve import Flat, given_settings, nest
from sparse_robot.runtime.settings import RunSettings
from sparse_robot.tasks.tray import as_tray_task

_CALLS_FOR = {
    "rig.port": "port",
    "rig.calibration": "calibration",
    "rig.camera.source": "camera",
    "rig.camera.lens_file": "camera",
}


class Setup:
    def __init__(
        self,
        path: Path,
        flags: Flat,
        assignments: Sequence[str],
        owner: Person,
        person_at: Callable[[str, Person], Person],
        connection: Connection,
        should_stop: Callable[[], bool],
    ) -> None:
        existing = path if os.path.lexists(path) else None
        if not os.access(path.parent, os.W_OK):
            raise UserError(f"{path} cannot be written. Choose another with --config.")
        before, given = given_settings({}, existing, ()), given_settings(flags, existing, assignments)
        settings = RunSettings.parse(nest(given))
        task = as_tray_task(settings.make_task())
        has_gone = not flags.get("rig.port") and not os.path.exists(os.path.expanduser(settings.rig.port or ""))
        given["rig.port"] = port = choose_port(None if has_gone else settings.rig.port, owner)
        self._redo = [step for key, step in _CALLS_FOR.items() if (given.get(key) or None) != before.get(key)]
        is_emulator = config_file.is_emulator(port)
        if settings.rig.ranges and is_emulator != settings.rig.emulated:
            whose = "an emulator's" if settings.rig.emulated else "a physical arm's"
            raise UserError(f"{path} is {whose}, and {port} is not. Use another folder, or another --config.")
        self._path, self._config = path, nest({"task": task.name} | given | {"rig.emulated": is_emulator})
        rig = RunSettings.parse(self._config).rig
        person = person_at(port, owner)
        self.visit = Visit(rig, task.scene, task.gate, task.has_gripper, person, connection, path.parent, should_stop)

    def run(self, step: str | None, new_calibration: bool) -> None:
        self.visit.new_calibration = new_calibration
        redo = [step] if step else [*self._redo, *["calibration"] * new_calibration]
        take_steps(self.visit, self._config, self._path, redo, only=bool(step))

    def restore(self, dump: Path | None) -> None:
        visit = self.visit
        joints = load_dump(dump, visit.folder)
        with visit.limp_bus() as bus:
            if not rewrite(bus, visit.connection.clock, joints, visit.person, visit.folder):
                raise UserError("Nothing was written.")
        visit.person.tell("Restored. To go on with these values, run `sparse-robot setup calibration`.")
