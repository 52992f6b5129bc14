"""What the night watch has to say: to the screen at once, and to the run's log when that is next written."""

from collections.abc import Callable
from typing import Any


class Journal:
    def __init__(self, tell: Callable[[str], None]) -> None:
        self.tell = tell
        self._notes: list[dict[str, Any]] = []

    def note(self, kind: str, text: str, quietly: bool = False, **figures: float) -> None:
        self._notes.append({"kind": kind, "text": text, **figures})
        if not quietly:
            self.tell(text)

    def take_notes(self) -> list[dict[str, Any]]:
        notes, self._notes = self._notes, []
        return notes
