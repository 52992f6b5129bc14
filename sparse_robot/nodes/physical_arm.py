"""What the `arm` node does beyond the twin's needs when its arm is physical."""

import contextlib
import time

from sparse_robot.errors import Halted, SceneLost
from sparse_robot.nodes import topics
from sparse_robot.nodes.base import GraphNode
from sparse_robot.nodes.session import Latch
from sparse_robot.nodes.topic_camera import TopicCamera
from sparse_robot.rig.connection import Connection, OpenCamera
from sparse_robot.tasks.on_arm import ArmEnv
from sparse_robot.vision.settings import CameraSettings


class NodeClock:
    """The node hears messages during every wait of the driver and the watch, and a stop breaks any of them off."""

    now = staticmethod(time.monotonic)

    def __init__(self, node: GraphNode, stopped: Latch) -> None:
        self._node, self._stopped = node, stopped

    def sleep(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while not self._stopped.is_set():
            if (left_s := end - time.monotonic()) <= 0:
                return
            self._node.spin(left_s)
        raise Halted("It was stopped.")


def connection(node: GraphNode, stopped: Latch) -> Connection:
    """The `camera` node has the device, so the frames come from a topic either way."""

    def camera(settings: CameraSettings) -> OpenCamera:
        source = settings.named_source()
        return contextlib.nullcontext(TopicCamera(node, source if settings.is_topic else topics.FRAMES.name))

    return Connection(NodeClock(node, stopped), camera=camera)


def attend(env: ArmEnv, is_stopped: bool, silent_s: float, park_after_s: float) -> None:
    """Looks after an arm that has no command. Raises `SceneLost` if it must be entered anew."""
    if is_stopped or env.watch.motion.is_limp():
        env.watch.glance()
    elif silent_s > park_after_s:
        env.watch.journal.note("idle", f"There was no command for {park_after_s:g} s, so the arm parks.")
        env.watch.rest_until(lambda: True)
        raise SceneLost
    else:
        env.attend()
