"""The tray and the object in it."""

import math
from dataclasses import dataclass
from typing import Literal

from sparse_robot.sim.bullet import Bullet

_SLAB_M = 0.02  # thick enough that nothing tunnels through
_WALL_HEIGHT_M = 0.035
_RIDGE_WIDTH_M = 0.004
# PyBullet multiplies the two bodies' coefficients; the object's is 1.
_FLOOR_FRICTION = 0.4
_WALL_FRICTION = 0.08
# With its true inertia, so small a body spins in the grip because the solver has not converged. This
# gives the grasps of a solver that costs 15 times as much (480 Hz, 500 iterations).
_INERTIA_FACTOR = 4


@dataclass(frozen=True)
class Scene:
    """A flat floor at the height of the arm's base, whose slippery sloping walls return the object to it."""

    centre_x_m: float
    half_depth_m: float  # along x, away from the arm
    half_width_m: float
    wall_slope_rad: float
    ridge_height_m: float  # across the middle, at y = 0; 0 for none
    object_shape: Literal["cube", "puck"]
    object_width_m: float
    object_height_m: float
    object_mass_kg: float

    @property
    def wall_run_m(self) -> float:
        return _WALL_HEIGHT_M / math.tan(self.wall_slope_rad)

    def contains(self, x: float, y: float) -> bool:
        """Whether a point is inside the rim."""
        return max(abs(x - self.centre_x_m) - self.half_depth_m, abs(y) - self.half_width_m) < self.wall_run_m


def build_tray(bullet: Bullet, scene: Scene) -> None:
    def slab(half: list[float], at: list[float], tilt: list[float], friction: float, grey: float) -> None:
        body = bullet.createMultiBody(
            0,
            bullet.createCollisionShape(bullet.GEOM_BOX, halfExtents=half),
            bullet.createVisualShape(bullet.GEOM_BOX, halfExtents=half, rgbaColor=[grey, grey, grey + 0.03, 1]),
            at,
            bullet.getQuaternionFromEuler(tilt),
        )
        bullet.changeDynamics(body, -1, lateralFriction=friction)

    x, slope, thick = scene.centre_x_m, scene.wall_slope_rad, _SLAB_M / 2
    run = scene.wall_run_m
    half_slant = _WALL_HEIGHT_M / math.sin(slope) / 2
    outward, height = run / 2 + thick * math.sin(slope), _WALL_HEIGHT_M / 2 - thick * math.cos(slope)
    depth, width = scene.half_depth_m, scene.half_width_m
    slab([0.6, 0.6, thick], [x, 0, -thick], [0, 0, 0], _FLOOR_FRICTION, 0.9)
    for side in (-1, 1):
        at = [x + side * (depth + outward), 0, height]
        slab([half_slant, width + run, thick], at, [0, -side * slope, 0], _WALL_FRICTION, 0.65)
        at = [x, side * (width + outward), height]
        slab([depth + run, half_slant, thick], at, [side * slope, 0, 0], _WALL_FRICTION, 0.65)
    if scene.ridge_height_m:
        half_height = scene.ridge_height_m / 2
        slab([depth + run, _RIDGE_WIDTH_M / 2, half_height], [x, 0, half_height], [0, 0, 0], _WALL_FRICTION, 0.4)


def build_object(bullet: Bullet, scene: Scene) -> int:
    radius, height, red = scene.object_width_m / 2, scene.object_height_m, [0.85, 0.1, 0.1, 1]
    if scene.object_shape == "cube":
        half = [radius, radius, height / 2]
        collision = bullet.createCollisionShape(bullet.GEOM_BOX, halfExtents=half)
        visual = bullet.createVisualShape(bullet.GEOM_BOX, halfExtents=half, rgbaColor=red)
    else:
        collision = bullet.createCollisionShape(bullet.GEOM_CYLINDER, radius=radius, height=height)
        visual = bullet.createVisualShape(bullet.GEOM_CYLINDER, radius=radius, length=height, rgbaColor=red)
    body: int = bullet.createMultiBody(scene.object_mass_kg, collision, visual)
    inertia = [_INERTIA_FACTOR * moment for moment in bullet.getDynamicsInfo(body, -1)[2]]
    bullet.changeDynamics(body, -1, lateralFriction=1.0, localInertiaDiagonal=inertia)
    return body
