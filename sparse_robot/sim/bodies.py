"""Builds a scene in PyBullet."""

import math

from sparse_robot.sim.bullet import Bullet
from sparse_robot.sim.scene import RIDGE_WIDTH_M, Scene

OBJECT_RGBA = (0.85, 0.1, 0.1, 1)
_SLAB_M = 0.02  # thick enough that nothing tunnels through
# PyBullet multiplies the two bodies' coefficients; the object's is 1.
_FLOOR_FRICTION = 0.4
_WALL_FRICTION = 0.08
# With its true inertia, so small a body spins in the grip because the solver has not converged. This
# gives the grasps of a solver that costs 15 times as much (480 Hz, 500 iterations).
_INERTIA_FACTOR = 4


def build_tray(bullet: Bullet, scene: Scene) -> list[int]:
    """Returns its bodies, the floor first."""
    bodies = []

    def slab(half: list[float], at: list[float], tilt: list[float], friction: float, grey: float) -> None:
        body = bullet.createMultiBody(
            0,
            bullet.createCollisionShape(bullet.GEOM_BOX, halfExtents=half),
            bullet.createVisualShape(bullet.GEOM_BOX, halfExtents=half, rgbaColor=[grey, grey, grey + 0.03, 1]),
            at,
            bullet.getQuaternionFromEuler(tilt),
        )
        bullet.changeDynamics(body, -1, lateralFriction=friction)
        bodies.append(body)

    x, slope, thick = scene.centre_x_m, scene.wall_slope_rad, _SLAB_M / 2

    def ramp(height: float) -> tuple[float, float, float]:
        """Half its slant, and where its slab's centre is: beyond the floor's edge, and up."""
        half_slant = height / math.sin(slope) / 2
        beyond = half_slant * math.cos(slope) + thick * math.sin(slope)
        return half_slant, beyond, height / 2 - thick * math.cos(slope)

    near, far, half_width = scene.rim
    middle, half_depth = (near + far) / 2, (far - near) / 2
    slab([0.6, 0.6, thick], [x, 0, -thick], [0, 0, 0], _FLOOR_FRICTION, 0.9)
    for side, height in ((-1, scene.near_wall_height_m), (1, scene.wall_height_m)):
        half_slant, beyond, up = ramp(scene.wall_height_m)
        at = [middle, side * (scene.half_width_m + beyond), up]
        slab([half_depth, half_slant, thick], at, [side * slope, 0, 0], _WALL_FRICTION, 0.65)
        half_slant, beyond, up = ramp(height)
        at = [x + side * (scene.half_depth_m + beyond), 0, up]
        slab([half_slant, half_width, thick], at, [0, -side * slope, 0], _WALL_FRICTION, 0.65)
        if scene.ridge_height_m:  # it climbs these two walls, or the object could be slid around its ends
            at[2] += scene.ridge_height_m
            slab([half_slant, RIDGE_WIDTH_M / 2, thick], at, [0, -side * slope, 0], _WALL_FRICTION, 0.4)
    if scene.ridge_height_m:
        up = scene.ridge_height_m / 2
        slab([half_depth, RIDGE_WIDTH_M / 2, up], [middle, 0, up], [0, 0, 0], _WALL_FRICTION, 0.4)
    return bodies


def build_object(bullet: Bullet, scene: Scene, rgba: tuple[float, ...] = OBJECT_RGBA) -> int:
    radius, height = scene.object_width_m / 2, scene.object_height_m
    if scene.object_shape == "cube":
        half = [radius, radius, height / 2]
        collision = bullet.createCollisionShape(bullet.GEOM_BOX, halfExtents=half)
        visual = bullet.createVisualShape(bullet.GEOM_BOX, halfExtents=half, rgbaColor=rgba)
    else:
        collision = bullet.createCollisionShape(bullet.GEOM_CYLINDER, radius=radius, height=height)
        visual = bullet.createVisualShape(bullet.GEOM_CYLINDER, radius=radius, length=height, rgbaColor=rgba)
    body: int = bullet.createMultiBody(scene.object_mass_kg, collision, visual)
    inertia = [_INERTIA_FACTOR * moment for moment in bullet.getDynamicsInfo(body, -1)[2]]
    bullet.changeDynamics(body, -1, lateralFriction=1.0, localInertiaDiagonal=inertia)
    return body
