"""An emulated arm behind the real driver and night watch, on a clock that never waits."""

import contextlib
import json

import numpy as np

from sparse_robot.arm.so101.kinematics import So101Kinematics
from sparse_robot.errors import Halted, SceneLost
from sparse_robot.rig.config_file import as_yaml
from sparse_robot.rig.connection import Keeping
from sparse_robot.runtime.rehearsal import fast_connection, make_bench, ready_rig
from sparse_robot.runtime.resolve import resolve_settings
from sparse_robot.runtime.robots import open_env
from sparse_robot.sim.emulator.faults import inject
from sparse_robot.tasks import tray_readings as at
from sparse_robot.tasks.catalog import make_task


class Rehearsal:
    def __init__(self, folder, task="relocate", calibration=None):
        self.folder, self.task, self.bench = folder, make_task(task), make_bench(task, 0, calibration)
        (folder / "port.json").write_text(json.dumps(self.bench.calibration()))
        self.connection = fast_connection(self.bench)._replace(clock=self)
        self.config = folder / "ready.yaml"
        self.config.write_bytes(as_yaml({"rig": ready_rig(self.bench, str(folder / "port"))}))
        self.is_halted = False
        self.told, self.notes, self.stopping, self.void_steps = [], [], False, 0
        self.rng = np.random.default_rng(0)

    def now(self):
        return self.bench.now()

    def sleep(self, seconds):
        """As the arm node's clock does during a stop."""
        if self.is_halted:
            raise Halted("It was stopped.")
        self.bench.sleep(seconds)

    def inject(self, *faults):
        for fault in faults:
            inject(self.bench, fault)

    @contextlib.contextmanager
    def opened(self, *assignments):
        settings = resolve_settings({"robot": "so101"}, self.config, assignments)
        keeping = Keeping(lambda: self.stopping, self.told.append, self.folder)
        with open_env(settings, self.task, False, keeping, self.connection) as self.env:
            yield self.env

    @contextlib.contextmanager
    def at_work(self, *assignments):
        with self.opened(*assignments) as env:
            self.readings = env.begin()
            yield env

    def act(self, action):
        """As the actor does. Every reading that counts as a step must be the arm's true pose."""
        try:
            self.readings = self.env.act(np.array(action, float))
            assert np.abs(self.readings[at.JOINTS] - self.joints()).max() < (
                0.12 if self.bench.wire.bad_share else 0.015
            )
        except SceneLost:
            self.void_steps += 1
            self.readings = self.env.restore(self.env.snapshot())
        self.notes += [note["kind"] for note in self.env.take_notes()]

    def wander(self, steps):
        """In circles, above everything."""
        for step in range(steps):
            self.act([0.4 * np.cos(step / 2), 0.6 * np.sin(step / 2), 0.3, -1][: self.task.action_size])

    def demonstrate(self, until):
        hand = self.task.demonstrator(self.bench.twin, self.task.goal_region, self.rng)
        for _ in range(150):
            self.act(hand(self.readings))
            if until(self.readings):
                return
        raise AssertionError("the demonstrator failed")

    def joints(self):
        return self.bench.angles()

    def tool(self):
        return So101Kinematics().tool_position(self.joints().tolist())

    def is_parked(self):
        limp = not any(servo.is_on for servo in self.bench.servos)
        return limp and np.abs(self.joints()[:4] - [1.5, -1.7, 1.43, 1.45]).max() < 0.1

    def was_treated_well(self, waking_lead_rad=0.02):
        audit = self.bench.audit
        assert (audit.eeprom_writes, audit.goals_outside_limits) == (0, 0)
        assert audit.worst_waking_lead_rad < waking_lead_rad and audit.worst_lead_rad < 0.4
        assert audit.worst_first_lead_rad < 0.2  # what the gate's 20 mm come to at the shoulder
        return True
