"""Demonstrations as `.npz` files: our own layout (`docs/runs.md`) and EARL's."""

import contextlib
import io
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.errors import UserError
from sparse_robot.experience.demonstrations import Demonstration
from sparse_robot.experience.records import BACKWARD, FORWARD
from sparse_robot.tasks.task import Goal, Task

FORMAT_VERSION = 1
FILE_NAME = "demonstrations.npz"
MAX_UNPACKED_BYTES = 2**30
_EARLS_KEY = "forward_observations"


def encode(task: Task, demonstrations: Sequence[Demonstration]) -> bytes:
    file = io.BytesIO()
    np.savez(
        file,
        format_version=FORMAT_VERSION,
        task=task.name,
        phases=np.array([each.phase for each in demonstrations], str),
        lengths=np.array([len(each.actions) for each in demonstrations], int),
        successes=np.array([each.is_success for each in demonstrations], bool),
        goals=np.array([each.goal for each in demonstrations], np.float32),
        readings=np.concatenate([np.zeros((0, task.readings_size))] + [each.readings for each in demonstrations]),
        actions=np.concatenate([np.zeros((0, task.action_size))] + [each.actions for each in demonstrations]),
    )
    return file.getvalue()


def load(path: Path, task: Task, with_failures: bool = False) -> list[Demonstration]:
    """From a file, or from the run folder that holds one."""
    path = path / FILE_NAME if path.is_dir() else path
    arrays = _read_arrays(path)
    try:
        if (owner := _owner(arrays)) != task.name:
            raise UserError(f"{path} holds demonstrations of {owner}, but the task is {task.name}. Name another file.")
        demonstrations = _from_earl(arrays, task) if _EARLS_KEY in arrays else _from_ours(arrays)
        for number, demonstration in enumerate(demonstrations, 1):
            _check(demonstration, task, number, with_failures)
    except KeyError as error:
        raise UserError(f"{path} is not a demonstration file: it has no array named {error}.") from error
    except (ValueError, TypeError, IndexError) as error:
        raise UserError(f"The demonstrations in {path} cannot be used: {error}") from error
    return demonstrations


def task_of(path: Path) -> str | None:
    with contextlib.suppress(KeyError):
        return _owner(_read_arrays(path))
    return None


def _owner(arrays: dict[str, Array]) -> str:
    return "tabletop" if _EARLS_KEY in arrays else str(arrays["task"])


def _read_arrays(path: Path) -> dict[str, Array]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise UserError(f"{path} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MiB.")
        with np.load(path, allow_pickle=False) as arrays:
            return dict(arrays)
    except OSError as error:
        raise UserError(f"The demonstrations at {path} cannot be read: {error.strerror or error}.") from error
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, NotImplementedError, RuntimeError) as error:
        raise UserError(f"{path} is not a whole .npz file of demonstrations: {error}.") from error


def _from_ours(arrays: dict[str, Array]) -> list[Demonstration]:
    if arrays["format_version"] != FORMAT_VERSION:
        raise ValueError(
            f"their format is {arrays['format_version']} and this version reads {FORMAT_VERSION}. Upgrade."
        )
    lengths = arrays["lengths"]
    readings = np.split(arrays["readings"].astype(np.float32), np.cumsum(lengths + 1))
    actions = np.split(arrays["actions"].astype(np.float32), np.cumsum(lengths))
    if len(readings.pop()) or len(actions.pop()):
        raise ValueError("there are more rows than `lengths` accounts for.")
    successes = arrays.get("successes", np.ones(len(lengths))).astype(bool).tolist()
    rows = zip(arrays["phases"], arrays["goals"].astype(np.float32), readings, actions, successes, strict=True)
    return [Demonstration(str(phase), Goal(*goal), trail, moves, won) for phase, goal, trail, moves, won in rows]


def _from_earl(arrays: dict[str, Array], task: Task) -> list[Demonstration]:
    demonstrations = []
    for phase, prefix in ((FORWARD, "forward"), (BACKWARD, "reverse")):
        episodes = arrays.get(f"{prefix}_episode", np.zeros(0)) if phase == BACKWARD else arrays["forward_episode"]
        for episode in np.unique(episodes):
            before, actions, after = (
                arrays[f"{prefix}_{name}"][episodes == episode].astype(np.float32)
                for name in ("observations", "actions", "next_observations")
            )
            readings = np.concatenate([before[:1], after])[:, :6]
            demonstrations.append(
                Demonstration(phase, task.goal_at(before[0, 6:10]), readings, np.clip(actions, -1, 1))
            )
    return demonstrations


def _check(demonstration: Demonstration, task: Task, number: int, may_fail: bool) -> None:
    phase, goal, readings, actions, is_success = vars(demonstration).values()
    found = (readings.shape, actions.shape, goal.centre.shape)
    steps = max(len(actions), 1)
    expected = ((steps + 1, task.readings_size), (steps, task.action_size), task.start_region.centre.shape)
    if phase not in (FORWARD, BACKWARD):
        raise ValueError(f"number {number} is {phase!r}, neither {FORWARD!r} nor {BACKWARD!r}.")
    if found != expected:
        raise ValueError(f"number {number} has readings, actions and goal of shapes {found}, not {expected}.")
    if not all(np.isfinite(values).all() for values in (readings, actions, *goal)):
        raise ValueError(f"number {number} holds a value that is not finite.")
    if np.abs(actions).max() > 1:
        raise ValueError(f"number {number} has an action outside -1..1.")
    if not (may_fail or (is_success and task.reached(readings[-1], goal))):
        raise ValueError(f"number {number} does not end at its goal.")
