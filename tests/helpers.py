"""Small builders that several test files share."""

import contextlib

import numpy as np

from sparse_robot.experience.history import History
from sparse_robot.experience.records import FORWARD, Chooser, Segment, Step
from sparse_robot.experience.replay import Replay
from sparse_robot.experience.run_log import RunLog
from sparse_robot.learning.seams import Context
from sparse_robot.tasks.tabletop import Tabletop


def context_of(task):
    return Context(task, np.random.default_rng(0), History(task), Replay(task))


def segment_steps(number, first_seq, length, success=False, phase=FORWARD, probe=False, readings=None, ended=True):
    """A tabletop segment whose readings count the steps, unless given."""
    segment = Segment(number, phase, "task", Tabletop.start_region, probe)
    chooser = Chooser.POLICY if phase in ("forward", "backward") else Chooser.SCRIPT
    steps = []
    for seq in range(first_seq, first_seq + length):
        end = ended and seq == first_seq + length - 1
        before, after = (np.full(6, n, np.float32) if readings is None else readings for n in (seq, seq + 1))
        action = np.full(3, seq / 1000, np.float32)
        steps.append(Step(seq, segment, before, action, after, chooser, end and success, end, end and success))
    return steps


def live(history, *segments):
    """Adds one-step segments, each given by keywords of `segment_steps`."""
    for options in segments:
        history.add(*segment_steps(history.segments, history.steps, 1, **options))
    return history


def records(folder):
    with contextlib.closing(RunLog(folder.log)) as log:
        return list(log.records())


def steps(folder):
    return [record for record in records(folder) if isinstance(record, Step)]
