"""Listens to the topics of gamepads, velocity commands, keys and feedback."""

import time
from collections.abc import Callable
from typing import Any

from sparse_robot.advice.controls import Controls
from sparse_robot.advice.devices import CLUTCH, FEEDBACK, KEY_TOUCHES, STOP, TOP_SPEED_M_S, Pad, Velocity, asks_to_stop
from sparse_robot.errors import BadMessage
from sparse_robot.nodes import topics
from sparse_robot.nodes.base import GraphNode

_INPUTS = (topics.JOY, topics.TWIST, topics.TWIST_STAMPED, topics.KEYS, topics.FEEDBACK)


def _type_name(topic: topics.Topic) -> str:
    return f"{topic.kind.__module__.partition('.')[0]}/msg/{topic.kind.__name__}"


class Inputs:
    def __init__(self, node: GraphNode, controls: Controls, on_signal: Callable[[str], None]) -> None:
        self._node, self._controls, self._on_signal = node, controls, on_signal
        self._pad = Pad()
        self._velocities = {topic.name: Velocity(TOP_SPEED_M_S) for topic in (topics.TWIST, topics.TWIST_STAMPED)}
        node.subscribe(topics.JOY, self._hear_joy, lambda joy: self._stop_if(asks_to_stop(joy.axes, joy.buttons)))
        node.subscribe(topics.TWIST, lambda twist: self._hear_twist(topics.TWIST, twist))
        node.subscribe(topics.TWIST_STAMPED, self._hear_stamped)
        node.subscribe(topics.KEYS, self._hear_key, lambda text: self._stop_if(text.data.strip().lower() == STOP))
        node.subscribe(topics.FEEDBACK, lambda text: on_signal(_word(text.data, list(FEEDBACK))))
        node.node.create_timer(1.0, self._check_types)

    def _stop_if(self, asked: bool) -> bool:
        if asked:
            self._on_signal(STOP)
        return asked

    def _hear_key(self, text: Any) -> None:
        self._controls.press(_word(text.data, [*KEY_TOUCHES, CLUTCH, STOP]))

    def _hear_joy(self, joy: Any) -> None:
        self._check_stamp(joy.header.stamp)
        touch, signals = self._pad.read(joy.axes, joy.buttons, time.monotonic())
        for signal in signals:
            self._on_signal(signal)
        if touch:
            self._controls.feel_pad(touch, self._pad.shoulder_is_held)

    def _hear_stamped(self, stamped: Any) -> None:
        self._check_stamp(stamped.header.stamp)
        self._hear_twist(topics.TWIST_STAMPED, stamped.twist)

    def _hear_twist(self, topic: topics.Topic, twist: Any) -> None:
        linear, angular = ((each.x, each.y, each.z) for each in (twist.linear, twist.angular))
        if touch := self._velocities[topic.name].read(linear, angular, time.monotonic()):
            self._controls.on_touch(touch)

    def _check_stamp(self, stamp: Any) -> None:
        if self._node.shares_clock:
            self._node.check_age(stamp.sec * 10**9 + stamp.nanosec)

    def _check_types(self) -> None:
        """DDS just ignores a publisher of another type, so its owner would see nothing happen."""
        for topic in _INPUTS:
            for publisher in self._node.node.get_publishers_info_by_topic(
                self._node.node.resolve_topic_name(topic.name)
            ):
                if publisher.topic_type != _type_name(topic):
                    right = next((each.name for each in _INPUTS if _type_name(each) == publisher.topic_type), None)
                    fix = f"Start it with `--ros-args -r {topic.name}:={right}`" if right else "Publish that type"
                    self._node.warn(
                        f"type of {topic.name}",
                        f"{publisher.node_name} publishes {publisher.topic_type} on {topic.name}, "
                        f"which takes {_type_name(topic)}. {fix}.",
                    )


def _word(text: str, known: list[str]) -> str:
    if (word := text[:100].strip().lower()) not in known:
        raise BadMessage(f"{text[:40]!r} is none of {', '.join(known)}")
    return word
