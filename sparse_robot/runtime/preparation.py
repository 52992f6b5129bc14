"""Everything that is checked and gathered before a run's first step."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sparse_robot.errors import UserError
from sparse_robot.experience import demonstration_files
from sparse_robot.experience.demonstrations import Demonstration, scripted_demonstrations
from sparse_robot.files import write_whole
from sparse_robot.runtime import head_start
from sparse_robot.runtime.parts import PartChoice, check_needs, choose_parts, needs_prior, with_defaults
from sparse_robot.runtime.resolve import fixed_settings
from sparse_robot.runtime.run_folder import RunFolder
from sparse_robot.runtime.settings import RunSettings
from sparse_robot.tasks.task import Task


@dataclass(frozen=True)
class Prepared:
    settings: RunSettings
    task: Task
    choices: dict[str, PartChoice]
    demonstrations: list[Demonstration]
    prior: Sequence[Demonstration] = ()


def prepare(settings: RunSettings, folder: RunFolder) -> Prepared:
    """Writes nothing, so a refusal leaves no trace."""
    task = settings.make_task()
    choices = choose_parts(settings)
    settings = with_defaults(settings, choices)
    unshifted = settings.model_copy(update={"shift": None}).make_task()  # demonstrations predate the change
    if _check_same_run(settings, folder) and (folder.demonstrations.exists() or folder.log.exists()):
        demonstrations = demonstration_files.load(folder.demonstrations, unshifted)
        prior = demonstration_files.load(folder.prior, unshifted, with_failures=True) if needs_prior(choices) else []
    else:
        inherited, prior = _inherit(settings, unshifted, folder, needs_prior(choices))
        demonstrations = inherited + _own_demonstrations(settings, unshifted)
    check_needs(choices, demonstrations, prior)
    return Prepared(settings, task, choices, demonstrations, prior)


def _inherit(
    settings: RunSettings, task: Task, folder: RunFolder, as_prior: bool
) -> tuple[list[Demonstration], list[Demonstration]]:
    """Demonstrations, and prior data."""
    if not settings.start_from:
        return [], []
    head_start.check_fits(source := RunFolder(settings.start_from), settings)
    if folder.path.resolve().is_relative_to(source.path.resolve()):
        raise UserError(f"{folder.path} is inside {source.path}, which must not change. Choose another --out.")
    return ([], head_start.prior_data(source, task)) if as_prior else (head_start.last_successes(source, task), [])


def _own_demonstrations(settings: RunSettings, task: Task) -> list[Demonstration]:
    if isinstance(settings.demos, int):
        return scripted_demonstrations(task, settings.demos, settings.seed, settings.demo_spread)
    return demonstration_files.load(Path(os.path.expanduser(settings.demos)), task)


def store(run: Prepared, folder: RunFolder) -> None:
    """Call with the folder claimed."""
    _check_same_run(run.settings, folder)  # again: another trainer may have come and gone since `prepare`
    folder.store_settings(run.settings)
    if not folder.demonstrations.exists():  # which comes last, and so says that the rest is there
        if run.prior:
            write_whole(folder.prior, demonstration_files.encode(run.task, run.prior))
        write_whole(folder.demonstrations, demonstration_files.encode(run.task, run.demonstrations))


def _check_same_run(settings: RunSettings, folder: RunFolder) -> bool:
    """Whether there is a run to resume."""
    if (stored := folder.stored_settings()) is None:
        return False
    old, new = fixed_settings(stored), fixed_settings(settings)
    for key, value in old.items():
        if new.get(key) != value:
            raise UserError(
                f"{folder.path} already holds a run whose {key} is {value!r}, not {new.get(key)!r}. "
                "Leave the setting out to resume it, or choose another --out."
            )
    if settings.robot != "twin" and stored.rig.emulated != settings.rig.emulated:
        lived_on = "the emulator" if stored.rig.emulated else "a physical arm"
        raise UserError(f"{folder.path} was lived on {lived_on}, and this rig is not. Start a new run --from it.")
    if added := settings.parts.keys() - stored.parts.keys():
        raise UserError(f"{folder.path} already holds a run without the part {min(added)!r}. Choose another --out.")
    return True
