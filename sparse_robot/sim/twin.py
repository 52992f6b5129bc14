"""One simulated rig: arm, tray, object and sensor."""

import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.sim.bodies import build_object, build_tray
from sparse_robot.sim.bullet import Bullet
from sparse_robot.sim.object_sensor import ObjectSensor
from sparse_robot.sim.scene import Scene
from sparse_robot.sim.soft_arm import FINGER_LINKS, PHYSICS_STEP_S, SoftArm

_CAMERA_OFFSET_M = 0.32  # forward and up: 0.45 m from the tray, in front, at 45 degrees
_WATCHING_SPEED = 4  # times real time, at most, in the window
_FRAME_WIDTH, _FRAME_HEIGHT = 400, 300


class Twin:
    """`arm` and `sensor` are what a real rig offers. The rest is simulator truth, never for training."""

    def __init__(self, scene: Scene, period_s: float, gui: bool = False) -> None:
        self._bullet = bullet = Bullet(gui)
        bullet.setGravity(0, 0, -9.81)
        bullet.setPhysicsEngineParameter(
            fixedTimeStep=PHYSICS_STEP_S, numSolverIterations=50, deterministicOverlappingPairs=1
        )
        build_tray(bullet, scene)
        self._object = build_object(bullet, scene)
        self.arm = SoftArm(bullet, period_s)
        self.sensor = ObjectSensor(bullet, self._object, [scene.centre_x_m + _CAMERA_OFFSET_M, 0, _CAMERA_OFFSET_M])
        self._untouched = bullet.saveState()
        self._looking_at = [scene.centre_x_m - 0.02, 0, 0.06]
        if gui:
            self.arm.pause_s = PHYSICS_STEP_S / _WATCHING_SPEED
            bullet.configureDebugVisualizer(bullet.COV_ENABLE_GUI, 0)
            bullet.resetDebugVisualizerCamera(0.4, 60, -35, self._looking_at)

    def arrange(self, joints: Array, position: Array, yaw: float) -> None:
        """Put arm and object somewhere, at rest."""
        orientation = self._bullet.getQuaternionFromEuler([0, 0, yaw])
        self.restore(np.concatenate([joints, np.zeros(6), position, orientation, np.zeros(6)]))

    def place_object(self, position: Array) -> None:
        self._bullet.resetBasePositionAndOrientation(self._object, position, [0, 0, 0, 1])

    def snapshot(self) -> Array:
        pose, speeds = self._bullet.getBasePositionAndOrientation, self._bullet.getBaseVelocity
        return np.concatenate([*self.arm.state(), *pose(self._object), *speeds(self._object)])

    def restore(self, snapshot: Array) -> None:
        angles, speeds, position, orientation, linear, angular = np.split(snapshot, [6, 12, 15, 19, 22])
        self._bullet.restoreState(self._untouched)  # drops remembered contacts, so the past has no effect
        self.arm.place(angles, speeds)
        self._bullet.resetBasePositionAndOrientation(self._object, position, orientation)
        self._bullet.resetBaseVelocity(self._object, linear, angular)
        self._bullet.setCollisionFilterGroupMask(self._object, -1, 1, -1)  # the default, but it empties pair caches
        self._bullet.performCollisionDetection()
        self.sensor.clear()

    def object_position(self) -> Array:
        return np.array(self._bullet.getBasePositionAndOrientation(self._object)[0])

    def object_speed(self) -> float:
        return float(np.linalg.norm(self._bullet.getBaseVelocity(self._object)[0]))

    def fingers_touching(self) -> int:
        contacts = self._bullet.getContactPoints(self.arm.body, self._object)
        return len({contact[3] for contact in contacts if contact[9] > 0}.intersection(FINGER_LINKS))

    def render(self) -> Array:
        view = self._bullet.computeViewMatrixFromYawPitchRoll(self._looking_at, 0.45, 60, -35, 0, 2)
        lens = self._bullet.computeProjectionMatrixFOV(45, _FRAME_WIDTH / _FRAME_HEIGHT, 0.05, 2)
        pixels = self._bullet.getCameraImage(
            _FRAME_WIDTH, _FRAME_HEIGHT, view, lens, lightDirection=[1, -0.5, 2], renderer=self._bullet.ER_TINY_RENDERER
        )[2]
        return np.asarray(pixels, np.uint8).reshape(_FRAME_HEIGHT, _FRAME_WIDTH, 4)[..., :3].copy()

    def close(self) -> None:
        if self._bullet.isConnected():
            self._bullet.disconnect()
