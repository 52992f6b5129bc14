"""Exchanges with the servos on one half-duplex wire, one at a time."""

import contextlib
import errno
import glob
import math
import select
import termios
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Protocol

import serial

from sparse_robot.arm.clock import Clock
from sparse_robot.arm.faults import Fault, Trouble
from sparse_robot.arm.so101 import packets
from sparse_robot.arm.so101.packets import Reply
from sparse_robot.arm.so101.registers import FIRST_RAM_ADDRESS

BAUD = 1_000_000
_RETRIES = 2
_MOST_BYTES = 4096  # in one exchange; more is some other device talking
_PADDINGS = 3


class Line(Protocol):
    name: str

    def open(self) -> None: ...

    def send(self, data: bytes) -> None:
        """Drops whatever had arrived before."""

    def receive(self, timeout_s: float) -> bytes:
        """Blocks until there is something, or returns nothing."""

    def close(self) -> None: ...


def likely_ports() -> list[str]:
    """Names under by-id stay the same when an adapter is plugged in again."""
    return sorted(glob.glob("/dev/serial/by-id/*") or glob.glob("/dev/ttyACM*") + glob.glob("/dev/ttyUSB*"))


class SerialLine:
    def __init__(self, port: str) -> None:
        self.name = port
        self._port = serial.Serial(baudrate=BAUD, timeout=0, write_timeout=0.1, exclusive=True)
        self._port.port = port

    def open(self) -> None:
        try:
            self._port.open()
        except (OSError, termios.error) as error:
            raise Fault(Trouble.PORT, self._advice(error)) from error

    def _advice(self, error: Exception) -> str:
        number = getattr(error, "errno", None)
        if number == errno.ENOENT:
            found = f"These exist: {', '.join(ports)}" if (ports := likely_ports()) else "Plug in the arm's USB cable"
            return f"There is no port {self.name}. {found}."
        if number in (errno.EACCES, errno.EPERM):
            return f"You may not open {self.name}. Run `sudo usermod -aG dialout $USER`, and log in again."
        if number in (errno.EAGAIN, errno.EBUSY):
            return f"Another program is using {self.name}. Close it; `fuser -v {self.name}` says which."
        return f"{self.name} does not work as a serial port: {error}. Name the arm's, under /dev/serial/by-id."

    def send(self, data: bytes) -> None:
        with self._closing_on_error():
            self._port.reset_input_buffer()
            self._port.write(data)

    def receive(self, timeout_s: float) -> bytes:
        with self._closing_on_error():
            return self._port.read(_MOST_BYTES) if select.select([self._port], [], [], timeout_s)[0] else b""

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._port.close()

    @contextlib.contextmanager
    def _closing_on_error(self) -> Iterator[None]:
        """At once, or the adapter comes back under another name."""
        try:
            yield
        except (OSError, termios.error) as error:  # SerialException is an OSError; termios.error is not
            self.close()
            raise Fault(Trouble.PORT, f"The port {self.name} vanished. Check the USB cable.") from error


class Bus:
    def __init__(self, line: Line, clock: Clock, timeout_s: float) -> None:
        self.line, self._clock, self.timeout_s = line, clock, timeout_s
        self.losses: Counter[int] = Counter()  # by servo id
        self.garbled: set[int] = set()  # ids that, asked alone, only ever answered with noise in the last read
        self._timeouts = 0

    def read(self, ids: list[int], address: int, count: int, within_s: float = math.inf) -> dict[int, Reply]:
        """Servos that stay silent after the retries are left out. An old value never stands in."""
        deadline = self._clock.now() + within_s
        replies, _ = self._read_once(ids, address, count)
        self.garbled = set()
        # One at a time, as a silent servo may silence those after it in a sync read.
        for servo_id in [each for each in ids if each not in replies]:
            noises: list[int] = []
            while servo_id not in replies and len(noises) < _RETRIES and self._clock.now() < deadline:
                reply, noise = self._read_once([servo_id], address, count)
                replies |= reply
                noises.append(noise)
            if servo_id not in replies and len(noises) == _RETRIES and all(noises):
                self.garbled.add(servo_id)
        return replies

    def write(self, address: int, data: Mapping[int, bytes]) -> None:
        """Nothing acknowledges it, so read back what matters."""
        if address < FIRST_RAM_ADDRESS:
            raise ValueError(f"Address {address} is EEPROM, which only `eeprom.py` writes.")
        self.line.send(packets.sync_write(address, data))

    def _read_once(self, ids: list[int], address: int, count: int) -> tuple[dict[int, Reply], int]:
        # A reply names no request. Asking for a different length after each timeout keeps a late one from fitting.
        padding = min(self._timeouts % _PADDINGS, address)
        address, count = address - padding, count + padding
        sent = packets.sync_read(ids, address, count) if len(ids) > 1 else packets.read(ids[0], address, count)
        self.line.send(sent)
        deadline, heard = self._clock.now() + self.timeout_s, b""
        replies: dict[int, Reply] = {}
        noise = 0
        while len(replies) < len(ids) and len(heard) < _MOST_BYTES:
            if not (data := self.line.receive(max(deadline - self._clock.now(), 0))):
                break
            heard += data
            replies, noise = packets.find_replies(heard, ids, count, sent)
        if len(replies) < len(ids):
            self.losses.update(set(ids) - replies.keys())
            self._timeouts += 1
            self._let_line_go_quiet()
        return {servo_id: Reply(reply.faults, reply.data[padding:]) for servo_id, reply in replies.items()}, noise

    def _let_line_go_quiet(self) -> None:
        deadline = self._clock.now() + 2 * self.timeout_s
        while self.line.receive(self.timeout_s / 4) and self._clock.now() < deadline:
            pass
