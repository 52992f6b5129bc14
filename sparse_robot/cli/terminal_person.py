"""The owner, at a terminal."""

import os
import select
import sys
import termios
from collections.abc import Callable
from pathlib import Path

from sparse_robot.arm.clock import RealClock
from sparse_robot.cli.screen import tell
from sparse_robot.errors import Stopping, UserError
from sparse_robot.rig.config_file import is_emulator
from sparse_robot.rig.person import POLL_S, Person, StandIn


class TerminalPerson:
    def __init__(self, should_stop: Callable[[], bool]) -> None:
        self.tell, self._should_stop = tell, should_stop

    def do(self, request: str, deed: str, meanwhile: Callable[[], object] = lambda: None) -> None:
        self._ask(f"{request} Then press Enter.", meanwhile)

    def saw(self, question: str) -> bool:
        return self._ask(f"{question} [y/N]", lambda: None).lower() in ("y", "yes")

    allows = saw

    def _ask(self, prompt: str, meanwhile: Callable[[], object]) -> str:
        if sys.stdin.isatty():  # an Enter too many must not answer the next prompt
            termios.tcflush(sys.stdin, termios.TCIFLUSH)
        tell(prompt)
        line = b""
        while not line.endswith(b"\n"):
            if self._should_stop():
                raise Stopping
            if not select.select([sys.stdin], [], [], POLL_S)[0]:
                meanwhile()
            elif byte := os.read(sys.stdin.fileno(), 1):
                line = line[-80:] + byte
            else:
                raise UserError("Nobody answered. Run this in a terminal.")
        return line.decode(errors="replace").strip()


def person_at(port: str, owner: Person) -> Person:
    def inject(line: str) -> None:
        try:
            pipe = os.open(Path(f"{port}.faults").expanduser(), os.O_WRONLY | os.O_NONBLOCK)
        except OSError as error:
            raise UserError(f"The emulator on {port} has stopped. Start it again.") from error
        os.write(pipe, f"{line}\n".encode())
        os.close(pipe)

    return StandIn(owner, inject, RealClock()) if is_emulator(port) else owner
