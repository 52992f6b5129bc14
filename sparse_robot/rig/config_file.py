"""`rig.yaml`, which `setup` writes and every command that drives an arm reads."""

import os
import shutil
from pathlib import Path
from typing import Any

import yaml

from sparse_robot import yaml_files
from sparse_robot.errors import UserError
from sparse_robot.files import write_whole

RIG_FILE = Path("rig.yaml")
MEASURED = ("ranges", "reversed", "offsets", "rest_pose", "camera", "proved", "emulated")
_HEADING = "# Written by `sparse-robot setup`, which keeps your own settings here but not your comments.\n"


def is_emulator(port: str) -> bool:
    return Path(os.path.expanduser(f"{port}.faults")).is_fifo()


def find_rig_file(port: str | None) -> Path | None:
    """The one in this folder, unless the port is another's and an emulator that has written its own."""
    own = RIG_FILE if os.path.lexists(RIG_FILE) else None
    if port and is_emulator(port) and (ready := Path(f"{port}.yaml").expanduser()).exists():
        rig = yaml_files.read_mapping(own).get("rig") if own else None
        if not (isinstance(rig, dict) and os.path.abspath(str(rig.get("port"))) == str(ready.absolute())[:-5]):
            return ready
    return own


def as_yaml(values: dict[str, Any]) -> bytes:
    return (_HEADING + yaml.safe_dump(values, sort_keys=False, default_flow_style=None, allow_unicode=True)).encode()


def save(path: Path, values: dict[str, Any], with_copy: bool) -> None:
    try:
        if with_copy and path.exists():
            shutil.copy(path, f"{path}.bak")
        write_whole(path.resolve(), as_yaml(values))
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}. Choose another with --config.") from error
