"""`setup` against an as-built emulator on its fast clock. The tests and `benchmarks/rig.py` share it."""

import os

from sparse_robot.rig.doctor import Doctor
from sparse_robot.rig.person import StandIn
from sparse_robot.runtime.rehearsal import fast_connection
from sparse_robot.runtime.resolve import resolve_settings
from sparse_robot.runtime.setting_up import Setup
from sparse_robot.sim.emulator.faults import inject


class Workshop:
    """It is also the owner, who listens, and answers every question with `agrees`."""

    def __init__(self, bench, folder):
        self.bench, self.config, self.port = bench, folder / "rig.yaml", str(folder / "port")
        self.told, self.agrees, self.instead, self.stopping = [], True, {}, False
        self.connection, self.person = fast_connection(bench), StandIn(self, self._do, bench)
        os.mkfifo(f"{self.port}.faults")

    def tell(self, text):
        self.told.append(text)

    def allows(self, question):
        self.tell(question)
        return self.agrees

    def _do(self, deed):
        """`instead` has the owner's mistakes, by how the deed begins."""
        self.inject(next((other for start, other in self.instead.items() if deed.startswith(start)), deed))

    def inject(self, *faults):
        for fault in faults:
            inject(self.bench, fault)

    def session(self, *assignments, task=None):
        flags = {"rig.port": self.port, "task": task}
        return Setup(
            self.config, flags, assignments, self, lambda *_: self.person, self.connection, lambda: self.stopping
        )

    def set_up(self, step=None, *assignments, task=None, new=False):
        self.session(*assignments, task=task).run(step, new)

    def settings(self, *assignments):
        return resolve_settings({"robot": "so101"}, self.config, assignments)

    def fixes(self):
        task = (settings := self.settings()).make_task()
        findings = Doctor(settings.rig, task.scene, task.gate, self.connection).examine()
        return {each.subject: each.text for each in findings if not each.is_well}
