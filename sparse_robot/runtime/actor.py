"""The actor's side: drives one task through one unbroken life, a step at a time."""

import functools
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from torch import Tensor

from sparse_robot.advice.takeover import Takeover, Wish
from sparse_robot.arm.safety import clamp
from sparse_robot.arrays import Array
from sparse_robot.errors import SceneLost, UserError
from sparse_robot.experience.history import History
from sparse_robot.experience.records import FORWARD, Chooser, Event, EventKind, Record, Segment, Step
from sparse_robot.experience.replay import Replay
from sparse_robot.experience.run_log import RunLog
from sparse_robot.learning.policy import Policy
from sparse_robot.learning.seams import ActionFilter, AskForHelp, Context, Plan, Schedule, Stage
from sparse_robot.runtime.parts import ACTOR_SEAMS, PartChoice, build_parts
from sparse_robot.runtime.settings import RunSettings
from sparse_robot.runtime.world import Choice, World

_MAX_EMPTY_PLANS = 100


class Bundle(NamedTuple):
    """Weights by name: `OBJECTIVE/actor` for practice and `OBJECTIVE/steady_actor` for probes."""

    version: int
    tensors: Mapping[str, Tensor]


class Actor:
    def __init__(
        self,
        settings: RunSettings,
        choices: dict[str, PartChoice],
        world: World,
        log: RunLog,
        takeover: Takeover | None = None,
        keep_success: Callable[[int, bytes], None] | None = None,
    ) -> None:
        self._settings, self._world, self._log, self._task = settings, world, log, world.task
        self._takeover, self._keep_success = takeover or Takeover(), keep_success
        self.history = History(self._task)
        for record in log.records():
            self.history.add(record)
        self._rng, world_rng = np.random.default_rng([settings.seed, self.history.steps, *b"actor"]).spawn(2)
        world.seed(world_rng)
        context = Context(self._task, self._rng, self.history, Replay(self._task), settings.learner)
        build_parts(choices, ACTOR_SEAMS, context)
        self._schedules = [part for part in context.parts.values() if isinstance(part, Schedule)]
        filters = [part for part in context.parts.values() if isinstance(part, ActionFilter)]
        filters.sort(key=lambda each: each.stage)
        self._practice_filters = [each for each in filters if each.stage < Stage.TAKEOVER]
        self._last_filters = filters[len(self._practice_filters) :]
        self._policies = {
            f"{objective}/{name}": Policy(self._task, settings.learner)
            for objective in settings.objectives
            for name in ("actor", "steady_actor")
        }
        self._unlogged: list[Record] = []
        self._scene = log.scene()  # None when the next start is to be drawn anew
        self.is_in_scene = False
        self._open: tuple[Plan, Segment] | None = None
        self._deadline = 0
        self._scripted_action: Array | None = None

    def _enter_scene(self) -> None:
        self._open = None
        if self._scene is None:
            self._arrive(self._world.begin())
            return
        readings = self._world.restore(self._scene)
        self._note(Event(self.history.steps, EventKind.RESUME))
        if readings is None:
            self._get_help(AskForHelp("the task cannot restore its scene"))
        else:
            self._arrive(readings)

    def _take_notes(self) -> None:
        for note in self._world.take_notes():
            self._note(Event(self.history.steps, EventKind.WATCH, note))

    def _arrive(self, readings: Array) -> None:
        self._take_notes()
        self._readings, self._scene, self.is_in_scene = readings, self._world.snapshot(), True

    def weights(self) -> dict[str, Tensor]:
        """What a bundle must fill."""
        return {name: policy.weights for name, policy in self._policies.items()}

    def receive(self, bundle: Bundle) -> None:
        for name, policy in self._policies.items():
            policy.weights.copy_(bundle.tensors[name])

    def step(self) -> list[Record]:
        """Take one step unless the world calls it off, commit it, and return it after any events that led up to it."""
        if not self.is_in_scene:
            self._enter_scene()
        plan, segment = self._open = self._open or self._open_segment()
        choice_for = functools.cache(functools.partial(self._choose, self._propose(plan, segment), segment))
        try:
            if performed := self._world.perform(lambda: choice_for(self._takeover.wish())):
                self._conclude(plan, segment, *performed)
        except SceneLost:
            self.is_in_scene = False
        return self.commit()

    def hear_feedback(self, signal: str) -> None:
        self._note(Event(self.history.steps, EventKind.FEEDBACK, {"signal": signal}))
        self.commit()

    def hear_of_reset(self) -> None:
        """A person has rearranged the scene, so the open segment cannot go on."""
        self._count_help(AskForHelp("the scene was reset by hand", routine=True))
        self.commit()

    def commit(self) -> list[Record]:
        self._take_notes()
        records, self._unlogged = self._unlogged, []
        if records:
            self._log.append(records, self._scene)
        return records

    def _propose(self, plan: Plan, segment: Segment) -> Array:
        if plan.script and self._scripted_action is not None:
            return self._scripted_action
        policy = self._policies[f"{plan.objective}/{'steady_actor' if plan.probe else 'actor'}"]
        action = policy.act(self._readings, segment.goal, None if plan.probe else self._rng)
        for action_filter in () if plan.probe else self._practice_filters:
            action = action_filter(action, self._readings, segment)
        return action

    def _choose(self, proposal: Array, segment: Segment, wish: Wish | None) -> Choice:
        action = proposal if wish is None else self._task.steered(wish.move, wish.grip, self.history.last_action)
        for action_filter in self._last_filters:
            action = action_filter(action, self._readings, segment)
        if not np.isfinite(action).all():
            raise UserError(
                f"The action {action} is not finite, so the run stopped. Check the method's action filters."
            )
        return Choice(clamp(action, -1, 1).astype(np.float32), wish)

    def _conclude(self, plan: Plan, segment: Segment, choice: Choice, after: Array) -> None:
        task, before = self._task, self._readings
        if not np.isfinite(after).all():
            raise UserError(f"{task.name} gave readings that are not finite, so the run stopped before logging them.")
        self._arrive(after)
        reached = bool(task.reached(after, segment.goal))
        if choice.wish:
            # The goal never changes under a person's hands until they reach it. A blind move that they disturb ends.
            self._takeover.granted(choice.wish)
            self._deadline += 1
            chooser, terminated = Chooser.HUMAN, reached and not plan.script
            ended = terminated or bool(plan.script and (any(choice.wish.move) or choice.wish.grip))
        else:
            chooser, terminated = Chooser.SCRIPT if plan.script else Chooser.POLICY, reached and plan.ends_on_success
            timed_out = self.history.steps + 1 >= self._deadline
            ended = terminated or timed_out or bool(plan.hand_over and plan.hand_over(after))
            if plan.script and not ended:
                self._scripted_action = plan.script(after)
                ended = self._scripted_action is None
        self._open = None if ended else (plan, segment)

        forward = self.history.forward_segment
        success = reached if segment.phase == FORWARD else bool(forward and task.reached(after, forward.goal))
        if terminated and segment.phase == FORWARD and self._keep_success and (frame := self._world.evidence()):
            self._keep_success(self.history.steps, frame)
        self._note(Step(self.history.steps, segment, before, choice.action, after, chooser, terminated, ended, success))

    def _open_segment(self) -> tuple[Plan, Segment]:
        for _ in range(_MAX_EMPTY_PLANS):
            plan = self._next_plan()
            if isinstance(plan, AskForHelp):
                self._get_help(plan)
                continue
            self._scripted_action = plan.script(self._readings) if plan.script else None
            if plan.script is None or self._scripted_action is not None:
                self._deadline = self.history.steps + plan.max_steps
                return plan, Segment(self.history.segments, plan.phase, plan.objective, plan.goal, plan.probe)
        raise UserError(f"The method's schedules gave {_MAX_EMPTY_PLANS} plans in a row with no step in them.")

    def _next_plan(self) -> Plan | AskForHelp:
        for schedule in self._schedules:
            if interruption := schedule.interruption(self._readings):
                return interruption
        shares = np.array([schedule.settings.share for schedule in self._schedules])
        return self._schedules[self._rng.choice(len(shares), p=shares / shares.sum())].plan(self._readings)

    def _get_help(self, request: AskForHelp) -> None:
        self._count_help(request)
        self._arrive(self._world.get_help(request.reason))

    def _count_help(self, request: AskForHelp) -> None:
        details = {"reason": request.reason, "routine": request.routine, "seconds": self._settings.reset_seconds}
        self._note(Event(self.history.steps, EventKind.HUMAN_RESET, details))
        self._scene, self.is_in_scene = None, False

    def _note(self, record: Record) -> None:
        self.history.add(record)
        self._unlogged.append(record)
