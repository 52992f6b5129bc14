"""The ways to a bench: a pseudo-terminal in real time, or calls on the bench's own fast clock."""

import contextlib
import json
import os
import pty
import select
import time
import tty
from collections.abc import Callable
from pathlib import Path

import filelock

from sparse_robot.arm.faults import Fault, Trouble
from sparse_robot.errors import UserError
from sparse_robot.sim.emulator.bench import Bench
from sparse_robot.sim.emulator.faults import inject
from sparse_robot.sim.emulator.stream import Stream
from sparse_robot.sim.soft_arm import PHYSICS_STEP_S

_MOST_CATCHING_UP_S = 0.25


class DirectLine:
    """A `Line` that carries the same bytes as the pseudo-terminal."""

    def __init__(self, bench: Bench, name: str) -> None:
        self._bench, self.name, self._is_open = bench, name, False

    def open(self) -> None:
        self._is_open = True
        self._check()

    def send(self, data: bytes) -> None:
        self._check()
        self._bench.wire.take_due(self._bench.now())
        self._bench.wire.hear(data, self._bench.now())

    def receive(self, timeout_s: float) -> bytes:
        bench = self._bench
        bench.sleep(min(bench.wire.next_due() - bench.now() + 1e-9, timeout_s))
        self._check()
        return bench.wire.take_due(bench.now())

    def close(self) -> None:
        self._is_open = False

    def _check(self) -> None:
        self._is_open &= self._bench.is_plugged
        if not self._is_open:
            raise Fault(Trouble.PORT, f"The port {self.name} vanished. Check the USB cable.")


class PseudoTerminal:
    """Links `port` to one, and keeps beside it a calibration, a pipe for faults, the camera's socket and any `rig`."""

    def __init__(self, bench: Bench, port: Path, stack: contextlib.ExitStack, rig: bytes | None = None) -> None:
        self._bench, self.port = bench, port
        self._files = [Path(f"{port}.{end}") for end in ("json", "camera", "yaml", "faults")]
        calibration, camera, rig_file, self.faults = self._files
        self._ends: tuple[int, int] | None = None
        self._unfinished_line = b""
        try:
            port.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(filelock.FileLock(port.with_name(f".{port.name}.lock"), timeout=0))
            self._check_nothing_is_in_the_way()
            stack.callback(self._clear_up)
            self._clear_up()
            os.mkfifo(self.faults, 0o600)
            calibration.write_text(json.dumps(bench.calibration(), indent=4))
            if rig:
                rig_file.write_bytes(rig)
            self._stream = bench.camera and stack.enter_context(contextlib.closing(Stream(bench.camera, camera)))
        except filelock.Timeout as error:
            raise UserError(f"Another emulator is on {port}. Stop it, or choose another --port.") from error
        except OSError as error:
            raise UserError(f"{port} cannot be made: {error.strerror}. Choose another --port.") from error
        self._pipe = os.open(self.faults, os.O_RDWR | os.O_NONBLOCK)
        stack.callback(os.close, self._pipe)
        self._started = time.monotonic() - bench.now()
        self._plug_in()

    def _check_nothing_is_in_the_way(self) -> None:
        """Only what a killed emulator left behind is replaced, which its pipe gives away."""
        taken = [path for path in (self.port, *self._files) if os.path.lexists(path)]
        if taken and not self.faults.is_fifo():
            raise UserError(f"{taken[0]} exists, and is no emulator's. Choose another --port.")

    def serve(self, should_stop: Callable[[], bool], tell: Callable[[str], None]) -> None:
        bench, wire = self._bench, self._bench.wire
        while not should_stop():
            wait_s = min(wire.next_due() - (time.monotonic() - self._started), 2 * PHYSICS_STEP_S)
            ready = select.select([self._pipe, *(self._ends or ())[:1]], [], [], max(wait_s, 0))[0]
            behind_s = time.monotonic() - self._started - bench.now()
            self._started += max(behind_s - _MOST_CATCHING_UP_S, 0)
            bench.sleep(min(behind_s, _MOST_CATCHING_UP_S))
            if self._ends and self._ends[0] in ready:
                wire.hear(os.read(self._ends[0], 4096), bench.now())
            if (data := wire.take_due(bench.now())) and self._ends:
                with contextlib.suppress(BlockingIOError):  # nobody reads
                    os.write(self._ends[0], data)
            if self._pipe in ready:
                self._hear_faults(tell)
            if bench.is_plugged != bool(self._ends):
                (self._plug_in if bench.is_plugged else self._unplug)()
            if self._stream:
                self._stream.serve()

    def _hear_faults(self, tell: Callable[[str], None]) -> None:
        *lines, rest = (self._unfinished_line + os.read(self._pipe, 4096)).split(b"\n")
        self._unfinished_line = rest[:4096]
        for line in filter(None, (each.decode(errors="replace").strip("\ufeff \t\r") for each in lines)):
            try:
                inject(self._bench, line)
                tell(f"Done: {line}")
            except UserError as error:
                tell(str(error))

    def _plug_in(self) -> None:
        self._ends = ours, theirs = pty.openpty()  # we keep theirs open too, so that ours stays readable
        tty.setraw(theirs)
        os.set_blocking(ours, False)
        self.port.symlink_to(os.ttyname(theirs))

    def _unplug(self) -> None:
        self.port.unlink(missing_ok=True)
        for end in self._ends or ():
            os.close(end)
        self._ends = None

    def _clear_up(self) -> None:
        self._unplug()
        for path in self._files:
            path.unlink(missing_ok=True)
