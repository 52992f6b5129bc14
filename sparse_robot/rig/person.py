"""Whoever stands beside the arm: the owner, or the emulator's stand-in."""

from collections.abc import Callable
from typing import Protocol

from sparse_robot.arm.clock import Clock

POLL_S = 0.02


class Person(Protocol):
    def tell(self, text: str) -> None: ...

    def do(self, request: str, deed: str, meanwhile: Callable[[], object] = ...) -> None:
        """Returns once it is done. `deed` is the same request as a line for the emulator."""

    def saw(self, question: str) -> bool:
        """Asks about something that has happened."""

    def allows(self, question: str) -> bool: ...


class StandIn:
    """Does the handiwork on an emulator. Leave to write EEPROM is still the owner's to give."""

    def __init__(self, owner: Person, inject: Callable[[str], None], clock: Clock) -> None:
        self.tell, self.allows, self._inject, self._clock = owner.tell, owner.allows, inject, clock

    def do(self, request: str, deed: str, meanwhile: Callable[[], object] = lambda: None) -> None:
        self.tell(f"{request} [emulated]")
        self._inject(deed)
        done_at = self._clock.now() + (7.0 if deed == "sweep" else 0.4)
        while self._clock.now() < done_at:
            meanwhile()
            self._clock.sleep(POLL_S)

    def saw(self, question: str) -> bool:
        self.tell(f"{question} [emulated: yes]")
        return True
