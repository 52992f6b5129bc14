"""What every node shares: parameters, one thread, and dropping bad messages."""

import collections
import contextlib
import math
import re
import time
from collections.abc import Callable
from typing import Any, TypeVar

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.node import Node
from std_srvs.srv import Trigger

from sparse_robot.errors import BadMessage, Stopping, UserError
from sparse_robot.nodes import network, topics, wire
from sparse_robot.nodes.session import Session
from sparse_robot.nodes.topics import Topic
from sparse_robot.validation import Settings

STALE_S = 0.3
IDLE_S = 0.1  # the longest wait, and so how soon a node notices that it should stop
_WARN_EVERY_S = 5.0

AnySettings = TypeVar("AnySettings", bound=Settings)
AnyEnvelope = TypeVar("AnyEnvelope", bound=wire.Envelope)


class Every:
    """True at most once in each period."""

    def __init__(self, period_s: float) -> None:
        self._period_s, self._last = period_s, -math.inf

    def __bool__(self) -> bool:
        if due := time.monotonic() - self._last >= self._period_s:
            self._last = time.monotonic()
        return due


class GraphNode:
    def __init__(self, name: str, session: Session, asked_to_stop: Callable[[], bool]) -> None:
        self.node = Node(name)
        self.session, self._asked_to_stop = session, asked_to_stop
        self.log = self.node.get_logger()
        self.shares_clock = not network.is_open()
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self._publishers: dict[str, Any] = {}
        self._last: dict[str, Any] = {}
        self._warnings: dict[str, Every] = {}
        self._shown: dict[str, object] = {}

    def run(self) -> None:
        while not self.should_stop():
            self.spin()

    def should_stop(self) -> bool:
        return self._asked_to_stop() or self.session.is_over()

    def spin(self, timeout_s: float = IDLE_S) -> None:
        """Wait for a message, then serve everything that is ready once, so that a flooded topic starves no other."""
        if timeout_s > 0:
            self._executor.spin_once(min(timeout_s, IDLE_S))
        with contextlib.suppress(TimeoutException):
            while True:
                handler = self._executor.wait_for_ready_callbacks(timeout_sec=0)[0]
                handler()
                handler.result()

    def wait_until(self, condition: Callable[[], object]) -> None:
        while not condition():
            if self.should_stop():
                raise Stopping
            self.spin()

    def parameters(self, kind: type[AnySettings]) -> AnySettings:
        """Declares each field. Launch files pass text, and empty text means the default."""
        given = {}
        for name, field in kind.model_fields.items():
            descriptor = ParameterDescriptor(description=field.description, read_only=True, dynamic_typing=True)
            default = field.default if isinstance(field.default, str | bool | int | float) else ""
            if (value := self.node.declare_parameter(name, default, descriptor).value) != "":
                if isinstance(value, float | bool) and re.search("Path|str", str(field.annotation)):
                    raise UserError(f"ROS read {name} as the value {value}, not as text. For a path, put ./ before it.")
                given[name] = str(value)
        return kind.parse(given)

    def warn(self, about: str, text: str) -> None:
        if self._warnings.setdefault(about, Every(_WARN_EVERY_S)):
            self.log.warning(text)

    def advertise(self, *outputs: Topic) -> None:
        for topic in outputs:
            self._publishers[topic.name] = self.node.create_publisher(topic.kind, topic.name, topic.qos)

    def has_listeners(self, topic: Topic) -> bool:
        return bool(self._publishers[topic.name].get_subscription_count())

    def publish(self, topic: Topic, **fields: Any) -> None:
        """Give plain Python numbers: rclpy silently garbles NumPy's."""
        self._last[topic.name] = topic.kind(**fields)
        self.repeat(topic)

    def show(self, topic: Topic, value: str | bool) -> None:
        """Publishes a latched value when it changes."""
        if self._shown.get(topic.name) != value:
            self._shown[topic.name] = value
            self.publish(topic, data=value)

    def send(self, topic: Topic, kind: type[wire.Envelope], /, **fields: Any) -> None:
        self.publish(topic, data=kind.of(self.session.name, **fields).model_dump_json())

    def repeat(self, topic: Topic) -> None:
        """A latched message can still be lost in a flood of others, and nodes may be waiting for it."""
        self._publishers[topic.name].publish(self._last[topic.name])

    def subscribe(
        self, topic: Topic, callback: Callable[[Any], None], urgent: Callable[[Any], bool] = lambda _: False
    ) -> None:
        """The callback may raise `BadMessage`. `urgent` comes before every check, and says if it took the message."""

        def guarded(message: Any, info: dict[str, Any]) -> None:
            try:
                if urgent(message):
                    return
                if topic.perishable:
                    self.check_age(info["source_timestamp" if self.shares_clock else "received_timestamp"])
                callback(message)
            except BadMessage as error:
                self.warn(topic.name, f"Dropped a message on {topic.name}: {error}.")

        self.node.create_subscription(topic.kind, topic.name, guarded, topic.reading_qos)

    def check_age(self, made_ns: int) -> None:
        if made_ns and (age_s := (time.time_ns() - made_ns) / 1e9) > STALE_S:
            raise BadMessage(f"it is stale by {age_s:.1f} s")

    def receive(self, topic: Topic, kind: type[AnyEnvelope], callback: Callable[[AnyEnvelope], None]) -> None:
        self.subscribe(topic, lambda message: callback(kind.decode(message.data, self.session.name)))

    def wait_for_run(self) -> wire.RunNotice:
        notices = collections.deque[wire.RunNotice](maxlen=1)
        self.receive(topics.RUN, wire.RunNotice, notices.append)
        self.wait_until(lambda: notices)
        return notices[0]

    def serve(self, name: str, handler: Callable[[], str]) -> None:
        """A `Trigger` service. The handler returns what it did, or raises `BadMessage` with why not."""

        def respond(request: Any, response: Any) -> Any:
            try:
                response.success, response.message = True, handler()
            except BadMessage as error:
                response.success, response.message = False, str(error)
            self.log.info(response.message)
            return response

        self.node.create_service(Trigger, name, respond)

    def diagnose(self, level: bytes, text: str, **values: object) -> None:
        status = DiagnosticStatus(level=level, name=self.node.get_fully_qualified_name(), message=text)
        status.values = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.node.get_clock().now().to_msg()
        self._publishers[topics.DIAGNOSTICS.name].publish(report)
