"""The agent's records, each exactly once and in order, for the nodes that train on them."""

from sparse_robot.experience.records import Record
from sparse_robot.experience.run_log import Cursor, RunLog
from sparse_robot.nodes import topics, wire
from sparse_robot.nodes.base import IDLE_S, GraphNode
from sparse_robot.runtime.run_folder import RunFolder

_STEPS_BETWEEN_MESSAGES = 4
_STEPS_IN_A_HURRY = 2048


class StepStream:
    """The topic says that there is a step, and the log says what it is. So no lost or foreign message can matter."""

    def __init__(self, node: GraphNode, folder: RunFolder) -> None:
        self._node, self._log, self._cursor = node, RunLog(folder.log), Cursor()
        self._steps_at_start = self._log.length()
        node.receive(topics.STEPS._replace(qos=topics.LATEST), wire.StepNotice, lambda notice: None)

    @property
    def has_caught_up(self) -> bool:
        """With the log as it was at the start. Before that, a node's weights may be older than those it last sent."""
        return self._cursor.steps >= self._steps_at_start

    @property
    def steps_read(self) -> int:
        return self._cursor.steps

    def logged_steps(self) -> int:
        return self._log.length()

    def backlog(self) -> int:
        return self._log.length() - self._cursor.steps

    def read(self, hurry: bool = False) -> list[Record]:
        """Serves the node's messages, and waits a little for a step if there is none."""
        self._node.spin(0 if self.backlog() else IDLE_S)
        return self._log.read_on(self._cursor, _STEPS_IN_A_HURRY if hurry else _STEPS_BETWEEN_MESSAGES)

    def close(self) -> None:
        self._log.close()
