"""Between points in the base's frame and pixels at the working size."""

import cv2
import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.vision.settings import Lens


class Viewpoint:
    def __init__(self, lens: Lens, position: Array, rotation: Array) -> None:
        self.lens, self.position, self.rotation = lens, np.array(position, float), np.array(rotation, float)
        working = lens.working()
        (focal_x, focal_y), (centre_x, centre_y), self.size = working.focal, working.centre, working.size
        self._matrix = np.array([[focal_x, 0, centre_x], [0, focal_y, centre_y], [0, 0, 1]])
        self._distortion = np.array(lens.distortion or (0, 0, 0, 0), float)
        self._model = cv2.fisheye if lens.is_fisheye else cv2
        self._axes = cv2.Rodrigues(self.rotation)[0]
        self._translation = -self._axes @ self.position

    @classmethod
    def looking_at(cls, lens: Lens, position: Array, target: Array, roll_rad: float = 0) -> "Viewpoint":
        forward = (target - position) / np.linalg.norm(target - position)
        right = np.cross(forward, [0, 0, 1])
        right /= np.linalg.norm(right)
        axes = cv2.Rodrigues(np.array([0.0, 0.0, roll_rad]))[0] @ np.array([right, np.cross(forward, right), forward])
        return cls(lens, position, cv2.Rodrigues(axes)[0].ravel())

    def moved(self, way: Array) -> "Viewpoint":
        return Viewpoint(self.lens, self.position + way, self.rotation)

    def pixels(self, points: Array) -> Array:
        shaped = np.ascontiguousarray(points, float).reshape(-1, 1, 3)
        found = self._model.projectPoints(shaped, self.rotation, self._translation, self._matrix, self._distortion)[0]
        return found.reshape(*points.shape[:-1], 2)

    def rays(self, pixels: Array) -> Array:
        """Directions, scaled to a depth of 1."""
        shaped = np.ascontiguousarray(pixels, float).reshape(-1, 1, 2)
        flat = self._model.undistortPoints(shaped, self._matrix, self._distortion)[:, 0]
        return (flat @ self._axes[:2] + self._axes[2]).reshape(*pixels.shape[:-1], 3)

    def on_plane(self, pixels: Array, axis: int, level: Array | float) -> Array:
        """The points that the pixels show, given one of their coordinates."""
        rays = self.rays(pixels)
        return self.position + rays * ((level - self.position[axis]) / rays[..., axis])[..., None]

    def region(self, points: Array) -> Array:
        """A mask of the points' convex hull."""
        mask = np.zeros(self.size[::-1], np.uint8)
        return cv2.fillConvexPoly(mask, cv2.convexHull(self.pixels(points).clip(-1e4, 1e4).astype(np.int32)), (255,))
