"""Reset-free reinforcement learning for the SO-101 arm and its twin."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING

import gymnasium

if TYPE_CHECKING:
    from sparse_robot.learning.policy import Policy

__version__ = "0.1.0"

for _name in ("relocate", "push", "tabletop", "pointmass"):
    gymnasium.register(f"{_name.title()}-v0", "sparse_robot.tasks.catalog:make_env", kwargs={"name": _name})


def load_policy(run: str | PathLike[str], checkpoint: str = "best") -> Policy:
    """Load a run's `best` or `latest` policy: a function from a Gymnasium observation to an action."""
    from sparse_robot.runtime.run_folder import RunFolder  # here, so that importing the package needs no torch

    return RunFolder(run).load_checkpoint(checkpoint)[0]
