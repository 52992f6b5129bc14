"""The `arm` node, as the world of the agent's actor."""

import base64
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.errors import BadMessage, SceneLost, Stopping
from sparse_robot.nodes import topics, wire
from sparse_robot.nodes.base import STALE_S, GraphNode
from sparse_robot.runtime.world import Choice
from sparse_robot.tasks.task import Task

_REPEAT_S = STALE_S / 3
_REMEMBERED_BOOTS = 20

Request = dict[str, Any]


class RemoteWorld:
    """Calls block until the arm answers, and the node goes on hearing messages meanwhile."""

    def __init__(
        self, node: GraphNode, task: Task, may_move: Callable[[], bool], seconds_to_change: Callable[[], float]
    ) -> None:
        self.task = task
        self._node, self._may_move, self._seconds_to_change = node, may_move, seconds_to_change
        self._results: list[wire.Result] = []  # the latest of each boot of the arm
        self._entered_boot: int | None = None
        self._notes: list[dict[str, Any]] = []
        self._scene: Array = np.zeros(0)
        node.advertise(topics.COMMAND)
        node.receive(topics.RESULT, wire.Result, self._hear)
        node.wait_until(lambda: self._results)

    @property
    def is_lockstep(self) -> bool:
        return self._results[-1].lockstep

    @property
    def is_physical(self) -> bool:
        return self._results[-1].physical

    @property
    def is_lost(self) -> bool:
        return self._results[-1].boot != self._entered_boot

    def seed(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def snapshot(self) -> Array:
        return self._scene

    def evidence(self) -> bytes | None:
        return base64.b64decode(self._results[-1].evidence) or None

    def begin(self) -> Array:
        return self._enter({"kind": "begin"})

    def get_help(self, reason: str) -> Array:
        return self._enter({"kind": "help", "reason": reason[:1000]})

    def take_notes(self) -> list[dict[str, Any]]:
        notes, self._notes = self._notes, []
        return notes

    def restore(self, snapshot: Array) -> Array | None:
        readings = self._enter({"kind": "restore", "scene": snapshot.tolist()})
        return readings if len(readings) else None

    def perform(self, choose: Callable[[], Choice]) -> tuple[Choice, Array] | None:
        def offer() -> tuple[Request, Choice | None]:
            # The arm may have acted already, so calling a step off also needs its answer.
            if self._node.should_stop() or not self._may_move():
                return {"kind": "skip"}, None
            choice = choose()
            return {"kind": "act", "action": choice.action.tolist(), "human": choice.wish is not None}, choice

        choice = None if self.is_lost else self._ask(offer)
        if self.is_lost:
            raise SceneLost
        if choice is None:
            return None
        return choice._replace(action=np.array(self._results[-1].action, np.float32)), self._take_result()

    def _enter(self, request: Request) -> Array:
        request["seed"] = int(self._rng.integers(2**52))
        while True:
            self._entered_boot = self._results[-1].boot
            self._ask(lambda: (request, None))
            if not self.is_lost:
                return self._take_result()

    def _take_result(self) -> Array:
        self._scene = np.array(self._results[-1].scene)
        return np.array(self._results[-1].readings, np.float32)

    def _ask(self, offer: Callable[[], tuple[Request, Choice | None]]) -> Choice | None:
        """Keeps the arm told of the latest offer, and returns the choice that it carried out."""
        node, quoted = self._node, self._results[-1]
        choices: list[Choice | None] = []
        request: Request = {}
        repeat_at, give_up_at = 0.0, None
        while self._results[-1] is quoted:
            now, (latest, choice) = time.monotonic(), offer()
            if not choices or choice is not choices[-1]:
                choices.append(choice)
                request, repeat_at = latest, now
            if now >= repeat_at:
                turn = {"boot": quoted.boot, "turn": quoted.turn, "revision": len(choices) - 1}
                node.send(topics.COMMAND, wire.Command, **turn, **request)
                repeat_at = now + _REPEAT_S
            if node.should_stop() and now > (give_up_at := give_up_at or now + STALE_S):
                raise Stopping
            node.spin(min(repeat_at - now, self._seconds_to_change()))
        result = self._results[-1]
        if (result.boot, result.turn) != (quoted.boot, quoted.turn + 1) or result.revision >= len(choices):
            self._entered_boot = None  # the arm started again, or obeyed somebody else
            return None
        return choices[result.revision]

    def _hear(self, result: wire.Result) -> None:
        if len(result.readings) not in (0, self.task.readings_size) or len(result.action) not in (
            0,
            self.task.action_size,
        ):
            raise BadMessage("its readings or action are not this task's")
        if result in self._results[-1:]:
            return
        if all(result.boot != earlier.boot for earlier in self._results):
            is_first = not self._results
            self._results = [*self._results[-_REMEMBERED_BOOTS:], result]
            if is_first:
                return  # an agent before this one has logged its notes
        elif result.boot == self._results[-1].boot and result.turn > self._results[-1].turn:
            self._results[-1] = result
        else:
            raise BadMessage("it is stale")
        self._notes += [note.model_dump(exclude_defaults=True) for note in result.notes]
