"""The records of a life. They are all that the learner ever hears from the actor."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from sparse_robot.arrays import Array
from sparse_robot.tasks.task import Goal

FORWARD, BACKWARD = "forward", "backward"
READY, ESCAPE = "ready", "escape"  # the phases of the blind moves


class Chooser(StrEnum):
    POLICY = "policy"
    SCRIPT = "script"  # one of the task's blind moves
    DEMONSTRATOR = "demonstrator"
    HUMAN = "human"  # a takeover


@dataclass(frozen=True)
class Segment:
    """A stretch of the life with one purpose. `number` counts from 0."""

    number: int
    phase: str  # forward, backward, ready, escape, or a method's own
    objective: str
    goal: Goal
    probe: bool = False


@dataclass(frozen=True)
class Step:
    """Keyed by `(arm, seq)`. `terminated` says that the goal was reached; `segment_end`, only that control moved on."""

    seq: int
    segment: Segment
    readings: Array
    action: Array
    next_readings: Array
    chooser: Chooser
    terminated: bool
    segment_end: bool
    task_success: bool  # whether the forward task's success holds afterwards, whatever this segment is for
    arm: int = 0


class EventKind(StrEnum):
    HUMAN_RESET = "human_reset"  # details: reason, routine, seconds
    RESUME = "resume"
    WATCH = "watch"  # details: kind, text, and for cooling its seconds
    FEEDBACK = "feedback"  # details: signal


@dataclass(frozen=True)
class Event:
    """Something that happened just before step `seq`."""

    seq: int
    kind: str
    details: dict[str, Any] = field(default_factory=dict)
    arm: int = 0


Record = Step | Event
