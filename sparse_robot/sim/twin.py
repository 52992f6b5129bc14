"""One simulated rig: arm, tray and object."""

import numpy as np

from sparse_robot.arm.so101.servo import STIFFNESS_NM_PER_RAD
from sparse_robot.arrays import Array
from sparse_robot.sim.bodies import build_object, build_tray
from sparse_robot.sim.bullet import Bullet
from sparse_robot.sim.scene import Scene
from sparse_robot.sim.soft_arm import FINGER_LINKS, PHYSICS_STEP_S, SoftArm

_MOST_OFFSETS_RAD = np.radians([0.7, 0.5, 0.5, 0.7, 3, 0])
_WATCHING_SPEED = 4  # times real time, at most, in the window
_FRAME_WIDTH, _FRAME_HEIGHT = 400, 300


class Twin:
    """`arm` is what a real rig offers. The rest is simulator truth, which training sees only through a sensor."""

    def __init__(self, scene: Scene, period_s: float, gui: bool = False) -> None:
        self.bullet = bullet = Bullet(gui)
        bullet.setGravity(0, 0, -9.81)
        bullet.setPhysicsEngineParameter(
            fixedTimeStep=PHYSICS_STEP_S, numSolverIterations=50, deterministicOverlappingPairs=1
        )
        self.scene, self.tray, self.tray_shift = scene, build_tray(bullet, scene), np.zeros(3)
        self._object = build_object(bullet, scene)
        self.loose = [self._object]
        self.arm = SoftArm(bullet, period_s)
        self._untouched = bullet.saveState()
        self._looking_at = [scene.centre_x_m - 0.02, 0, 0.06]
        if gui:
            self.arm.pause_s = PHYSICS_STEP_S / _WATCHING_SPEED
            bullet.configureDebugVisualizer(bullet.COV_ENABLE_GUI, 0)
            bullet.resetDebugVisualizerCamera(0.4, 60, -35, self._looking_at)

    def arrange(self, joints: Array, position: Array, yaw: float) -> None:
        """Put arm and object somewhere, at rest."""
        orientation = self.bullet.getQuaternionFromEuler([0, 0, yaw])
        self.restore(np.concatenate([joints, np.zeros(6), position, orientation, np.zeros(6)]))

    def place_object(self, position: Array, yaw: float = 0) -> None:
        orientation = self.bullet.getQuaternionFromEuler([0, 0, yaw])
        self.bullet.resetBasePositionAndOrientation(self._object, position, orientation)

    def add_look_alike(self, position: Array, rgba: tuple[float, ...]) -> None:
        self.loose.append(body := build_object(self.bullet, self.scene, rgba))
        self.bullet.resetBasePositionAndOrientation(body, position, [0, 0, 0, 1])
        self._untouched = self.bullet.saveState()

    def shift_tray(self, way: Array) -> None:
        self.tray_shift = self.tray_shift + way
        for body in self.tray[1:] + self.loose:
            position, orientation = self.bullet.getBasePositionAndOrientation(body)
            self.bullet.resetBasePositionAndOrientation(body, position + way, orientation)

    def set_friction(self, fingers: float, object_share: float = 1.0) -> None:
        """`object_share` scales the object's friction against the tray."""
        self.bullet.changeDynamics(self._object, -1, lateralFriction=object_share)
        for link in FINGER_LINKS:
            self.bullet.changeDynamics(self.arm.body, link, lateralFriction=fingers / object_share)

    def vary(self, rng: np.random.Generator) -> None:
        """Other friction and stiffness, and joints as far off as a careless `setup` would leave them."""
        self.set_friction(rng.uniform(0.6, 1.8), rng.uniform(0.6, 1.4))
        self.arm.stiffness = STIFFNESS_NM_PER_RAD * rng.uniform(0.7, 1.4)
        self.arm.offsets = rng.uniform(-1, 1, 6) * _MOST_OFFSETS_RAD

    def snapshot(self) -> Array:
        pose, speeds = self.bullet.getBasePositionAndOrientation, self.bullet.getBaseVelocity
        return np.concatenate([*self.arm.state(), *pose(self._object), *speeds(self._object)])

    def restore(self, snapshot: Array) -> None:
        angles, speeds, position, orientation, linear, angular = np.split(snapshot, [6, 12, 15, 19, 22])
        self.bullet.restoreState(self._untouched)  # drops remembered contacts, so the past has no effect
        self.arm.place(angles, speeds)
        self.bullet.resetBasePositionAndOrientation(self._object, position, orientation)
        self.bullet.resetBaseVelocity(self._object, linear, angular)
        self.bullet.setCollisionFilterGroupMask(self._object, -1, 1, -1)  # the default, but it empties pair caches
        self.bullet.performCollisionDetection()

    def object_position(self) -> Array:
        return np.array(self.bullet.getBasePositionAndOrientation(self._object)[0])

    def object_is_in_view(self) -> bool:
        return bool(self.bullet.rayTest(self.scene.camera_position, self.object_position())[0][0] == self._object)

    def object_speed(self) -> float:
        return float(np.linalg.norm(self.bullet.getBaseVelocity(self._object)[0]))

    def fingers_touching(self) -> int:
        contacts = self.bullet.getContactPoints(self.arm.body, self._object)
        return len({contact[3] for contact in contacts if contact[9] > 0}.intersection(FINGER_LINKS))

    def render(self) -> Array:
        view = self.bullet.computeViewMatrixFromYawPitchRoll(self._looking_at, 0.45, 60, -35, 0, 2)
        lens = self.bullet.computeProjectionMatrixFOV(45, _FRAME_WIDTH / _FRAME_HEIGHT, 0.05, 2)
        pixels = self.bullet.getCameraImage(
            _FRAME_WIDTH, _FRAME_HEIGHT, view, lens, lightDirection=[1, -0.5, 2], renderer=self.bullet.ER_TINY_RENDERER
        )[2]
        return np.asarray(pixels, np.uint8).reshape(_FRAME_HEIGHT, _FRAME_WIDTH, 4)[..., :3].copy()

    def close(self) -> None:
        if self.bullet.isConnected():
            self.bullet.disconnect()
