"""`--from RUN`: another run's weights, and its last successes as demonstrations."""

import contextlib
import itertools
from collections import deque

import numpy as np
from torch import Tensor

from sparse_robot.errors import UserError
from sparse_robot.experience.demonstrations import Demonstration
from sparse_robot.experience.records import BACKWARD, FORWARD, Step
from sparse_robot.experience.run_log import Cursor, RunLog
from sparse_robot.runtime.checkpoints import load_checkpoint, tensor_names
from sparse_robot.runtime.run_folder import RunFolder
from sparse_robot.runtime.settings import RunSettings

_SUCCESSES = 100
_LAST_STEPS = 20_000


def check_fits(source: RunFolder, settings: RunSettings) -> None:
    theirs = source.settings()
    shapes = (("task", theirs.task, settings.task),) + tuple(
        (f"learner.{key}", getattr(theirs.learner, key), getattr(settings.learner, key))
        for key in ("width", "depth", "critics")
    )
    for key, their_value, ours in shapes:
        if their_value != ours:
            raise UserError(f"--from {source.path} has the {key} {their_value!r}, not {ours!r}. Leave the setting out.")
    load_checkpoint(source.checkpoint, {}, theirs)


def last_successes(source: RunFolder) -> list[Demonstration]:
    if not source.log.exists():
        return []
    with source.explaining_faults(), contextlib.closing(RunLog(source.log)) as log:
        start = max(log.length() - _LAST_STEPS, 0)
        steps = [each for each in log.read_on(Cursor(start), _LAST_STEPS) if isinstance(each, Step)]
    found = deque[Demonstration](maxlen=_SUCCESSES)
    for _, group in itertools.groupby(steps, lambda step: step.segment.number):
        *_, last = attempt = list(group)
        if last.terminated and last.segment.phase in (FORWARD, BACKWARD):
            readings = np.array([attempt[0].readings, *(step.next_readings for step in attempt)])
            actions = np.array([step.action for step in attempt])
            found.append(Demonstration(last.segment.phase, last.segment.goal, readings, actions))
    return list(found)


def take_weights(source: RunFolder, tensors: dict[str, Tensor]) -> bool:
    """Returns whether it had them all, as it has if the method is the same."""
    shared = tensors.keys() & tensor_names(source.checkpoint)
    load_checkpoint(source.checkpoint, {name: tensors[name] for name in shared}, source.settings())
    return len(shared) == len(tensors)
