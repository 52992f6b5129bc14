"""A webcam in the twin: whole frames with shadows, blur, noise and JPEG's losses."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.sim.bodies import OBJECT_RGBA
from sparse_robot.sim.bullet import Bullet
from sparse_robot.sim.ray_caster import RayCaster, Solid
from sparse_robot.sim.scene import Scene
from sparse_robot.sim.twin import Twin
from sparse_robot.vision.camera import to_jpeg
from sparse_robot.vision.colour import mean_colour
from sparse_robot.vision.settings import Lens
from sparse_robot.vision.viewpoint import Viewpoint

LENS = Lens.plain((320, 240), 300)
OBJECT_COLOUR = mean_colour(np.array([OBJECT_RGBA[2::-1]]))
_NOISE = 3.0  # of 255
_BLUR_PIXELS = 0.7
_INK = (0.1, 0.1, 0.1)

Poses = dict[tuple[int, int], tuple[Sequence[float], Sequence[float]]]
"""A position and a quaternion, by body and link."""


def usual_viewpoint(scene: Scene, lens: Lens = LENS, rng: np.random.Generator | None = None) -> Viewpoint:
    """With `rng`, as somebody would place it by eye."""
    off = rng.uniform(-1, 1, 7) if rng else np.zeros(7)
    target = np.array([scene.centre_x_m, 0, 0.02]) + off[:3] * 0.015
    return Viewpoint.looking_at(
        lens, np.array(scene.camera_position) + off[3:6] * [0.02, 0.05, 0.02], target, off[6] / 15
    )


def _rotation(bullet: Bullet, quaternion: Sequence[float]) -> Array:
    return np.reshape(bullet.getMatrixFromQuaternion(quaternion), (3, 3))


class Webcam:
    """A frame is drawn only when somebody wants it, from poses that were noted at its time."""

    def __init__(self, twin: Twin, viewpoint: Viewpoint) -> None:
        self._twin, self._bullet = twin, twin.bullet
        self.light_bgr, self.towards_light, self.shadow = np.ones(3), np.array([0.3, -0.45, 0.84]), 0.35
        self._shapes: dict[int, list[tuple[int, Solid]]] = {}
        self.aim(viewpoint)
        width, height = viewpoint.size
        self._noise = np.random.default_rng(0).normal(0, _NOISE, 2 * width * height * 3).round().astype(np.int8)

    def aim(self, viewpoint: Viewpoint) -> None:
        """Also after the tray has moved."""
        self.viewpoint, twin = viewpoint, self._twin
        tray = self._solids({(body, -1): self._bullet.getBasePositionAndOrientation(body) for body in twin.tray})
        dot = Solid.box([0.005, 0.005, 0.0002], _INK)
        marks = [dot.moved(np.array([x, y, 0]) + twin.tray_shift, np.eye(3)) for x, y in twin.scene.marks()]
        self._caster = RayCaster(viewpoint, tray + marks)

    def note_poses(self) -> Poses:
        bullet, arm = self._bullet, self._twin.arm.body
        links = bullet.getLinkStates(arm, range(6), computeForwardKinematics=True)
        poses: Poses = {(arm, link): state[4:6] for link, state in enumerate(links)}
        loose = {(body, -1): bullet.getBasePositionAndOrientation(body) for body in self._twin.loose}
        return poses | loose | {(arm, -1): ((0, 0, 0), (0, 0, 0, 1))}

    def jpeg(self, poses: Poses, rng: np.random.Generator) -> bytes:
        solids = self._solids(poses)
        image = self._caster.draw(solids).lit(self.towards_light, self.light_bgr)
        image = cv2.GaussianBlur(cv2.multiply(image, self._shadows(solids), scale=1 / 255), (3, 3), _BLUR_PIXELS)
        noise = self._noise[(start := rng.integers(image.size)) : start + image.size].reshape(image.shape)
        image = cv2.add(image, noise, dtype=cv2.CV_8U)
        size = self.viewpoint.lens.size
        return to_jpeg(image if size == self.viewpoint.size else cv2.resize(image, size))

    def _shadows(self, solids: list[Solid]) -> Array:
        """As they fall on the floor. They also darken whatever stands in front of them."""
        corners = np.array([solid.centre + solid.corners for solid in solids])
        on_floor = corners - corners[..., 2:] * self.towards_light / self.towards_light[2]
        shade = np.full(self.viewpoint.size[::-1], 255, np.uint8)
        for outline in self.viewpoint.pixels(on_floor).clip(-1e4, 1e4).astype(np.int32):
            cv2.fillConvexPoly(shade, cv2.convexHull(outline), (255 * (1 - self.shadow),))
        return cv2.cvtColor(cv2.blur(shade, (5, 5)), cv2.COLOR_GRAY2BGR)

    def _solids(self, poses: Poses) -> list[Solid]:
        for body in {body for body, _ in poses} - self._shapes.keys():
            self._shapes[body] = [(shape[1], self._solid(shape)) for shape in self._bullet.getVisualShapeData(body)]
        return [
            solid.moved(np.array(position), _rotation(self._bullet, quaternion))
            for (body, link), (position, quaternion) in poses.items()
            for its_link, solid in self._shapes[body]
            if its_link == link
        ]

    def _solid(self, shape: tuple[Any, ...]) -> Solid:
        _, _, kind, size, _, position, quaternion, rgba = shape[:8]
        solid = Solid.box(size, rgba) if kind == self._bullet.GEOM_BOX else Solid.cylinder(size[0], size[1], rgba)
        return solid.moved(np.array(position), _rotation(self._bullet, quaternion))
