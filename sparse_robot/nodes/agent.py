"""The `agent` node: the actor, with its world in the `arm` node, and a person's hand on it."""

import contextlib
import gc
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from sparse_robot.advice.takeover import Takeover, Touch
from sparse_robot.experience.records import Record, Step
from sparse_robot.experience.run_log import RunLog
from sparse_robot.nodes import topics, wire
from sparse_robot.nodes.base import GraphNode
from sparse_robot.nodes.remote_world import RemoteWorld
from sparse_robot.nodes.session import Latch
from sparse_robot.runtime.actor import Actor
from sparse_robot.runtime.preparation import Prepared
from sparse_robot.runtime.settings import RunSettings
from sparse_robot.runtime.training import use_one_thread


class AgentNode(GraphNode, ABC):
    """Subclasses say where the run and its weights come from, and when it is over."""

    actor: Actor
    world: RemoteWorld
    keep_success: Callable[[int, bytes], None] | None = None

    def run(self) -> None:
        use_one_thread()
        self.takeover = Takeover()
        self._paused = Latch(self.session, "paused")
        self._reset_was_said = Latch(self.session, "scene_reset")
        self.advertise(topics.RUN, topics.PHASE, topics.CONTROL, topics.STEPS)
        self.serve("pause", lambda: self._set(self._paused, True, "Paused. A person can still steer."))
        self.serve("resume", lambda: self._set(self._paused, False, "Resumed."))
        self.serve("scene_reset", lambda: self._set(self._reset_was_said, True, "Counted as a human reset."))
        self.receive(topics.TOUCH, wire.TouchNotice, self._feel)
        with contextlib.ExitStack() as stack:
            run, log = self.open_run(stack)
            self.node.create_timer(1.0, lambda: self.repeat(topics.RUN))
            self.world = RemoteWorld(self, run.task, self._may_move, self.takeover.seconds_to_change)
            self.actor = Actor(run.settings, run.choices, self.world, log, self.takeover, self.keep_success)
            stack.callback(self.actor.commit)
            stack.callback(self._count_reset)
            self.receive(topics.SIGNAL, wire.FeedbackNotice, lambda notice: self.actor.hear_feedback(notice.signal))
            self.load_weights()
            gc.freeze()
            while not self.should_stop():
                self._take_turn()

    @abstractmethod
    def open_run(self, stack: contextlib.ExitStack) -> tuple[Prepared, RunLog]:
        """Also announces it."""

    @abstractmethod
    def load_weights(self) -> None: ...

    @abstractmethod
    def waiting_for(self) -> str | None:
        """Why no step may be taken now."""

    def announce(self, settings: RunSettings, folder: str, total_steps: int | None, scorers: list[str]) -> None:
        robot = settings.model_dump(mode="json", include={"task", "robot", "rig", "sensor", "randomise", "shift"})
        details = {"folder": folder, "total_steps": total_steps, "scorers": scorers}
        self.send(topics.RUN, wire.RunNotice, robot=robot, **details)

    def after_step(self, records: Sequence[Record]) -> None:
        pass

    def _take_turn(self) -> None:
        records = []
        self._count_reset()
        # A twin is entered even while nothing may move, so that it can be seen. An arm stays parked.
        is_outside = self.world.is_lost or not self.actor.is_in_scene
        if self._may_move() or (is_outside and not self.world.is_physical):
            records = self.actor.step()
        else:
            self.actor.commit()
            self.show(topics.CONTROL, "paused" if self._paused.is_set() else self.waiting_for() or "")
            self.spin()
        for step in records:
            if isinstance(step, Step):
                self.publish(topics.STEPS, data=wire.StepNotice.from_step(self.session.name, step).model_dump_json())
                self.show(topics.PHASE, step.segment.phase)
                self.show(topics.CONTROL, step.chooser.value)
        self.after_step(records)

    def _count_reset(self) -> None:
        if self._reset_was_said.is_set():
            self.actor.hear_of_reset()
            self._reset_was_said.set(False)

    def _may_move(self) -> bool:
        if self._reset_was_said.is_set() or self.waiting_for():
            return False
        return self.takeover.wish() is not None or not self._paused.is_set()

    def _feel(self, notice: wire.TouchNotice) -> None:
        self.takeover.feel(Touch(notice.move, notice.grip, notice.move_s, notice.hold_s))

    @staticmethod
    def _set(latch: Latch, value: bool, reply: str) -> str:
        latch.set(value)
        return reply
