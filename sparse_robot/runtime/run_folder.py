"""The folder that holds one run. `docs/runs.md` describes its files."""

from __future__ import annotations

import contextlib
import errno
import json
import os
import sqlite3
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import filelock

import sparse_robot
from sparse_robot.errors import UserError
from sparse_robot.experience.demonstration_files import FILE_NAME
from sparse_robot.files import write_json, write_whole
from sparse_robot.runtime.settings import RunSettings

if TYPE_CHECKING:
    from sparse_robot.learning.policy import Policy

FORMAT_VERSION = 1
_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EIO, errno.EACCES)


class RunFolder:
    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(os.path.expanduser(path))
        self.description = self.path / "run.json"
        self.demonstrations = self.path / FILE_NAME
        self.prior = self.path / "prior.npz"
        self.log = self.path / "log.sqlite"
        self.checkpoint = self.path / "checkpoint.safetensors"
        self.summary = self.path / "summary.json"
        self.curve = self.path / "curve.png"
        self.successes = self.path / "successes"
        self.video = self.path / "policy.mp4"

    def stored_settings(self) -> RunSettings | None:
        """None if there is no run here yet."""
        if not os.path.exists(self.description):
            return None
        try:
            description = json.loads(self.description.read_bytes())
            version, settings = description["format_version"], description["settings"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise UserError(f"{self.description} is not a run's description: {error!r}.") from error
        if version != FORMAT_VERSION:
            raise UserError(f"{self.path} has format {version!r}, and this version reads {FORMAT_VERSION}. Upgrade.")
        return RunSettings.parse(settings)

    def settings(self) -> RunSettings:
        if (settings := self.stored_settings()) is None:
            raise UserError(f"There is no run in {self.path}: it has no {self.description.name}.")
        return settings

    def store_settings(self, settings: RunSettings) -> None:
        first = {"format_version": FORMAT_VERSION, "code_version": sparse_robot.__version__}
        kept = json.loads(self.description.read_bytes()) if self.description.exists() else first
        write_json(self.description, kept | {"settings": settings.model_dump(mode="json")})

    @contextlib.contextmanager
    def claimed(self, *roles: str) -> Iterator[None]:
        """Be its only `actor`, its only `learner`, or both. The system frees the locks of a process that dies."""
        with contextlib.ExitStack() as locks:
            try:
                self.path.mkdir(parents=True, exist_ok=True)
                names = {name for name in os.listdir(self.path) if not name.startswith(".")}
                if names and self.description.name not in names:
                    raise UserError(
                        f"{self.path} holds other files, such as {min(names)}, and no run. Choose another --out."
                    )
                for role in roles:
                    locks.enter_context(self.lock(role))
            except filelock.Timeout as error:
                raise UserError(
                    f"Another trainer is already using {self.path}. Stop it, or choose another --out."
                ) from error
            except OSError as error:
                raise UserError(f"The run folder {self.path} cannot be written: {error.strerror}.") from error
            yield

    def keep_success(self, seq: int, jpeg: bytes) -> None:
        self.successes.mkdir(exist_ok=True)
        write_whole(self.successes / f"{seq:08}.jpg", jpeg, durable=False)

    def lock(self, role: str, wait_s: float = 0) -> filelock.BaseFileLock:
        return filelock.FileLock(self.path / f".{role}.lock", timeout=wait_s)

    @contextlib.contextmanager
    def explaining_faults(self) -> Iterator[None]:
        """Turns a full disk or a damaged log into advice."""
        try:
            yield
        except (OSError, sqlite3.OperationalError) as error:
            if isinstance(error, OSError) and error.errno not in _CANNOT_WRITE:
                raise
            raise UserError(
                f"Writing to {self.path} failed: {error}. Every step up to here is kept. "
                "Free some space or mend the disk, and the same command resumes."
            ) from error
        except sqlite3.DatabaseError as error:
            raise UserError(f"The log {self.log} is damaged: {error}.") from error

    def load_checkpoint(self, checkpoint: str) -> tuple[Policy, int]:
        """The `best` or `latest` policy, and the step at which it was saved."""
        names = {"best": "best/actor", "latest": "task/steady_actor"}
        if checkpoint not in names:
            raise UserError(f"There is no checkpoint {checkpoint!r}. Choose best or latest.")
        settings = self.settings()
        # Here, so that a bad folder or setting is refused without waiting for torch.
        from sparse_robot.learning.policy import Policy
        from sparse_robot.runtime.checkpoints import load_checkpoint

        policy = Policy(settings.make_task(), settings.learner)
        return policy, load_checkpoint(self.checkpoint, {names[checkpoint]: policy.weights}, settings)["steps"]
