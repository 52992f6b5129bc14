"""Asks the arm to stop, and goes on asking until it answers: it may be just coming back from a kill."""

from collections.abc import Callable
from typing import Any

from std_srvs.srv import Trigger

from sparse_robot.nodes.base import GraphNode

_REPEAT_S = 0.05


class StopButton:
    def __init__(self, node: GraphNode, on_answer: Callable[[str], None] = lambda text: None) -> None:
        self._client, self._on_answer = node.node.create_client(Trigger, "stop"), on_answer
        self._calls: list[Any] = []
        self._timer = node.node.create_timer(_REPEAT_S, self._ask, autostart=False)

    @property
    def is_unanswered(self) -> bool:
        return bool(self._calls)

    def press(self) -> None:
        self._ask()
        self._timer.reset()

    def _ask(self) -> None:
        for call in self._calls[:-20]:
            self._client.remove_pending_request(call)
        self._calls = [*self._calls[-20:], self._client.call_async(Trigger.Request())]
        self._calls[-1].add_done_callback(self._hear)

    def _hear(self, call: Any) -> None:
        if call in self._calls:
            self._calls = []
            self._timer.cancel()
            self._on_answer(call.result().message)
