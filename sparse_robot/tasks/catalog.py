"""Tasks by name."""

import importlib
import pkgutil
from collections.abc import Callable
from typing import cast

from sparse_robot.errors import UserError, requiring
from sparse_robot.tasks.outside import OutsideTask
from sparse_robot.tasks.task import Task, TaskEnv

# Named rather than imported, so that refusing an unknown name does not wait for PyBullet.
BUILT_IN = {
    "relocate": "sparse_robot.tasks.relocate:Relocate",
    "push": "sparse_robot.tasks.push:Push",
    "tabletop": "sparse_robot.tasks.tabletop:Tabletop",
    "pointmass": "sparse_robot.tasks.pointmass:Pointmass",
}


def canonical_name(name: str) -> str:
    """A built-in task's name, however it was written, or `module:Id` as it is."""
    short = name.removeprefix("sparse_robot:").removesuffix("-v0").lower()
    if short in BUILT_IN:
        return short
    if ":" not in name:
        raise UserError(f"There is no task {name!r}. Choose {', '.join(BUILT_IN)}, or name your own as module:Id.")
    return name


def make_task(name: str) -> Task:
    name = canonical_name(name)
    if name in BUILT_IN:
        return cast(Task, pkgutil.resolve_name(BUILT_IN[name])())
    module, _, attribute = name.partition(":")
    with requiring(f"The task {name!r} could not be made"):
        kind = getattr(importlib.import_module(module), attribute, None)
    if isinstance(kind, type) and issubclass(kind, Task):
        if missing := getattr(kind, "__abstractmethods__", None):
            raise UserError(f"{name} does not define {', '.join(sorted(missing))}.")
        return cast(Callable[[str], Task], kind)(name)
    return OutsideTask(name)


def make_env(name: str, render_mode: str | None = None) -> TaskEnv:
    return make_task(name).make_env(render_mode)
