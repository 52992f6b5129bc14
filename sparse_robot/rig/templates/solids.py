"""Parts to print. Each has a flat underside and upright sides, so none needs supports."""

import itertools
import math
import struct
from collections.abc import Callable, Iterable

import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.rig.templates.surface import BASE_FRONT_MM, FLOOR_THICKNESS_MM, MM, TOE_Y_MM, facets, rectangle, rim
from sparse_robot.sim.scene import RIDGE_WIDTH_M, Scene

_LONGEST_MM = 170  # leaves room for a skirt on a 180 mm bed
_GROOVE_MM = 0.8


def parts(scene: Scene) -> dict[str, Array]:
    """Triangles, by part, where they lie in the finished tray. Rows count from the arm, columns from its right."""
    near, far, side = rim(scene)
    xs = np.linspace(near, far, math.ceil((far - near) / _LONGEST_MM) + 1)
    ys = np.linspace(-side, side, (math.ceil(2 * side / _LONGEST_MM) | 1) + 1)  # an odd count: one meets the spacer
    found, half_ridge, ridge = {}, RIDGE_WIDTH_M * MM / 2, np.array([0, 0, scene.ridge_height_m * MM])
    for row, (x0, x1) in enumerate(itertools.pairwise(xs), 1):
        for column, (y0, y1) in enumerate(itertools.pairwise(ys), 1):
            found[f"row{row}-column{column}"] = _solid(facets(scene, rectangle(x0, x1, y0, y1)).values(), _on_table)
        if scene.ridge_height_m:
            under = facets(scene, rectangle(x0, x1, -half_ridge, half_ridge)).values()
            found[f"ridge{row}"] = _solid((facet + ridge for facet in under), lambda top: top - ridge)
    return found | {"spacer": _spacer(near, max(ys[len(ys) // 2], TOE_Y_MM + 5)), scene.object_shape: _object(scene)}


def stl(name: str, triangles: Array) -> bytes:
    """Binary STL of a part as it lies on the bed: the ridge on its side, the others upright."""
    if name.startswith("ridge"):
        triangles = triangles[..., [0, 2, 1]] * [1, 1, -1]
    triangles = triangles - triangles.min((0, 1))
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    records = (struct.pack("<12f2x", *n, *corners.flat) for n, corners in zip(normals, triangles, strict=True))
    return struct.pack("<80sI", f"sparse_robot {name}, in mm".encode(), len(triangles)) + b"".join(records)


def _spacer(near: float, half_width: float) -> Array:
    """Grooves mark the centre line and the middle of each toe."""
    across = [(-half_width, 0.0)]
    for y in (-TOE_Y_MM, 0, TOE_Y_MM):
        across += [(y - _GROOVE_MM, 0), (y, -_GROOVE_MM), (y + _GROOVE_MM, 0)]
    strips = itertools.pairwise([*across, (half_width, 0)])
    tops = (np.c_[rectangle(BASE_FRONT_MM, near, y0, y1), [z0, z0, z1, z1]] for (y0, z0), (y1, z1) in strips)
    return _solid(tops, _on_table)


def _object(scene: Scene) -> Array:
    radius, turn = scene.object_width_m * MM / 2, np.linspace(0, math.tau, 96, endpoint=False)
    plan = radius * (rectangle(-1, 1, -1, 1) if scene.object_shape == "cube" else np.c_[np.cos(turn), np.sin(turn)])
    return _solid([np.c_[plan, np.full(len(plan), scene.object_height_m * MM)]], lambda top: top * [1, 1, 0])


def _on_table(top: Array) -> Array:
    return top * [1, 1, 0] - [0, 0, FLOOR_THICKNESS_MM]


def _solid(tops: Iterable[Array], under: Callable[[Array], Array]) -> Array:
    """Closes convex facets that meet edge to edge with their image under `under`, and a side at every free edge."""
    fans = np.array([top[[0, i, i + 1]] for top in tops for i in range(1, len(top) - 1)])
    edges = dict.fromkeys((tuple(fan[i - 1]), tuple(fan[i])) for fan in fans for i in range(3))
    a, b = np.array([edge for edge in edges if edge[::-1] not in edges]).swapaxes(0, 1)
    sides = np.stack([b, a, under(a)], 1), np.stack([b, under(a), under(b)], 1)
    return np.concatenate([fans, under(fans)[:, ::-1], *sides])
