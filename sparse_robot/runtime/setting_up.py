"""One run of `setup`: from its file and flags to the steps that are due."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from sparse_robot.errors import UserError
from sparse_robot.rig import config_file
from sparse_robot.rig.connection import Connection
from sparse_robot.rig.person import Person
from sparse_robot.rig.settings import RigSettings
from sparse_robot.rig.setup.devices import choose_port
from sparse_robot.rig.setup.dumps import load_dump, rewrite
from sparse_robot.rig.setup.steps import take_steps, with_changes
from sparse_robot.rig.setup.visit import Visit
from sparse_robot.runtime.resolve import Flat, given_settings, nest
from sparse_robot.runtime.settings import RunSettings
from sparse_robot.tasks.tray import as_tray_task

_PROVED_BY = {"port": "port", "calibration": "calibration", "camera.source": "camera", "camera.lens_file": "camera"}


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
        # A new device or file is saved only by a step that it has worked in.
        self._unproved = {
            key: new
            for key in _PROVED_BY
            if (new := given.pop(f"rig.{key}", before.get(f"rig.{key}")) or None) != (before.get(f"rig.{key}") or None)
        }
        earlier = {f"rig.{key}": before[f"rig.{key}"] for key in _PROVED_BY if f"rig.{key}" in before}
        is_emulator = config_file.is_emulator(port)
        if settings.rig.ranges and is_emulator != settings.rig.emulated:
            whose = "an emulator's" if settings.rig.emulated else "a physical arm's"
            raise UserError(f"{path} is {whose}, and {port} is not. Use another folder, or another --config.")
        kept = {"task": task.name, "rig.port": port} | given | earlier | {"rig.emulated": is_emulator}
        self._path, self._config, self._is_first_save = path, nest(kept), True
        self._has_new_settings = bool(assignments or flags.get("task")) and kept != before
        person, rig = person_at(port, owner), self._rig()
        self.visit = Visit(rig, task.scene, task.gate, task.has_gripper, person, connection, path.parent, should_stop)

    def _rig(self) -> RigSettings:
        return RigSettings.parse(with_changes(self._config["rig"], self._unproved), "rig.")

    def run(self, step: str | None, new_calibration: bool) -> None:
        self.visit.new_calibration = new_calibration
        called_for = [_PROVED_BY[key] for key in self._unproved] + ["calibration"] * new_calibration
        for found in take_steps(self.visit, [step] if step else called_for, only=bool(step)):
            self._config["rig"] = with_changes(self._config["rig"], found)
            self._unproved = {key: value for key, value in self._unproved.items() if key not in found}
            self.visit.rig = self._rig()
            self._save()
        if self._has_new_settings:
            self._save()
        for key in self._unproved.keys() - {"port"}:
            self.visit.person.tell(f"rig.{key} was not saved. Give it to `sparse-robot setup {_PROVED_BY[key]}`.")

    def _save(self) -> None:
        config_file.save(self._path, self._config, with_copy=self._is_first_save)
        self._is_first_save = False

    def restore(self, dump: Path | None) -> None:
        visit = self.visit
        joints = load_dump(dump, visit.folder)
        with visit.limp_bus() as bus:
            if not rewrite(bus, visit.connection.clock, joints, visit.person, visit.folder):
                raise UserError("Nothing was written.")
        visit.person.tell("Restored. To go on with these values, run `sparse-robot setup calibration`.")
