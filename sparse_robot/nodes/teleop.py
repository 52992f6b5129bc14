"""The node behind `sparse-robot teleop`: words go out, and the state of the graph comes back."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from std_srvs.srv import Trigger

from sparse_robot.advice.devices import FEEDBACK, KEY_TOUCHES
from sparse_robot.advice.directions import directions
from sparse_robot.nodes import topics
from sparse_robot.nodes.base import GraphNode
from sparse_robot.nodes.session import Session

_SERVICES = ("stop", "clear_stop", "pause", "resume", "save", "scene_reset")


class TeleopNode(GraphNode):
    def __init__(self, name: str, asked_to_stop: Callable[[], bool], tell: Callable[[str], None]) -> None:
        super().__init__(name, Session(), asked_to_stop)
        self._tell = tell
        self.advertise(topics.KEYS, topics.FEEDBACK)
        self._clients = {service: self.node.create_client(Trigger, service) for service in _SERVICES}
        self._latest: dict[str, Any] = {}
        for topic in (topics.PHASE, topics.CONTROL, topics.STOPPED, topics.OBJECT_POSE, topics.HAND_POSE):
            newest = topic if topic.qos.depth == 1 else topic._replace(qos=topics.LATEST)
            self.subscribe(newest, functools.partial(self._latest.__setitem__, topic.name))

    def say(self, word: str) -> None:
        if word in KEY_TOUCHES:
            self.publish(topics.KEYS, data=word)
        elif word in FEEDBACK:
            self.publish(topics.FEEDBACK, data=word)
            self._tell(f"Said: {word}." if self.has_listeners(topics.FEEDBACK) else f"Nobody heard: {word}.")
        elif word in _SERVICES and self._clients[word].service_is_ready():
            call = self._clients[word].call_async(Trigger.Request())
            call.add_done_callback(lambda done: self._tell(done.result().message))
        elif word in _SERVICES:
            self._tell(f"NOT DONE: no node offers {word}.")

    def status(self) -> str:
        if not (self.has_listeners(topics.KEYS) and self._clients["stop"].service_is_ready()):
            return f"Waiting for a graph in the namespace {self.node.get_namespace()}"
        phase, control, stopped, thing, hand = map(
            self._latest.get, ("phase", "control", "stopped", "object_pose", "hand_pose")
        )
        who = "STOPPED" if stopped and stopped.data else control.data if control else "starting"
        way = directions(_position(thing) - _position(hand)) if thing and hand else ""
        return f"{phase.data if phase else '':<8}  {who:<8}  {way}"


def _position(stamped: Any) -> np.ndarray:
    point = stamped.pose.position
    return np.array([point.x, point.y, point.z])
