"""Draws convex solids through any lens, in a tenth of the time that PyBullet's software renderer takes.

A solid is the overlap of slabs, so a ray is inside it from its last entry into one until its first exit.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.vision.viewpoint import Viewpoint

_SIGNS = np.array(list(itertools.product((-1, 1), repeat=3)))
_ROUND_SLABS = 8
_AMBIENT = 0.6


class Solid(NamedTuple):
    """`normals` and `half_widths` give its slabs, and `corners` a box around it. All are from its centre."""

    centre: Array
    normals: Array
    half_widths: Array
    corners: Array
    bgr: Array

    @classmethod
    def box(cls, size: Sequence[float], rgb: Sequence[float]) -> "Solid":
        half = np.array(size) / 2
        return cls(np.zeros(3), np.eye(3), half, _SIGNS * half, np.array(rgb[2::-1]))

    @classmethod
    def cylinder(cls, height: float, radius: float, rgb: Sequence[float]) -> "Solid":
        angles = np.arange(_ROUND_SLABS) * np.pi / _ROUND_SLABS
        normals = np.vstack([np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1), [0, 0, 1]])
        half_widths = np.array([radius] * _ROUND_SLABS + [height / 2])
        return cls.box([2 * radius, 2 * radius, height], rgb)._replace(normals=normals, half_widths=half_widths)

    def moved(self, position: Array, rotation: Array) -> "Solid":
        centre, normals, corners = (each @ rotation.T for each in (self.centre, self.normals, self.corners))
        return Solid(position + centre, normals, self.half_widths, corners, self.bgr)


class Drawing(NamedTuple):
    """Each pixel has a depth and the number of a face. Each face has a colour and a normal."""

    depths: Array
    faces: Array
    colours: list[Array]
    normals: list[Array]

    def lit(self, towards_light: Array, light_bgr: Array) -> Array:
        shades = _AMBIENT + (1 - _AMBIENT) * np.maximum(np.array(self.normals) @ towards_light, 0)
        palette = np.zeros((256, 1, 3), np.uint8)
        palette[: len(shades), 0] = np.minimum(255 * np.array(self.colours) * shades[:, None] * light_bgr, 255)
        return cv2.applyColorMap(self.faces, palette)


class RayCaster:
    def __init__(self, viewpoint: Viewpoint, fixed: Sequence[Solid]) -> None:
        """The fixed solids are drawn once."""
        self._viewpoint, (width, height) = viewpoint, viewpoint.size
        rays = viewpoint.rays(np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1))
        self._rays = np.ascontiguousarray(rays.transpose(2, 0, 1), np.float32)
        depths, faces = np.full((height, width), np.inf, np.float32), np.zeros((height, width), np.uint8)
        self._background = Drawing(depths, faces, [np.full(3, 0.5)], [np.zeros(3)])
        for solid in fixed:
            self._add(self._background, solid, np.s_[:, :])

    def draw(self, solids: Sequence[Solid]) -> Drawing:
        depths, faces, colours, normals = self._background
        drawing = Drawing(depths.copy(), faces.copy(), [*colours], [*normals])
        pixels = self._viewpoint.pixels(np.array([solid.centre + solid.corners for solid in solids])).clip(0, 1e4)
        windows = np.concatenate([pixels.min(axis=1), pixels.max(axis=1) + 2], axis=1).astype(int).tolist()
        for solid, (left, top, right, bottom) in zip(solids, windows, strict=True):
            self._add(drawing, solid, np.s_[top:bottom, left:right])
        return drawing

    def _add(self, drawing: Drawing, solid: Solid, window: tuple[slice, slice]) -> None:
        depths, normals = drawing.depths[window], solid.normals.astype(np.float32)
        eye = (solid.normals @ (self._viewpoint.position - solid.centre)).astype(np.float32)[:, None]
        with np.errstate(divide="ignore", invalid="ignore"):
            slowness = 1 / (normals @ self._rays[:, *window].reshape(3, -1))
            middles, halves = -eye * slowness, solid.half_widths.astype(np.float32)[:, None] * np.abs(slowness)
            entries = middles - halves
            entry = entries.max(axis=0)
            hits = np.flatnonzero((entry > 0) & (entry < np.minimum((middles + halves).min(axis=0), depths.ravel())))
        rows, columns = np.divmod(hits, max(depths.shape[1], 1))
        depths[rows, columns] = entry[hits]
        drawing.faces[window][rows, columns] = len(drawing.colours) + entries.take(hits, axis=1).argmax(axis=0)
        drawing.colours.extend([solid.bgr] * len(normals))
        drawing.normals.extend(normals * np.sign(eye))
