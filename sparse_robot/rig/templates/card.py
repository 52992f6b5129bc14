"""The flat pieces of the card tray, seen from above with the arm on the left."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.rig.templates.surface import BASE_FRONT_MM, MM, OUTWARD, TOE_Y_MM, facets, rectangle, rim
from sparse_robot.sim.scene import RIDGE_WIDTH_M, Scene

Kind = Literal["cut", "fold", "guide", "dot"]
_TAB_MM = 10
_HALF_TONGUE_MM = 45


@dataclass
class Piece:
    lines: list[tuple[Kind, Array]] = field(default_factory=list)
    labels: list[tuple[Array, str]] = field(default_factory=list)

    def draw(self, kind: Kind, *points: Array | tuple[float, float], closed: bool = False) -> None:
        self.lines.append((kind, np.array(points + points[:1] * closed, float)[:, :2]))

    def write(self, at: Array | tuple[float, float], text: str) -> None:
        self.labels.append((np.array(at[:2], float), text))

    def bounds(self) -> tuple[Array, Array]:
        """The least corner, and the size."""
        points = np.concatenate([points for _, points in self.lines])
        return points.min(0), np.ptp(points, axis=0)


def floor(scene: Scene) -> Piece:
    piece, corners = Piece(), facets(scene)["floor"]
    near, far = corners[:, 0].min(), corners[:, 0].max()
    piece.draw("cut", *corners, closed=True)
    for y in (-RIDGE_WIDTH_M * MM / 2, RIDGE_WIDTH_M * MM / 2) if scene.ridge_height_m else (0,):
        piece.draw("guide", (near, y), (far, y))
    for number, (x, y) in enumerate(np.array(scene.marks()) * MM, 1):
        piece.draw("guide", (near, y), (far, y))
        piece.draw("dot", (x, y))
        piece.write((x + 4, y + 4), str(number))
    piece.write((near + 10, 12), "← arm")
    return piece


def board(scene: Scene) -> Piece:
    piece, (near, far, side), front = Piece(), rim(scene), BASE_FRONT_MM
    left = [(front, _HALF_TONGUE_MM), (near, _HALF_TONGUE_MM), (near, side), (far, side)]
    piece.draw("cut", *left, *((x, -y) for x, y in reversed(left)), closed=True)
    piece.draw("guide", *facets(scene)["floor"], closed=True)
    piece.write((scene.centre_x_m * MM, 15), "the floor goes here")
    for y, end, text in ((0, far, "centre line"), (TOE_Y_MM, front + 20, "toe"), (-TOE_Y_MM, front + 20, "toe")):
        piece.draw("guide", (front, y), (end, y))
        piece.write((front + 12, y + 3), text)
    for name, tip, heel, _ in _prop_places(scene):
        piece.draw("guide", tip, heel)
        piece.write((tip + heel) / 2 + [0, 3], f"{name} prop")
    return piece


def net(scene: Scene) -> Piece:
    """The floor, with each wall turned down flat about its foot."""
    piece = Piece()
    for name, corners in facets(scene).items():
        flat = corners[:, :2] + np.outer(corners[:, 2], OUTWARD.get(name, (0, 0))) * math.tan(scene.wall_slope_rad / 2)
        for i in range(len(flat)):
            if name == "floor" or corners[[i - 1, i], 2].any():
                piece.draw("fold" if name == "floor" else "cut", flat[i - 1], flat[i])
        piece.write(flat.mean(0) + [0, 15], name if name == "floor" else f"{name} wall")
    points = np.concatenate([points for _, points in piece.lines])
    piece.draw("guide", (points[:, 0].min(), 0), (points[:, 0].max(), 0))
    return piece


def small_pieces(scene: Scene) -> list[Piece]:
    props = [_prop(name, math.dist(tip, heel), height) for name, tip, heel, height in _prop_places(scene)]
    return [*([_ridge(scene)] if scene.ridge_height_m else []), *props, *(_corner_tab() for _ in range(8))]


def _prop_places(scene: Scene) -> list[tuple[str, Array, Array, float]]:
    """Each prop's wall, its ends on the board, and its height."""
    places, half = [], np.array([scene.half_depth_m, scene.half_width_m]) * MM
    for name, (dx, dy) in sorted(OUTWARD.items(), key=lambda wall: wall[0] == "near"):
        height = (scene.near_wall_height_m if name == "near" else scene.wall_height_m) * MM
        for along in (-0.9, 0, 0.9) if dx else (-0.9, 0.9):
            tip = half * (dx or along, dy or along) + [scene.centre_x_m * MM, 0]
            places.append((name, tip, tip + np.array([dx, dy]) * height / math.tan(scene.wall_slope_rad), height))
    return places


def _prop(name: str, run: float, height: float) -> Piece:
    """Its tabs stop short of the tip, where there is no room for them."""
    piece, tip, heel, top = Piece(), np.zeros(2), np.array([run, 0]), np.array([run, height])
    for end, out in ((heel, np.array([0, -1])), (top, np.array([-height, run]) / math.hypot(run, height))):
        piece.draw("cut", tip, 0.3 * end, 0.4 * end + _TAB_MM * out, 0.9 * end + _TAB_MM * out, end)
        piece.draw("fold", 0.3 * end, end)
        piece.write(0.65 * end + _TAB_MM / 2 * out, "glue")
    piece.draw("cut", heel, top)
    piece.write((0.72 * run, 0.3 * height), f"{name} prop")
    return piece


def _corner_tab() -> Piece:
    piece = Piece()
    piece.draw("cut", *rectangle(-_TAB_MM, _TAB_MM, 0, 20), closed=True)
    piece.draw("fold", (0, 0), (0, 20))
    piece.write((0, 10), "corner\ntab")
    return piece


def _ridge(scene: Scene) -> Piece:
    """Its side view, stood on end to fit a page."""
    piece, height = Piece(), scene.ridge_height_m * MM
    near, far, _ = rim(scene)
    strip = np.concatenate(list(facets(scene, rectangle(near, far, 0, 1)).values()))
    under = np.unique(strip[:, [0, 2]], axis=0)[:, ::-1]
    piece.draw("cut", *under, *(under[::-1] + [height, 0]), closed=True)
    piece.write((height / 2, scene.centre_x_m * MM), f"ridge:\nlayers of\nboard,\n{RIDGE_WIDTH_M * MM:g} mm\nin all")
    return piece
