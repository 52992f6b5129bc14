"""The `advice` node: whatever a person's devices say, checked and passed on to the agent in one form."""

import collections
import time

from sparse_robot.advice.controls import POLL_S, Controls
from sparse_robot.advice.devices import STOP, TOP_SPEED_M_S
from sparse_robot.advice.takeover import Touch
from sparse_robot.errors import BadMessage
from sparse_robot.nodes import topics, wire
from sparse_robot.nodes.base import IDLE_S, GraphNode
from sparse_robot.nodes.inputs import Inputs
from sparse_robot.nodes.session import Latch
from sparse_robot.nodes.stop_button import StopButton
from sparse_robot.rig.connection import open_leader

_MOST_SIGNALS_A_SECOND = 50


class AdviceNode(GraphNode):
    def run(self) -> None:
        self.advertise(topics.TOUCH, topics.SIGNAL)
        self._stop = StopButton(self)
        self._signalled_at: collections.deque[float] = collections.deque(maxlen=_MOST_SIGNALS_A_SECOND)
        controls = Controls()
        controls.on_touch = self._pass_touch
        Inputs(self, controls, self._pass_signal)
        leader = open_leader(self.wait_for_run().where().rig, TOP_SPEED_M_S)
        controls.attach(leader)
        while not self.should_stop():
            self.spin(POLL_S if leader else IDLE_S)
            controls.poll()
            for remark in controls.take_new_remarks():
                self.log.warning(f"Leader: {remark}")

    def _pass_touch(self, touch: Touch) -> None:
        self.send(topics.TOUCH, wire.TouchNotice, **touch._asdict())

    def _pass_signal(self, signal: str) -> None:
        if signal == STOP:
            Latch(self.session, "stopped").set(True)  # an arm that is starting again finds this before it moves
            self._stop.press()
            return
        now, times = time.monotonic(), self._signalled_at
        if len(times) == _MOST_SIGNALS_A_SECOND and now - times[0] < 1:
            raise BadMessage(f"there were more than {_MOST_SIGNALS_A_SECOND} signals in a second")
        times.append(now)
        self.send(topics.SIGNAL, wire.FeedbackNotice, signal=signal)
