"""Ctrl-C, SIGTERM and SIGHUP as a request to stop at the next good moment."""

import signal
from collections.abc import Callable

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def handle_signals(handler: Callable[[int, object], None]) -> None:
    for number in SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:  # nohup means it
            signal.signal(number, handler)


def stop_request(second_ends: bool = True) -> Callable[[], bool]:
    """Returns a way to ask whether one came. A second may end the process at once, which loses no more than a kill."""
    heard: list[int] = []

    def ask_to_stop(number: int, frame: object) -> None:
        heard.append(number)
        if second_ends:
            signal.signal(number, signal.SIG_DFL)

    handle_signals(ask_to_stop)
    return lambda: bool(heard)
