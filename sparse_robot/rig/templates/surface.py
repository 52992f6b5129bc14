"""The tray's upper surface as flat facets, and where the arm's base meets it."""

import math

import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.sim.scene import Scene

MM = 1000.0
# From the CAD model of TheRobotStudio/SO-ARM100. The base's front is two toes with a gap between them.
BASE_FRONT_MM = 64.6
TOE_Y_MM = 27.8
FLOOR_THICKNESS_MM = 2.4  # the base's underside is this far below z = 0
OUTWARD = {"near": (-1, 0), "far": (1, 0), "left": (0, 1), "right": (0, -1)}
_GRID = 1024  # corners snap to it, so that neighbouring facets share them exactly, even in 32 bits


def rectangle(x0: float, x1: float, y0: float, y1: float) -> Array:
    """Anticlockwise, as is every polygon here."""
    return np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]], float)


def rim(scene: Scene) -> tuple[float, float, float]:
    near, far, side = scene.rim
    return near * MM, far * MM, side * MM


def facets(scene: Scene, plan: Array | None = None) -> dict[str, Array]:
    """The corners (x, y, z) of floor and walls within a convex plan, by default the rim. The highest plane wins."""
    near, far, side = rim(scene)
    rise, planes, found = math.tan(scene.wall_slope_rad), {"floor": np.zeros(3)}, {}
    for name, (dx, dy) in OUTWARD.items():
        foot = dx * scene.centre_x_m + (scene.half_depth_m if dx else scene.half_width_m)
        planes[name] = rise * np.array([dx, dy, -foot * MM])
    for name, plane in planes.items():
        corners = [np.append(point, 1) for point in (rectangle(near, far, -side, side) if plan is None else plan)]
        for other in planes.values():
            corners = _clip(corners, plane - other)
        snapped = dict.fromkeys(tuple(np.round(np.append(c[:2], c @ plane) * _GRID) / _GRID) for c in corners)
        if len(snapped) > 2:
            found[name] = np.array(list(snapped))
    return found


def _clip(corners: list[Array], line: Array) -> list[Array]:
    """The part of a convex polygon of points (x, y, 1) where point @ line >= 0."""
    kept = []
    for a, b in zip(corners, corners[1:] + corners[:1], strict=True):
        if a @ line >= 0:
            kept.append(a)
        if (a @ line) * (b @ line) < 0:
            kept.append(a + (b - a) * (a @ line) / ((a - b) @ line))
    return kept
