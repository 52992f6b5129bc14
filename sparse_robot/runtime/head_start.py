"""`--from RUN`: another run's weights, and either its last successes as demonstrations or its experience as a prior."""

import contextlib
import itertools
import pkgutil

import numpy as np

from sparse_robot.errors import UserError
from sparse_robot.experience import demonstration_files
from sparse_robot.experience.demonstrations import Demonstration
from sparse_robot.experience.records import BACKWARD, FORWARD, Step
from sparse_robot.experience.run_log import Cursor, RunLog
from sparse_robot.runtime.checkpoints import load_checkpoint, tensor_names
from sparse_robot.runtime.learner import Learner
from sparse_robot.runtime.run_folder import RunFolder
from sparse_robot.runtime.settings import RunSettings
from sparse_robot.tasks.task import Task

_SUCCESSES = 100
_LAST_STEPS = 50_000


def check_fits(source: RunFolder, settings: RunSettings) -> None:
    theirs = source.settings()
    shapes = (("task", theirs.task, settings.task),) + tuple(
        (f"learner.{key}", getattr(theirs.learner, key), getattr(settings.learner, key))
        for key in ("width", "depth", "critics")
    )
    for key, their_value, ours in shapes:
        if their_value != ours:
            raise UserError(
                f"The run {source.path} has the {key} {their_value!r}, not {ours!r}. Leave the setting out."
            )
    load_checkpoint(source.checkpoint, {}, theirs)


def _last_attempts(source: RunFolder) -> list[Demonstration]:
    if not source.log.exists():
        return []
    with source.explaining_faults(), contextlib.closing(RunLog(source.log, read_only=True)) as log:
        start = max(log.length() - _LAST_STEPS, 0)
        steps = [each for each in log.read_on(Cursor(start), _LAST_STEPS) if isinstance(each, Step)]
    found = []
    for _, group in itertools.groupby(steps, lambda step: step.segment.number):
        *_, last = attempt = list(group)
        if last.segment.phase in (FORWARD, BACKWARD):
            readings = np.array([attempt[0].readings, *(step.next_readings for step in attempt)])
            actions = np.array([step.action for step in attempt])
            found.append(Demonstration(last.segment.phase, last.segment.goal, readings, actions, last.terminated))
    return found


def last_successes(source: RunFolder, task: Task) -> list[Demonstration]:
    """Or if it has had none, its demonstrations."""
    successes = [
        each for each in _last_attempts(source) if each.is_success and task.reached(each.readings[-1], each.goal)
    ]
    return successes[-_SUCCESSES:] or demonstration_files.load(source.demonstrations, task)


def prior_data(source: RunFolder, task: Task) -> list[Demonstration]:
    attempts = _last_attempts(source)
    if not any(each.phase == FORWARD for each in attempts):
        raise UserError(f"{source.path} has no experience to go on: it has never tried the task. Train it first.")
    return demonstration_files.load(source.demonstrations, task) + attempts


def take_weights(source: RunFolder, learner: Learner) -> bool:
    """Returns whether it had them all, as it has if the method is the same."""
    tensors, settings = learner.tensors(), source.settings()
    shared = {name for name in tensors.keys() & tensor_names(source.checkpoint) if _is_alike(name, settings, learner)}
    load_checkpoint(source.checkpoint, {name: tensors[name] for name in shared}, settings)
    for model in learner.models.values():
        if copies := {theirs: model.tensors()[own] for own, theirs in model.starts_as}:
            load_checkpoint(source.checkpoint, copies, settings)
    return len(shared) == len(tensors)


def _is_alike(tensor_name: str, theirs: RunSettings, learner: Learner) -> bool:
    """Two methods may have different models under one name. One that starts as a copy is made anew each time."""
    name = tensor_name.partition("/")[0].removeprefix("parts.")
    if not tensor_name.startswith("parts.") or not (model := learner.models.get(name)):
        return True
    return not model.starts_as and pkgutil.resolve_name(theirs.parts[name]["use"]) is type(model)
