"""Sets an emulated arm up for a task."""

import numpy as np

from sparse_robot.arm.faults import Fault, Trouble
from sparse_robot.arm.so101.calibration import Calibration
from sparse_robot.arrays import Array
from sparse_robot.errors import UserError
from sparse_robot.rig.sightings import FRESH_S
from sparse_robot.runtime.robots import Connection
from sparse_robot.sim.emulator.bench import FOLLOWER, LEADER, Bench, Stored
from sparse_robot.sim.emulator.ports import DirectLine
from sparse_robot.sim.twin import Twin
from sparse_robot.tasks.catalog import make_task
from sparse_robot.tasks.tray import TrayTask


def make_bench(task_name: str | None, seed: int, calibration: Calibration | None = None, gui: bool = False) -> Bench:
    """With no task it is a leader."""
    rng = np.random.default_rng([seed, *b"emulator"])
    stored: list[Stored] = list(calibration.joints) if calibration else FOLLOWER if task_name else LEADER
    if task_name is None:
        return Bench(None, stored, rng, np.zeros(3))
    if not isinstance(task := make_task(task_name), TrayTask):
        raise UserError(f"{task.name} has no arm in it. Choose relocate or push.")
    return Bench(Twin(task.scene, task.period_s, gui), stored, rng, task.draw_start(rng, 1.0)[1])


def fast_connection(bench: Bench, name: str) -> Connection:
    """The same bytes as on a port, on a clock that never waits."""

    def sight() -> Array | None:
        if bench.now() - bench.sighted_at > FRESH_S:
            raise Fault(Trouble.SENSOR, "The emulator's sensor has stopped.")
        return bench.sighting()

    return Connection(DirectLine(bench, name), sight, bench)
