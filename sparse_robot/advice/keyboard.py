"""Keys from a plain terminal, as words."""

import contextlib
import os
import re
import select
import sys
import termios
import time
import tty
from collections.abc import Iterator

from sparse_robot.advice.devices import CLUTCH, KEY_TOUCHES, STOP
from sparse_robot.errors import UserError

QUIT = "quit"
_WORDS = {
    b"w": "forward", b"s": "back", b"a": "left", b"d": "right", b"r": "up", b"f": "down", b"c": "close", b"o": "open",
    b"g": "good", b"b": "bad", b"y": "success", b"n": "failure",
    b" ": STOP, b"u": "clear_stop", b"p": "pause", b"e": "resume", b"k": "save", b"h": "scene_reset",
    b"l": CLUTCH, b"z": "redo", b"x": "discard", b"q": QUIT, b"\x04": QUIT,
}  # fmt: skip
_SEQUENCES = {b"A": "forward", b"B": "back", b"D": "left", b"C": "right", b"5~": "up", b"6~": "down"}
MOVE_HELP = "arrows or w a s d: move   r f: up, down   c o: close, open   hold l: follow the leader"

_KEY = re.compile(rb"\x1b[\[O][0-?]*[@-~]|\x1b[^\x1b\[O ]|[\xc0-\xff][\x80-\xbf]*|[^\x1b]")
_UNFINISHED = re.compile(rb"\x1b(?:[\[O][0-?]{0,16})?\Z")
_PASTE_STARTS, _PASTE_ENDS = b"\x1b[200~", b"\x1b[201~"
_MARK_PASTES, _UNMARK_PASTES = "\x1b[?2004h", "\x1b[?2004l"
_SEQUENCE_S = 0.5


class KeyParser:
    """Over SSH an arrow's three bytes may arrive apart, and its last alone would be a letter."""

    def __init__(self) -> None:
        self._unfinished, self._fed_at, self._is_pasting = b"", 0.0, False

    def feed(self, data: bytes, now: float = 0) -> list[str]:
        if now - self._fed_at < _SEQUENCE_S:
            data = self._unfinished + data
        else:
            self._is_pasting = False
        tail = _UNFINISHED.search(data)
        self._unfinished, self._fed_at = tail[0] if tail else b"", now
        keys = _KEY.findall(data.removesuffix(self._unfinished))
        words = [_SEQUENCES.get(key[2:].removeprefix(b"1;2")) or _WORDS.get(key.lower()) for key in keys]
        # Not every terminal marks a paste, but fingers rarely land two different keys at once.
        is_paste = self._is_pasting or _PASTE_STARTS in keys or len(set(keys)) > 2
        self._is_pasting = (self._is_pasting or _PASTE_STARTS in keys) and _PASTE_ENDS not in keys
        allowed = {STOP} if is_paste else {STOP, *KEY_TOUCHES} if len(set(keys)) > 1 else set(words)
        return [word for word in words if word and word in allowed]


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
                return self._parser.feed(data, time.monotonic())
        time.sleep(max(timeout_s, 0))  # it would be ready again at once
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
        print(end=_MARK_PASTES, flush=True)
        yield Keyboard(descriptor)
    finally:
        with contextlib.suppress(termios.error, OSError):
            termios.tcsetattr(descriptor, termios.TCSAFLUSH, before)
            print(end=_UNMARK_PASTES, flush=True)
