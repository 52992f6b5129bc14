"""Writes a tray's templates to a folder."""

import os
from pathlib import Path

from sparse_robot.errors import UserError
from sparse_robot.rig.templates.pages import pdf
from sparse_robot.rig.templates.solids import parts, stl
from sparse_robot.rig.templates.surface import BASE_FRONT_MM, rim
from sparse_robot.sim.scene import Scene


def write_templates(scene: Scene, name: str, folder: Path, overwrite: bool = False) -> list[Path]:
    """Unless `overwrite`, nothing is written if any file is there already with other contents."""
    if (near := rim(scene)[0]) <= BASE_FRONT_MM:
        raise UserError(
            f"The tray starts at x = {near:.0f} mm, but the arm's base reaches {BASE_FRONT_MM}. Move it out."
        )
    files = {folder / f"{name}.pdf": pdf(scene, f"Tray for {name}")}
    files |= {folder / f"{name}-{part}.stl": stl(part, triangles) for part, triangles in parts(scene).items()}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            if not overwrite and os.path.lexists(path) and not (path.is_file() and path.read_bytes() == content):
                raise UserError(f"{path} exists and differs. Choose another --out, or add --overwrite.")
        for path, content in files.items():
            path.write_bytes(content)
    except OSError as error:
        where = error.filename or folder
        raise UserError(
            f"Cannot write to {where}: {error.strerror}. Give --out a folder that you can write."
        ) from error
    return list(files)
