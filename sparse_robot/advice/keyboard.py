"""Keys from a plain terminal, as words."""

import contextlib
import os
import re
import select
import sys
import termios
import tty
from collections.abc import Iterator

from sparse_robot.advice.devices import STOP
from sparse_robot.errors import UserError

QUIT = "quit"
_WORDS = {
    b"w": "forward", b"s": "back", b"a": "left", b"d": "right", b"r": "up", b"f": "down", b"c": "close", b"o": "open",
    b"g": "good", b"b": "bad", b"y": "success", b"n": "failure",
    b" ": STOP, b"u": "clear_stop", b"p": "pause", b"e": "resume", b"k": "save", b"h": "scene_reset",
    b"z": "redo", b"x": "discard", b"q": QUIT, b"\x04": QUIT,
}  # fmt: skip
_SEQUENCES = {b"A": "forward", b"B": "back", b"D": "left", b"C": "right", b"5~": "up", b"6~": "down"}
MOVE_HELP = "arrows or w a s d: move   r f: up, down   c o: close, open"

_KEY = re.compile(rb"\x1b[\[O][0-?]*[@-~]|\x1b[^\x1b\[O ]|[^\x1b]")
_UNFINISHED = re.compile(rb"\x1b(?:[\[O][0-?]{0,16})?\Z")
_MOST_KEYS_AT_ONCE = 4  # different ones; more is a paste


class KeyParser:
    """Over SSH an arrow's three bytes may arrive apart, and its last alone would be a letter."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[str]:
        data = self._unfinished + data
        tail = _UNFINISHED.search(data)
        self._unfinished = tail[0] if tail else b""
        keys = _KEY.findall(data.removesuffix(self._unfinished))
        words = [_SEQUENCES.get(key[2:].removeprefix(b"1;2")) or _WORDS.get(key.lower()) for key in keys]
        if len(set(keys)) > _MOST_KEYS_AT_ONCE:
            return [STOP] if STOP in words else []
        return [word for word in words if word]


class Keyboard:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._parser = KeyParser()

    def read(self, timeout_s: float) -> list[str]:
        """Returns as soon as there is a key. A terminal that has gone counts as `QUIT`."""
        if not select.select([self._descriptor], [], [], max(timeout_s, 0))[0]:
            return []
        with contextlib.suppress(OSError):
            if data := os.read(self._descriptor, 4096):
                return self._parser.feed(data)
        return [QUIT]


@contextlib.contextmanager
def open_keyboard() -> Iterator[Keyboard]:
    """Keys typed before this are dropped, and the terminal is put back afterwards."""
    if not sys.stdin.isatty():
        raise UserError("This command reads keys, and its input is not a terminal. Over SSH, use `ssh -t`.")
    descriptor = sys.stdin.fileno()
    before = termios.tcgetattr(descriptor)
    tty.setcbreak(descriptor)
    try:
        yield Keyboard(descriptor)
    finally:
        with contextlib.suppress(termios.error):
            termios.tcsetattr(descriptor, termios.TCSAFLUSH, before)
