"""Opens a physical rig: its port, its camera, and the night watch over both."""

import contextlib
import pkgutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from sparse_robot.arm.clock import Clock, RealClock
from sparse_robot.arm.safety import SafetyGate
from sparse_robot.arm.so101.bus import Bus, Line, SerialLine, likely_ports
from sparse_robot.arm.so101.calibration import Calibration, calibration_of, load_calibration
from sparse_robot.arm.so101.driver import So101
from sparse_robot.errors import Stopping, UserError
from sparse_robot.rig.host import Host
from sparse_robot.rig.leader import Leader
from sparse_robot.rig.settings import RigSettings, as_path
from sparse_robot.rig.watch import NightWatch
from sparse_robot.rig.workspace import checked_gate
from sparse_robot.vision.camera import Camera
from sparse_robot.vision.capture import Capture
from sparse_robot.vision.settings import CameraSettings
from sparse_robot.vision.sighting import Sensor

OpenCamera = contextlib.AbstractContextManager[Camera]


def open_camera(settings: CameraSettings) -> OpenCamera:
    if settings.is_topic:  # by name, as only the nodes may import ROS
        return pkgutil.resolve_name("sparse_robot.nodes.topic_camera:open_topic")(settings.source)
    return contextlib.closing(Capture(settings.named_source(), settings.lens.size if settings.lens else None))


class Connection(NamedTuple):
    """The way to a rig. The tests and benchmarks have a faster one."""

    clock: Clock = RealClock()
    line: Callable[[str], Line] = SerialLine
    camera: Callable[[CameraSettings], OpenCamera] = open_camera

    def bus(self, rig: RigSettings) -> Bus:
        if not (port := as_path(rig.port)):
            found = f"These exist: {', '.join(ports)}." if (ports := likely_ports()) else "None is plugged in."
            raise UserError(f"Run `sparse-robot setup` here, or name the arm's serial port with --port. {found}")
        return Bus(self.line(str(port)), self.clock, rig.timeout_s)

    def follower(self, rig: RigSettings) -> So101:
        offsets = {str(joint): angle for joint, angle in rig.offsets.items()}
        imported, named = imported_calibration(rig), as_path(rig.calibration)
        if imported and named and load_calibration(named, "follower").joints != imported.joints:
            raise UserError(
                f"The rig was set up with another calibration. Run `sparse-robot setup --calibration {named}`."
            )
        given = named or imported
        return So101(self.bus(rig), self.clock, "follower", given, offsets, rig.reversed)


def imported_calibration(rig: RigSettings) -> Calibration | None:
    return calibration_of(rig.ranges, Path("rig.ranges"), "follower") if rig.ranges else None


class Keeping(NamedTuple):
    """What the night watch needs from the program around it."""

    should_stop: Callable[[], bool]
    tell: Callable[[str], None]
    folder: Path | None = None  # whose disk must not fill
    is_attended: bool = False


@contextlib.contextmanager
def open_watch(
    rig: RigSettings,
    gate: SafetyGate,
    period_s: float,
    open_sensor: Callable[[], Sensor | None],
    keeping: Keeping,
    connection: Connection,
) -> Iterator[NightWatch]:
    """The arm does not move until it is made ready, and it parks on the way out. `Stopping` ends here."""
    gate, host, arm = checked_gate(gate, rig), Host(keeping.folder, rig.notify, keeping.tell), connection.follower(rig)
    with contextlib.closing(arm.bus.line), contextlib.suppress(Stopping):
        watch = NightWatch(
            arm, open_sensor, host, gate, rig, period_s, connection.clock, keeping.should_stop, keeping.tell
        )
        try:
            yield watch
        except BaseException as error:
            watch.close(None if isinstance(error, Stopping) else error)
            raise
        watch.close()


def open_leader(rig: RigSettings, top_speed_m_s: float) -> Leader | None:
    if not (port := as_path(rig.leader_port)):
        return None
    clock = RealClock()
    bus = Bus(SerialLine(str(port)), clock, rig.timeout_s)
    return Leader(So101(bus, clock, "leader", as_path(rig.leader_calibration), {}), clock, top_speed_m_s)
