"""The `camera` node: a real camera's frames, or pictures of the twin for as long as anybody subscribes to them."""

import array
import os
import time

import numpy as np
from std_msgs.msg import Header

from sparse_robot.nodes import topics, wire
from sparse_robot.nodes.base import IDLE_S, Every, GraphNode
from sparse_robot.rig.connection import open_camera
from sparse_robot.tasks.catalog import make_task
from sparse_robot.vision.camera import Camera, to_jpeg

_POLL_S = 0.005


class CameraNode(GraphNode):
    def run(self) -> None:
        self.advertise(topics.IMAGE)
        where = self.wait_for_run().where()
        if where.robot == "twin":
            self._draw(where.task)
        elif not where.rig.camera.source or where.rig.camera.is_topic:  # the arm node says so, or reads it itself
            super().run()
        else:
            self.advertise(topics.FRAMES)
            with open_camera(where.rig.camera) as camera:
                self._pass_on(camera)

    def _pass_on(self, camera: Camera) -> None:
        last = None
        while not self.should_stop():
            time.sleep(_POLL_S)
            self.spin(0)
            if last is not (last := camera.latest()) and last:
                data = array.array("B", to_jpeg(last.image))
                self.publish(topics.FRAMES, header=self._header(), format="jpeg", data=data)
                if self.has_listeners(topics.IMAGE):
                    self._publish(last.image[..., ::-1])

    def _draw(self, name: str) -> None:
        """A picture takes much of a period, so it is drawn from a copy of the scene, outside the `arm` node."""
        self.wait_until(lambda: self.has_listeners(topics.IMAGE))
        os.nice(10)
        self._scene: list[float] | None = None
        self.receive(topics.RESULT, wire.Result, self._hear)
        frame_is_due = Every(IDLE_S)
        with make_task(name).make_env("rgb_array") as env:
            while not self.should_stop():
                self.spin(IDLE_S / 4)
                if self._scene is not None and self.has_listeners(topics.IMAGE) and frame_is_due:
                    restored = env.restore(np.array(self._scene))
                    if restored is None or (frame := env.render()) is None:
                        self.warn("image", f"There are no images: {name} needs get_state, set_state and rgb_array.")
                    else:
                        self._publish(np.asarray(frame, np.uint8))

    def _hear(self, result: wire.Result) -> None:
        self._scene = result.scene if result.readings else None

    def _header(self) -> Header:
        return Header(stamp=self.node.get_clock().now().to_msg(), frame_id="camera")

    def _publish(self, frame: np.ndarray) -> None:
        height, width, _ = frame.shape
        header = self._header()
        data = array.array("B", frame.tobytes())
        self.publish(
            topics.IMAGE, header=header, height=height, width=width, encoding="rgb8", step=3 * width, data=data
        )
