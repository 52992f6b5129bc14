"""From presets, a config file, flags and `--set` to one `RunSettings`. Each overrides those before it."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sparse_robot import yaml_files
from sparse_robot.errors import UserError
from sparse_robot.experience import demonstration_files
from sparse_robot.resources import resource_path
from sparse_robot.rig.config_file import MEASURED, find_rig_file
from sparse_robot.runtime.run_folder import RunFolder
from sparse_robot.runtime.settings import RunSettings

Flat = dict[str, Any]
"""Settings by dotted key."""

_LENGTH_KEYS = ("steps", "minutes")
_FOR_ONE_SITTING = ("until", "stop_at_success")
_FREE_ON_RESUME = {
    *_LENGTH_KEYS,
    *_FOR_ONE_SITTING,
    "stop_at_first_success",
    "rig",
    "video",
    "device",
    "checkpoint_steps",
    "evaluation",
}
_GROUPS = ("learner", "evaluation", "rig", "rig.camera", "objectives", "parts")
_INHERITED = {"task", "sensor", "method", "learner", "objectives", "parts"}
_INHERITED_FROM_A_LIFE = {"task": True, "sensor": True, "learner": {"width", "depth", "critics"}}
_MAX_INCLUDE_DEPTH = 10
DEMONSTRATIONS_FILE = Path("demos.npz")


def flatten(values: dict[str, Any], prefix: str = "") -> Flat:
    def leaves() -> Iterator[tuple[str, Any]]:
        for key, value in values.items():
            if re.fullmatch(r"objectives\.[^.]+", f"{prefix}{key}") and value in (None, {}):
                yield f"{prefix}{key}.ends_on_success", True  # an empty group would leave no trace
            elif isinstance(value, dict):
                yield from flatten(value, f"{prefix}{key}.").items()
            elif value is not None or f"{prefix}{key}" not in _GROUPS:
                yield f"{prefix}{key}", value

    return dict(leaves())


def fixed_settings(settings: RunSettings) -> Flat:
    """Those that make a run what it is, and so may not change on a resume."""
    return flatten(settings.model_dump(mode="json", exclude=_FREE_ON_RESUME))


def nest(flat: Flat) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for key, value in flat.items():
        *groups, name = key.split(".")
        group = nested
        for step in groups:
            if not isinstance(group.get(step), dict):
                group[step] = {}
            group = group[step]
        group[name] = value
    return nested


def _override(base: Flat, changes: Flat) -> Flat:
    """Changed keys move to the end, where `nest` lets them win. Either length replaces the other."""
    if all(changes.get(key) is not None for key in _LENGTH_KEYS):
        raise UserError("Give steps or minutes, not both.")
    replaced = {*changes, *(_LENGTH_KEYS if changes.keys() & set(_LENGTH_KEYS) else ())}
    return {key: value for key, value in base.items() if key not in replaced} | changes


def preset_names() -> list[str]:
    return sorted(path.stem for path in resource_path("config/methods").glob("[!_]*.yaml"))


def _is_file_name(name: str) -> bool:
    return name.lower().endswith((".yaml", ".yml"))


def _read_preset(name: str, folder: Path, depth: int = 0) -> Flat:
    path = folder / os.path.expanduser(name) if _is_file_name(name) else resource_path(f"config/methods/{name}.yaml")
    if not (_is_file_name(name) or os.path.isfile(path)):
        raise UserError(f"There is no method {name!r}. Choose from {', '.join(preset_names())}, or name a .yaml file.")
    if depth > _MAX_INCLUDE_DEPTH:
        raise UserError(f"{path} includes itself, or presets more than {_MAX_INCLUDE_DEPTH} deep.")
    values = yaml_files.read_mapping(path)
    included = values.pop("include", None) or []
    flat: Flat = {}
    for other in included if isinstance(included, list) else [included]:
        flat = _override(flat, _read_preset(str(other), path.parent, depth + 1))
    return _override(flat, flatten(values))


def _merge_presets(names: list[str], decided: Flat) -> Flat:
    merged: Flat = {}
    for name in names:
        preset = _read_preset(name, Path())
        for key in sorted(preset.keys() & merged.keys() - decided.keys()):
            if preset[key] != merged[key]:
                raise UserError(
                    f"{name} sets {key} to {preset[key]!r}, and a preset before it to {merged[key]!r}. "
                    f"Decide with --set {key}=VALUE."
                )
        merged |= preset
    return merged


def _read_assignment(assignment: str) -> Flat:
    key, equals, text = assignment.partition("=")
    if not (equals and key.strip()):
        raise UserError(f"--set takes key=value, such as learner.width=256, but got {assignment!r}.")
    return flatten({key.strip(): yaml_files.parse(text, f"--set {key}")})


def _drop_parts(flat: Flat, must_exist: bool) -> Flat:
    """Applies each `parts.NAME: null`. A stored run has already lost the parts that its command drops."""
    for part in [key for key, value in flat.items() if value is None and re.fullmatch(r"parts\.[^.]+", key)]:
        if must_exist and f"{part}.use" not in flat:
            raise UserError(f"The method has no part named {part.removeprefix('parts.')!r} to drop.")
        flat = {key: value for key, value in flat.items() if not f"{key}.".startswith(f"{part}.")}
    return flat


def given_settings(flags: Flat, config: Path | None, assignments: Sequence[str]) -> Flat:
    given = _override({}, flatten(yaml_files.read_mapping(config)) if config else {})
    given = _override(given, {key: value for key, value in flags.items() if value is not None})
    for assignment in assignments:
        given = _override(given, _read_assignment(assignment))
    return given


def _inherited(given: Flat) -> RunSettings | None:
    """What a run starts with if it starts from another."""
    if not (source := RunSettings.parse({"start_from": given.get("start_from")}).start_from):
        return None
    theirs = RunFolder(source).settings()
    keys: Any = _INHERITED_FROM_A_LIFE if theirs.evaluation.of == "life" else _INHERITED
    return RunSettings.parse(theirs.model_dump(mode="json", include=keys) | {"demos": 0})


def _rig_file(given: Flat, stored: RunSettings | None, is_new: bool) -> Flat:
    """A config that has a rig of its own takes its place. Of a run that exists, it changes only the rig."""
    if has_own_rig(given):
        return {}
    path = find_rig_file(str(given.get("rig.port") or (stored and stored.rig.port) or ""))
    values = flatten(yaml_files.read_mapping(path)) if path else {}
    if stored:
        values.pop("task", None)
    return {key: value for key, value in values.items() if key.startswith("rig.") or is_new}


def has_own_rig(given: Flat) -> bool:
    return any(key.startswith("rig.ranges") for key in given)


def _recording(given: Flat, stored: RunSettings | None) -> Flat:
    """What `record` left in this folder, unless it is of another task."""
    task = RunSettings.parse({"task": given.get("task", (stored or RunSettings()).task)}).task
    is_there = DEMONSTRATIONS_FILE.is_file() and demonstration_files.task_of(DEMONSTRATIONS_FILE) == task
    return {"demos": str(DEMONSTRATIONS_FILE)} if is_there else {}


def resolve_settings(
    flags: Flat,
    config: Path | None = None,
    assignments: Sequence[str] = (),
    stored: RunSettings | None = None,
    default_method: str = RunSettings().method,
    default_robot: str = "twin",
) -> RunSettings:
    """With `stored`, whatever is not given stays as that run has it, even if the defaults have since changed."""
    given, is_new = given_settings(flags, config, assignments), stored is None
    stored = stored or _inherited(given)
    robot, measured = given.get("robot", default_robot if is_new or not stored else stored.robot), {}
    if robot == "so101":
        given = _override(measured := _rig_file(given, stored, is_new), given)
        given = (_recording(given, stored) if is_new and "demos" not in given else {}) | given
    method = RunSettings.parse({"method": given.get("method", stored.method if stored else default_method)}).method
    names = [name.strip() for name in ([method] if os.path.isfile(method) else method.split("+"))]
    if stored and method == stored.method and stored.parts:
        # The user's own files may have been edited, which must not pass unnoticed.
        own = [name for name in names if _is_file_name(name) and "method" in given]
        forgotten = {*_FOR_ONE_SITTING, *(_LENGTH_KEYS if given.keys() & set(_FOR_ONE_SITTING) else ())}
        base = flatten(stored.model_dump(mode="json", exclude=forgotten)) | _merge_presets(own, given)
    else:
        kept = (
            stored.model_dump(mode="json", include={"task", "sensor", "learner", "demos"}) if stored and is_new else {}
        )
        base = flatten(kept) | _merge_presets(names, given)
    outdated = tuple(f"rig.{key}" for key in MEASURED if measured)
    base = {key: value for key, value in base.items() if not key.startswith(outdated)}
    settings = RunSettings.parse(
        nest(_drop_parts(_override(base | {"method": method, "robot": robot}, given), must_exist=stored is None))
    )
    if flags.get("rig.port") and settings.robot == "twin":
        raise UserError("A port was given, but the robot is the twin. Add --robot so101.")
    return settings


def resolve_life(
    flags: Flat, keep_going: bool, config: Path | None, assignments: Sequence[str], stored: RunSettings | None
) -> RunSettings:
    """A life that was told to keep going does so on a resume too."""
    is_named = stored or "method" in given_settings(flags, config, assignments)
    ending = {"stop_at_first_success": False if keep_going else None if stored else True}
    settings = resolve_settings(flags | ending | ({} if is_named else {"method": "qwale"}), config, assignments, stored)
    if settings.evaluation.of != "life":
        raise UserError(f"{settings.method} is no single-life method. Choose qwale, familiarity, fine-tune or frozen.")
    if not settings.learner.critics:
        raise UserError(f"The run {settings.start_from} has no critics, which a life learns with. Train another.")
    return settings


def resolve_robot(flags: Flat, config: Path | None, assignments: Sequence[str], run: RunSettings) -> RunSettings:
    """For deploying: the run's rig is the default, but an arm moves only if it is asked for anew."""
    stored = run.model_copy(update={"robot": "twin"})
    settings = resolve_settings(flags, config, assignments, stored)
    if other := next((each for each in assignments if not each.strip().startswith(("rig.", "robot"))), None):
        raise UserError(f"Only robot and rig can be set for a trained policy, not {other!r}.")
    return settings
