"""The `arm` node: hosts the task and its safety gate, and owns the tick. It needs no torch."""

import base64
import gc
import secrets
import time

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus

from sparse_robot.arm.clock import Ticker
from sparse_robot.arrays import Array
from sparse_robot.errors import BadMessage, Halted, SceneLost, UserError
from sparse_robot.nodes import topics, wire
from sparse_robot.nodes.arm_state import StatePublisher
from sparse_robot.nodes.base import IDLE_S, STALE_S, Every, GraphNode
from sparse_robot.nodes.physical_arm import attend, connection
from sparse_robot.nodes.session import Latch
from sparse_robot.rig.connection import Keeping
from sparse_robot.rig.settings import as_path
from sparse_robot.runtime.robots import open_env
from sparse_robot.runtime.world import TwinSettings
from sparse_robot.tasks.on_arm import ArmEnv


class ArmNode(GraphNode):
    """A command is carried out once at most, and only while the agent keeps repeating it. Otherwise the arm holds."""

    def run(self) -> None:
        self._parameters = self.parameters(TwinSettings)
        self._stopped = Latch(self.session, "stopped")
        self._pending: wire.Command | None = None
        self._boot, self._turn = secrets.randbits(52), 0
        self._readings: Array | None = None
        self._lost_at: tuple[int, int] | None = None
        self._scene_size: int | None = None
        self._heard_at = self._reported_at = time.monotonic()
        self._moved_at = self._worst_late_s = 0.0
        self._arm: ArmEnv | None = None  # the same as `_env`, if that is physical
        self.advertise(topics.RESULT, topics.STOPPED, topics.DIAGNOSTICS)
        self.show(topics.STOPPED, self._stopped.is_set())
        self.serve("stop", lambda: self._latch(True))
        self.serve("clear_stop", lambda: self._latch(False))
        self._state = StatePublisher(self)

        notice = self.wait_for_run()
        task = (where := notice.where()).make_task()
        self._parameters.check_fits(where.robot)
        self._ticker, self._park_after_s = Ticker(task.period_s, self._parameters.speed), where.rig.park_after_s
        keeping = Keeping(self.should_stop, self.log.warning, as_path(notice.folder))
        try:
            with open_env(where, task, self._parameters.gui, keeping, connection(self, self._stopped)) as self._env:
                self._arm = self._env if isinstance(self._env, ArmEnv) else None
                self.receive(topics.COMMAND, wire.Command, self._hear)
                self._report()
                # Timers, as they also run while a physical arm travels or rests.
                self.node.create_timer(IDLE_S, self._repeat_state)
                self.node.create_timer(1.0, self._diagnose)
                gc.freeze()  # a full collection would take longer than a tick may be late
                self._keep_time()
        finally:
            if self._arm:
                self._lose_scene()  # which tells the agent why the watch gave up
                self.spin(IDLE_S)
                self.spin(IDLE_S)

    def _keep_time(self) -> None:
        look_is_due = Every(IDLE_S)
        while not self.should_stop():
            now = time.monotonic()
            if self._pending and now - self._heard_at > STALE_S:
                self._pending = None
            wait_s = self._seconds_to(self._pending) if self._pending else IDLE_S
            try:
                if self._pending and wait_s <= 0:
                    self._carry_out(self._pending, -wait_s)
                    wait_s = 0
                elif self._arm and self._is_holding() and look_is_due:
                    silent_s = now - max(self._heard_at, self._reported_at)
                    attend(self._arm, self._stopped.is_set(), silent_s, self._park_after_s)
            except (SceneLost, Halted) as error:
                if self._arm and isinstance(error, Halted):
                    self._arm.watch.motion.freeze()
                if self._readings is not None or wait_s <= 0:
                    self._lose_scene()
            self.spin(wait_s)

    def _lose_scene(self) -> None:
        self._lost_at = self._boot, self._turn
        self._boot, self._turn, self._readings, self._pending = secrets.randbits(52), 0, None, None
        self._report()

    def _repeat_state(self) -> None:
        self.show(topics.STOPPED, self._stopped.is_set())
        if time.monotonic() - self._reported_at > 1.5 * IDLE_S:
            self.repeat(topics.RESULT)
            self._show_state()

    def _show_state(self) -> None:
        if self._arm:
            self._state.publish(self._arm.sensed_now())
        elif self._readings is not None:
            self._state.publish(self._env.task.sensed(self._readings))

    def _seconds_to(self, command: wire.Command) -> float:
        # A twin that has no scene yet has nothing to keep still.
        if self._stopped.is_set() and command.kind != "skip" and (self._arm or self._readings is not None):
            return IDLE_S
        return self._ticker.seconds_left(command.human) if command.kind == "act" else 0

    def _latch(self, stopped: bool) -> str:
        self._stopped.set(stopped)
        self._pending = None
        self.show(topics.STOPPED, stopped)
        return "Stopped. The arm holds until clear_stop is called." if stopped else "The stop is cleared."

    def _hear(self, command: wire.Command) -> None:
        if (command.boot, command.turn) in ((self._boot, self._turn - 1), self._lost_at):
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
        env = self._env
        if command.kind == "act":
            if not self._is_holding():
                self._worst_late_s = max(self._worst_late_s, late_s)
            self._ticker.tick(command.human)
            self._readings, self._moved_at = env.act(np.array(command.action, np.float32)), time.monotonic()
        elif command.kind != "skip":
            env.np_random = np.random.default_rng(command.seed)
            self._readings = None
            if command.kind == "restore":
                self._readings = env.restore(np.array(command.scene))
            else:
                self._readings = env.begin() if command.kind == "begin" else env.get_help(command.reason)
        self._turn, self._pending = self._turn + 1, None
        self._report(revision=command.revision, action=command.action)

    def _report(self, **fields: object) -> None:
        if self._readings is not None:
            scene = self._env.snapshot()
            if not (np.isfinite(self._readings).all() and np.isfinite(scene).all()):
                raise UserError(f"{self._env.task.name} gave readings that are not finite, so the run stopped.")
            self._scene_size = len(scene)
            fields |= {"readings": self._readings.tolist(), "scene": scene.tolist()}
            fields["evidence"] = base64.b64encode(self._env.evidence() or b"").decode()
        self._reported_at = time.monotonic()
        fields |= {"lockstep": not self._parameters.speed, "physical": bool(self._arm), "notes": self._env.take_notes()}
        self.send(topics.RESULT, wire.Result, boot=self._boot, turn=self._turn, **fields)
        self._show_state()

    def _is_holding(self) -> bool:
        return time.monotonic() - self._moved_at > self._ticker.longest_period_s * 1.5

    def _diagnose(self) -> None:
        if self._stopped.is_set():
            level, text = DiagnosticStatus.ERROR, "stopped"
        elif self._is_holding():
            level, text = DiagnosticStatus.WARN, "holding: no command from the agent"
        else:
            level, text = DiagnosticStatus.OK, "moving"
        vitals = self._arm.watch.motion.describe() if self._arm else {}
        self.diagnose(level, text, worst_late_ms=round(self._worst_late_s * 1000, 1), **vitals)
        self._worst_late_s = 0.0
