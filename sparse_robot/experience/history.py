"""What a life has come to so far. Actor and learner each fold the same records into one of these."""

from collections import deque
from dataclasses import dataclass

from sparse_robot.arrays import Array
from sparse_robot.experience.records import FORWARD, Chooser, Event, EventKind, Record, Segment, Step

_REMEMBERED_SEGMENTS = 400


@dataclass(frozen=True)
class Outcome:
    """A finished segment."""

    segment: Segment
    success: bool
    by_policy: bool
    last_readings: Array


class History:
    def __init__(self) -> None:
        self.steps = 0
        self.segments = 0
        self.phase = ""
        self.lifetime_reward = 0
        self.first_success_step: int | None = None
        self.human_resets = 0
        self.human_seconds = 0.0
        self.help_calls = 0
        self.last_help = ""
        self.escapes = 0
        self.outcomes: deque[Outcome] = deque(maxlen=_REMEMBERED_SEGMENTS)
        self.segments_at_last_reset = 0
        self.forward_segment: Segment | None = None  # the latest

    def add(self, record: Record) -> None:
        if isinstance(record, Step):
            self._add_step(record)
        else:
            self._add_event(record)

    def _add_step(self, step: Step) -> None:
        segment = step.segment
        self.steps, self.segments, self.phase = step.seq + 1, segment.number + 1, segment.phase
        self.lifetime_reward += step.task_success
        if step.task_success and self.first_success_step is None:
            self.first_success_step = self.steps
        if segment.phase == FORWARD:
            self.forward_segment = segment
        if step.segment_end:
            self.outcomes.append(Outcome(segment, step.terminated, step.chooser is Chooser.POLICY, step.next_readings))
            self.escapes += segment.phase == "escape"

    def _add_event(self, event: Event) -> None:
        if event.kind == EventKind.HUMAN_RESET:
            self.human_resets += 1
            self.human_seconds += event.details["seconds"]
            self.segments_at_last_reset = self.segments
            if not event.details["routine"]:
                self.help_calls += 1
                self.last_help = event.details["reason"]

    def recent_success(self, count: int = 20) -> float | None:
        """The share of the last forward attempts that the sensor judged a success."""
        results = [outcome.success for outcome in self.outcomes if outcome.segment.phase == FORWARD][-count:]
        return sum(results) / len(results) if results else None
