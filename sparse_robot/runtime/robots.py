"""Opens the world that a run's settings name: the twin, or an SO-101 behind the night watch."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from sparse_robot.arm.clock import Clock, RealClock
from sparse_robot.arm.so101.bus import Bus, Line, SerialLine, likely_ports
from sparse_robot.arm.so101.driver import So101
from sparse_robot.errors import Stopping, UserError
from sparse_robot.rig.host import Host
from sparse_robot.rig.leader import Leader
from sparse_robot.rig.settings import RigSettings, as_path
from sparse_robot.rig.sightings import Sensor, SightingFile
from sparse_robot.rig.watch import NightWatch
from sparse_robot.rig.workspace import checked_gate
from sparse_robot.runtime.settings import RunSettings
from sparse_robot.tasks.task import Task, TaskEnv


class Connection(NamedTuple):
    line: Line
    sensor: Sensor
    clock: Clock


class Keeping(NamedTuple):
    """What the night watch needs from the program around it."""

    should_stop: Callable[[], bool]
    tell: Callable[[str], None]
    folder: Path | None = None  # whose disk must not fill
    clock: Clock = RealClock()


def serial_connection(rig: RigSettings, clock: Clock) -> Connection:
    if not (port := as_path(rig.port)):
        found = f"These exist: {', '.join(ports)}." if (ports := likely_ports()) else "None is plugged in."
        raise UserError(f"Name the arm's serial port with --port, port:= or rig.port. {found}")
    return Connection(SerialLine(str(port)), SightingFile(as_path(rig.sensor) or Path(f"{port}.sensor"), clock), clock)


@contextlib.contextmanager
def open_env(
    settings: RunSettings, task: Task, gui: bool, keeping: Keeping, connection: Connection | None = None
) -> Iterator[TaskEnv]:
    """An arm does not move until it is entered, and it parks on the way out. `Stopping` ends here."""
    if settings.robot == "twin":
        with task.make_env("human" if gui else None) as env:
            yield env
        return
    from sparse_robot.tasks.on_arm import ArmEnv
    from sparse_robot.tasks.tray import TrayTask

    if not isinstance(task, TrayTask):
        raise UserError(f"{task.name} has no workspace box, so it cannot run on an arm. Choose relocate or push.")
    if gui:
        raise UserError("The window shows the twin. For the emulator's, run `sparse-robot emulate --gui`.")
    rig = settings.rig
    gate, host = checked_gate(task.gate, rig), Host(keeping.folder, rig.notify, keeping.tell)
    line, sensor, clock = connection or serial_connection(rig, keeping.clock)
    offsets = {str(joint): angle for joint, angle in rig.offsets.items()}
    arm = So101(Bus(line, clock, rig.timeout_s), clock, "follower", as_path(rig.calibration), offsets, rig.reversed)
    with contextlib.closing(line):
        watch = NightWatch(arm, sensor, host, gate, rig, task.period_s, clock, keeping.should_stop, keeping.tell)
        try:
            yield ArmEnv(task, watch)
        except Stopping:
            watch.close()
        except BaseException as error:
            watch.close(error)
            raise
        else:
            watch.close()


def open_leader(rig: RigSettings, top_speed_m_s: float) -> Leader | None:
    if not (port := as_path(rig.leader_port)):
        return None
    clock = RealClock()
    bus = Bus(SerialLine(str(port)), clock, rig.timeout_s)
    return Leader(So101(bus, clock, "leader", as_path(rig.leader_calibration), {}), clock, top_speed_m_s)
