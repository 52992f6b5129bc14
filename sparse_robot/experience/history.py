"""What a life has come to so far. Actor and learner each fold the same records into one of these."""

from collections import Counter, deque
from dataclasses import dataclass

from sparse_robot.arrays import Array
from sparse_robot.experience.records import ESCAPE, FORWARD, READY, Chooser, Event, EventKind, Record, Segment, Step
from sparse_robot.tasks.task import Task

_REMEMBERED_SEGMENTS = 400


@dataclass(frozen=True)
class Outcome:
    """A finished segment."""

    segment: Segment
    success: bool
    by_policy: bool  # rather than a blind move
    last_readings: Array
    assisted: bool  # a person took over at some point

    @property
    def is_probe(self) -> bool:
        return self.segment.probe and not self.assisted


class History:
    def __init__(self, task: Task) -> None:
        self._task = task
        self.steps = 0
        self.segments = 0
        self.phase = ""
        self.lifetime_reward = 0
        self.first_success_step: int | None = None
        self.human_resets = 0
        self.human_steps = 0
        self._reset_seconds = 0.0
        self._assisted_segment: int | None = None
        self.feedback: Counter[str] = Counter()
        self.grasps = 0
        self.cooling_seconds = 0.0
        self.watch_notes: Counter[str] = Counter()
        self.last_watch_note = ""
        self.last_action: Array | None = None  # since the last reset
        self.help_calls = 0
        self.last_help = ""
        self.escapes = 0
        self.outcomes: deque[Outcome] = deque(maxlen=_REMEMBERED_SEGMENTS)
        self.segments_at_last_reset = 0
        self.forward_segment: Segment | None = None  # the latest

    @property
    def human_seconds(self) -> float:
        return round(self._reset_seconds + self.human_steps * self._task.period_s, 6)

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
        was_closing = self.last_action is not None and self.last_action[-1] > 0
        self.grasps += bool(self._task.has_gripper and step.action[-1] > 0 and not was_closing)
        self.last_action = step.action
        if human := step.chooser is Chooser.HUMAN:
            self.human_steps += 1
            self._assisted_segment = segment.number
        if step.segment_end:
            by_policy = segment.phase not in (READY, ESCAPE) if human else step.chooser is Chooser.POLICY
            assisted = self._assisted_segment == segment.number
            self.outcomes.append(Outcome(segment, step.terminated, by_policy, step.next_readings, assisted))
            self.escapes += segment.phase == ESCAPE

    def _add_event(self, event: Event) -> None:
        if event.kind == EventKind.FEEDBACK:
            self.feedback[event.details["signal"]] += 1
        elif event.kind == EventKind.WATCH:
            self.watch_notes[event.details["kind"]] += 1
            self.cooling_seconds += event.details.get("seconds", 0)
            self.last_watch_note = event.details["text"]
        elif event.kind == EventKind.HUMAN_RESET:
            self.last_action = None
            self.human_resets += 1
            self._reset_seconds += event.details["seconds"]
            self.segments_at_last_reset = self.segments
            if not event.details["routine"]:
                self.help_calls += 1
                self.last_help = event.details["reason"]

    def recent_success(self, count: int = 20) -> float | None:
        """The share of the last unassisted forward attempts that the sensor judged a success."""
        results = [each.success for each in self.outcomes if each.segment.phase == FORWARD and not each.assisted]
        results = results[-count:]
        return sum(results) / len(results) if results else None
