"""Finding the arm's port and the camera."""

import os
from collections.abc import Callable

from sparse_robot.arm.so101.bus import likely_ports
from sparse_robot.errors import UserError
from sparse_robot.rig.config_file import is_emulator
from sparse_robot.rig.person import Person
from sparse_robot.rig.setup.visit import Found, Visit
from sparse_robot.vision.capture import likely_webcams

EMULATOR_PORT = "so101-emulator"


def _single_out(find: Callable[[], list[str]], what: str, option: str, person: Person) -> str:
    """By unplugging, so that no other device is ever spoken to."""
    if not (before := find()):
        raise UserError(f"No {what} is plugged in. Plug it in, or name it with {option}.")
    if len(before) == 1:
        return before[0]
    person.do(f"There are several devices. Unplug the {what}'s USB cable.", "wait")
    without = set(find())
    person.do("Plug it in again, and wait a moment.", "wait")
    if len(new := set(find()) - without) != 1:
        raise UserError(f"That did not single out the {what}. Name one of {', '.join(before)} with {option}.")
    return new.pop()


def choose_port(named: str | None, person: Person) -> str:
    def find() -> list[str]:
        return likely_ports() or [port for port in [EMULATOR_PORT] if is_emulator(port)]

    return os.path.abspath(os.path.expanduser(named or _single_out(find, "arm", "--port", person)))


def check_port(visit: Visit) -> Found:
    with visit.limp_bus():
        visit.person.tell(f"Six STS3215 servos answer on {visit.rig.port}.")
    return {"port": visit.rig.port}


def choose_camera(visit: Visit) -> str:
    if visit.rig.emulated:
        return visit.rig.camera.source or f"{visit.rig.port}.camera"
    return visit.rig.camera.source or _single_out(likely_webcams, "webcam", "--camera", visit.person)
