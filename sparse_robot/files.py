"""Writing files so that no reader ever finds half of one."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_UNFINISHED = ".unfinished-"


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A name to write to. Readers of `path` see the old file or the new one, whatever happens part-way."""
    unfinished = path.with_name(_UNFINISHED + path.name)
    try:
        yield unfinished
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes, durable: bool = True) -> None:
    with replacing(path) as unfinished, unfinished.open("wb") as file:
        file.write(content)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def write_json(path: Path, values: dict[str, Any], durable: bool = True) -> None:
    write_whole(path, (json.dumps(values, indent=1) + "\n").encode(), durable)
