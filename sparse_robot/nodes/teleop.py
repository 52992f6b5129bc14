"""The node behind `sparse-robot teleop`: words go out, and the state of the graph comes back."""

import functools
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from std_srvs.srv import Trigger

from sparse_robot.advice.devices import CLUTCH, FEEDBACK, KEY_TOUCHES, STOP
from sparse_robot.advice.directions import directions
from sparse_robot.nodes import topics
from sparse_robot.nodes.base import GraphNode
from sparse_robot.nodes.session import Session
from sparse_robot.nodes.stop_button import StopButton

_SERVICES = ("clear_stop", "pause", "resume", "save", "scene_reset")
_PATIENCE_S = 5.0


class TeleopNode(GraphNode):
    def __init__(self, name: str, asked_to_stop: Callable[[], bool], tell: Callable[[str], None]) -> None:
        super().__init__(name, Session(), asked_to_stop)
        self._tell, self._stop = tell, StopButton(self, tell)
        self._unanswered: dict[Any, tuple[str, float]] = {}
        self.advertise(topics.KEYS, topics.FEEDBACK)
        self._clients = {service: self.node.create_client(Trigger, service) for service in _SERVICES}
        self._latest: dict[str, Any] = {}
        for topic in (topics.PHASE, topics.CONTROL, topics.STOPPED, topics.OBJECT_POSE, topics.HAND_POSE):
            newest = topic if topic.qos.depth == 1 else topic._replace(qos=topics.LATEST)
            self.subscribe(newest, functools.partial(self._latest.__setitem__, topic.name))

    def say(self, word: str) -> None:
        if word == STOP:
            self._stop.press()
        if word in (*KEY_TOUCHES, CLUTCH, STOP):
            self.publish(topics.KEYS, data=word)
        elif word in FEEDBACK:
            self.publish(topics.FEEDBACK, data=word)
            self._tell(f"Said: {word}." if self.has_listeners(topics.FEEDBACK) else f"Nobody heard: {word}.")
        elif word in _SERVICES:
            self._unanswered[self._clients[word].call_async(Trigger.Request())] = word, time.monotonic()

    def tell_answers(self) -> None:
        for call, (service, asked_at) in list(self._unanswered.items()):
            if call.done() or time.monotonic() - asked_at > _PATIENCE_S:
                self._tell(call.result().message if call.done() else f"NO ANSWER to {service}.")
                del self._unanswered[call]

    def status(self) -> str:
        if self._stop.is_unanswered:
            return "The arm has NOT ANSWERED the stop. Still asking."
        if not (self.has_listeners(topics.KEYS) and self._clients["clear_stop"].service_is_ready()):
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
