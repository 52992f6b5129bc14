import array

import cv2
import numpy as np
import pytest

from sparse_robot.errors import UserError

pytest.importorskip("rclpy")
from graph_harness import Probe
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image

from sparse_robot.nodes.topic_camera import decode
from sparse_robot.vision.camera import to_jpeg

BGR = np.full((24, 32, 3), (20, 60, 200), np.uint8)


def image(encoding, pixels, padding=0):
    rows = np.pad(pixels.reshape(len(pixels), -1), ((0, 0), (0, padding)))
    return Image(height=24, width=32, encoding=encoding, step=rows.shape[1], data=array.array("B", rows.tobytes()))


@pytest.mark.parametrize(
    "message",
    [
        image("bgr8", BGR, padding=4),
        image("rgb8", BGR[..., ::-1]),
        image("rgba8", cv2.cvtColor(BGR, cv2.COLOR_BGR2RGBA)),
        image("yuv422_yuy2", cv2.cvtColor(BGR, cv2.COLOR_BGR2YUV_YUY2)),
        image("yuv422", cv2.cvtColor(BGR, cv2.COLOR_BGR2YUV_UYVY)),
        CompressedImage(format="jpeg", data=array.array("B", to_jpeg(BGR))),
    ],
)
def test_each_encoding_gives_the_same_picture(message):
    assert np.abs(decode(message).astype(int) - BGR).max() <= 3


def test_a_broken_image_is_dropped_and_a_grey_one_refused():
    assert decode(image("bgr8", BGR[:5])) is None and decode(Image(encoding="rgb8")) is None
    assert decode(CompressedImage(data=array.array("B", b"junk"))) is None and decode(CompressedImage()) is None
    with pytest.raises(UserError, match="'mono8'. Publish one of"):
        decode(image("mono8", BGR[..., 0]))


def test_doctor_reads_a_best_effort_topic(cli):
    probe = Probe()
    publisher = probe.node.create_publisher(Image, "raw", qos_profile_sensor_data)
    with cli.start("doctor", f"--set=rig.camera.source=ros:/{probe.namespace}/raw") as doctor:
        probe.until(lambda: doctor.poll() is not None, meanwhile=lambda: publisher.publish(image("bgr8", BGR)))
        said = doctor.stdout.read()
    probe.close()
    assert "ok   camera     32 x 24" in said and "setup colour" in said and doctor.returncode == 1
