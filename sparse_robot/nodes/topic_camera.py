"""A ROS image topic as a `Camera`."""

import contextlib
import os
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.errors import UserError
from sparse_robot.nodes import network
from sparse_robot.nodes.session import Session
from sparse_robot.vision.camera import Frame, from_jpeg
from sparse_robot.vision.settings import TOPIC_PREFIX

if TYPE_CHECKING:
    from sparse_robot.nodes.base import GraphNode

_TO_BGR = {  # channels, and OpenCV's conversion
    "bgr8": (3, None),
    "rgb8": (3, cv2.COLOR_RGB2BGR),
    "bgra8": (4, cv2.COLOR_BGRA2BGR),
    "rgba8": (4, cv2.COLOR_RGBA2BGR),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2BGR_YUY2),
    "yuyv": (2, cv2.COLOR_YUV2BGR_YUY2),
    "yuv422": (2, cv2.COLOR_YUV2BGR_UYVY),
    "uyvy": (2, cv2.COLOR_YUV2BGR_UYVY),
}


def decode(message: Any) -> Array | None:
    """An `Image` or a `CompressedImage`. None if it is malformed."""
    if not hasattr(message, "encoding"):
        return from_jpeg(bytes(message.data))
    if message.encoding not in _TO_BGR:
        raise UserError(f"The camera's images are {message.encoding[:40]!r}. Publish one of {', '.join(_TO_BGR)}.")
    channels, conversion = _TO_BGR[message.encoding]
    with contextlib.suppress(ValueError, cv2.error):
        rows = np.frombuffer(message.data, np.uint8).reshape(message.height, message.step)
        image = rows[:, : message.width * channels].reshape(message.height, message.width, channels)
        if image.size:
            return image.copy() if conversion is None else cv2.cvtColor(image, conversion)
    return None


class TopicCamera:
    """It has no thread, and decodes only the frames that are asked for."""

    def __init__(self, node: "GraphNode", source: str) -> None:
        from rclpy.exceptions import InvalidTopicNameException

        self._node, self._is_subscribed = node, False
        try:
            self.name = node.node.resolve_topic_name(source.removeprefix(TOPIC_PREFIX))
        except (InvalidTopicNameException, RuntimeError) as error:
            raise UserError(f"{source!r} is no ROS topic. Write it like ros:/camera/image_raw.") from error
        self._unread: tuple[float, Any] | None = None
        self._frame: Frame | None = None

    def latest(self) -> Frame | None:
        if not self._is_subscribed:
            self._subscribe()
        self._node.spin(0)
        if self._unread:
            (arrived, message), self._unread = self._unread, None
            self._frame = self._frame if (image := decode(message)) is None else Frame(arrived, image)
        return self._frame

    def _subscribe(self) -> None:
        """Once there is a publisher, whose type and reliability it takes."""
        from rclpy.qos import QoSProfile
        from sensor_msgs.msg import CompressedImage, Image

        for publisher in self._node.node.get_publishers_info_by_topic(self.name)[:1]:
            kinds = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
            if publisher.topic_type not in kinds:
                raise UserError(f"{self.name} carries {publisher.topic_type}. Name an Image or CompressedImage topic.")
            quality = QoSProfile(depth=1, reliability=publisher.qos_profile.reliability)
            self._node.node.create_subscription(kinds[publisher.topic_type], self.name, self._hear, quality)
            self._is_subscribed = True

    def _hear(self, message: Any, info: dict[str, Any]) -> None:
        waited_s = (time.time_ns() - info["received_timestamp"]) / 1e9 if info["received_timestamp"] else 0
        self._unread = time.monotonic() - max(waited_s, 0), message


@contextlib.contextmanager
def open_topic(source: str) -> Iterator[TopicCamera]:
    """For a command that is no node."""
    with network.ros():
        from sparse_robot.nodes.base import GraphNode

        yield TopicCamera(GraphNode(f"camera_reader_{os.getpid()}", Session(), lambda: False), source)
