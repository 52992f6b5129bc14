"""The `camera` node: pictures of the arm's twin, for as long as anybody subscribes to them.

Drawing one takes much of a period, so it is done on a copy of the scene, outside the `arm` node.
"""

import array
import os

import numpy as np
from std_msgs.msg import Header

from sparse_robot.nodes import topics, wire
from sparse_robot.nodes.base import IDLE_S, Every, GraphNode
from sparse_robot.tasks.catalog import make_task


class CameraNode(GraphNode):
    def run(self) -> None:
        self.advertise(topics.IMAGE)
        notice = self.wait_for_run()
        name = notice.task
        if notice.where().robot != "twin":  # there is no scene to draw
            super().run()
            return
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

    def _publish(self, frame: np.ndarray) -> None:
        height, width, _ = frame.shape
        header = Header(stamp=self.node.get_clock().now().to_msg(), frame_id="camera")
        data = array.array("B", frame.tobytes())
        self.publish(
            topics.IMAGE, header=header, height=height, width=width, encoding="rgb8", step=3 * width, data=data
        )
