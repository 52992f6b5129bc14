"""A status line that stays at the bottom of a terminal, under lasting messages."""

import contextlib
import shutil
import sys


def tell(text: str) -> None:
    with contextlib.suppress(OSError):  # an arm must still park when its terminal has gone
        print(text, flush=True)


class Screen:
    def __init__(self) -> None:
        self._status = ""

    def tell(self, text: str) -> None:
        self._write(f"{text}\n{self._status}")

    def show(self, status: str) -> None:
        status = status[: shutil.get_terminal_size().columns - 1]
        if status != self._status:
            self._status = status
            self._write(status)

    def close(self) -> None:
        self.show("")

    def _write(self, text: str) -> None:
        with contextlib.suppress(OSError):  # the terminal has gone, which the keyboard reports
            sys.stdout.write(f"\r\x1b[K{text}")
            sys.stdout.flush()
