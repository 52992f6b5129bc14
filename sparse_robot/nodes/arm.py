"""The `arm` node: hosts the task and its safety gate, and owns the tick. It needs no torch."""

import gc
import secrets
import time

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus

from sparse_robot.arrays import Array
from sparse_robot.errors import BadMessage, UserError
from sparse_robot.nodes import topics, wire
from sparse_robot.nodes.arm_state import StatePublisher
from sparse_robot.nodes.base import IDLE_S, STALE_S, Every, GraphNode
from sparse_robot.nodes.session import Latch
from sparse_robot.runtime.world import Ticker, TwinSettings
from sparse_robot.tasks.catalog import make_task


class ArmNode(GraphNode):
    """A command is carried out once at most, and only while the agent keeps repeating it. Otherwise the arm holds."""

    def run(self) -> None:
        self._parameters = self.parameters(TwinSettings)
        self._stopped = Latch(self.session, "stopped")
        self._pending: wire.Command | None = None
        self._boot, self._turn = secrets.randbits(52), 0
        self._readings: Array | None = None
        self._scene_size: int | None = None
        self._heard_at = self._moved_at = self._worst_late_s = 0.0
        self.advertise(topics.RESULT, topics.STOPPED, topics.DIAGNOSTICS)
        self.show(topics.STOPPED, self._stopped.is_set())
        self.serve("stop", lambda: self._latch(True))
        self.serve("clear_stop", lambda: self._latch(False))
        self._state = StatePublisher(self)

        task = make_task(self.wait_for_run().task)
        self._ticker = Ticker(task.period_s, self._parameters.speed)
        with task.make_env("human" if self._parameters.gui else None) as self._env:
            self.receive(topics.COMMAND, wire.Command, self._hear)
            self._report()
            gc.freeze()  # a full collection would take longer than a tick may be late
            self._keep_time()

    def _keep_time(self) -> None:
        diagnosis_is_due, repeat_is_due = Every(1.0), Every(IDLE_S)
        while not self.should_stop():
            if self._pending and time.monotonic() - self._heard_at > STALE_S:
                self._pending = None
            wait_s = self._seconds_to(self._pending) if self._pending else IDLE_S
            if self._pending and wait_s <= 0:
                self._carry_out(self._pending, -wait_s)
                wait_s = 0
            elif time.monotonic() - self._reported_at > 1.5 * IDLE_S and repeat_is_due:
                self.repeat(topics.RESULT)
                if self._readings is not None:
                    self._state.publish(self._env.task, self._readings)
            self.show(topics.STOPPED, self._stopped.is_set())
            if diagnosis_is_due:
                self._diagnose()
            self.spin(wait_s)

    def _seconds_to(self, command: wire.Command) -> float:
        # A twin that has no scene yet has nothing to keep still.
        if self._stopped.is_set() and command.kind != "skip" and self._readings is not None:
            return IDLE_S
        return self._ticker.seconds_left(command.human) if command.kind == "act" else 0

    def _latch(self, stopped: bool) -> str:
        self._stopped.set(stopped)
        self._pending = None
        self.show(topics.STOPPED, stopped)
        return "Stopped. The arm holds until clear_stop is called." if stopped else "The stop is cleared."

    def _hear(self, command: wire.Command) -> None:
        if (command.boot, command.turn) == (self._boot, self._turn - 1):
            return  # it crossed the result on its way
        overtaken = self._pending and command.revision < self._pending.revision
        if overtaken or (command.boot, command.turn) != (self._boot, self._turn):
            raise BadMessage("it is stale, as it answers an earlier result")
        if command.kind == "act" and (self._readings is None or len(command.action) != self._env.task.action_size):
            raise BadMessage(f"it needs a scene, and {self._env.task.action_size} numbers for an action")
        if command.kind == "restore" and self._scene_size not in (None, len(command.scene)):
            raise BadMessage(f"a scene has {self._scene_size} numbers")
        self._pending, self._heard_at = command, time.monotonic()

    def _carry_out(self, command: wire.Command, late_s: float) -> None:
        env, self._pending = self._env, None
        if command.kind == "act":
            if not self._is_holding():
                self._worst_late_s = max(self._worst_late_s, late_s)
            self._ticker.tick(command.human)
            self._readings, self._moved_at = env.act(np.array(command.action, np.float32)), time.monotonic()
        elif command.kind != "skip":
            env.np_random = np.random.default_rng(command.seed)
            self._readings = env.begin() if command.kind == "begin" else env.restore(np.array(command.scene))
        self._turn += 1
        self._report(revision=command.revision, action=command.action)

    def _report(self, **fields: object) -> None:
        if self._readings is not None:
            scene = self._env.snapshot()
            if not (np.isfinite(self._readings).all() and np.isfinite(scene).all()):
                raise UserError(f"{self._env.task.name} gave readings that are not finite, so the run stopped.")
            self._scene_size = len(scene)
            fields |= {"readings": self._readings.tolist(), "scene": scene.tolist()}
        self._reported_at = time.monotonic()
        lockstep = not self._parameters.speed
        self.send(topics.RESULT, wire.Result, boot=self._boot, turn=self._turn, lockstep=lockstep, **fields)
        if self._readings is not None:
            self._state.publish(self._env.task, self._readings)

    def _is_holding(self) -> bool:
        return time.monotonic() - self._moved_at > self._ticker.longest_period_s * 1.5

    def _diagnose(self) -> None:
        if self._stopped.is_set():
            level, text = DiagnosticStatus.ERROR, "stopped"
        elif self._is_holding():
            level, text = DiagnosticStatus.WARN, "holding: no command from the agent"
        else:
            level, text = DiagnosticStatus.OK, "moving"
        self.diagnose(level, text, worst_late_ms=round(self._worst_late_s * 1000, 1))
        self._worst_late_s = 0.0
