"""`sparse-robot tray`."""

from pathlib import Path
from typing import Annotated

import typer

from sparse_robot.cli.screen import tell


def tray(
    out: Annotated[Path, typer.Option(help="The folder to write to.")],
    task: Annotated[str, typer.Argument(help="Whose tray and object: relocate or push.")] = "relocate",
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace files of the same names.")] = False,
) -> None:
    """Write a task's tray as a card template (PDF) and as parts for a 3D printer (STL)."""
    from sparse_robot.rig.templates.folder import write_templates
    from sparse_robot.tasks.catalog import make_task
    from sparse_robot.tasks.tray import as_tray_task

    rules = as_tray_task(make_task(task))
    template, *parts = write_templates(rules.scene, rules.name, out.expanduser(), overwrite)
    tell(f"Wrote {template}. Print it at actual size; a 3D-printed tray needs only page 1.")
    tell(f"Wrote {len(parts)} STL parts beside it. docs/build.md says how to build either tray.")
