"""The computer that the arm hangs on: its sleep, battery and disk, and reaching its owner."""

import contextlib
import os
import shlex
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from sparse_robot.errors import UserError

LOW_BATTERY_PERCENT = 15
LOW_DISK_BYTES = 200 * 2**20
_INHIBIT = ["systemd-inhibit", "--what=sleep:idle:handle-lid-switch", "--who=sparse-robot", "--why=An arm is moving"]


def _free_bytes(folder: Path) -> int:
    return shutil.disk_usage(next(each for each in (folder, *folder.absolute().parents) if os.path.exists(each))).free


class Host:
    supplies = Path("/sys/class/power_supply")

    def __init__(self, folder: Path | None, notify: str | None, tell: Callable[[str], None]) -> None:
        self._folder, self._notify, self._tell = folder, notify, tell
        self._inhibitor: subprocess.Popen[bytes] | None = None
        if notify and not shutil.which(program := shlex.split(notify)[0]):
            raise UserError(f"rig.notify runs {program!r}, which is not a program on the PATH.")

    def keep_awake(self) -> None:
        """`cat` ends when its pipe does, so the lock goes with this process however that ends."""
        try:
            self._inhibitor = subprocess.Popen(
                [*_INHIBIT, "cat"], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
            )
        except OSError:
            self._warn_of_sleep()

    def check(self) -> None:
        if self._inhibitor and self._inhibitor.poll() is not None:
            self.close()
            self._warn_of_sleep()
        if self._folder and (free := _free_bytes(self._folder)) < LOW_DISK_BYTES:
            raise UserError(f"The disk of {self._folder} has only {free >> 20} MiB left. Free some space.")
        if (charges := self._draining_batteries()) and max(charges) <= LOW_BATTERY_PERCENT:
            raise UserError(f"This computer's battery is down to {max(charges)}%. Plug it in.")

    def _draining_batteries(self) -> list[int]:
        charges = []
        for supply in self.supplies.glob("*"):
            with contextlib.suppress(OSError, KeyError, ValueError):
                facts = dict(line.split("=", 1) for line in (supply / "uevent").read_text().splitlines())
                is_a_gadgets = facts.get("POWER_SUPPLY_SCOPE") == "Device"  # such as a mouse's or a gamepad's
                if facts["POWER_SUPPLY_STATUS"] == "Discharging" and not is_a_gadgets:
                    charges.append(int(facts["POWER_SUPPLY_CAPACITY"]))
        return charges

    def notify(self, text: str) -> None:
        """Without a shell, and without waiting."""
        if self._notify:
            try:
                subprocess.Popen([*shlex.split(self._notify), text], stdin=subprocess.DEVNULL, start_new_session=True)
            except OSError as error:
                self._tell(f"rig.notify could not be run: {error}.")

    def close(self) -> None:
        if inhibitor := self._inhibitor:
            self._inhibitor = None
            inhibitor.communicate()

    def _warn_of_sleep(self) -> None:
        self._tell("systemd-inhibit cannot keep this computer awake. Turn off its automatic sleep yourself.")
