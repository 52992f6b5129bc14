"""`python -m sparse_robot.nodes NAME [--ros-args ...]`, which the scripts in `lib/sparse_robot` run."""

import contextlib
import os
import pkgutil
import signal
import sys
import time

from sparse_robot.errors import Stopping, UserError, explaining_missing_extras
from sparse_robot.nodes.network import ros
from sparse_robot.nodes.session import Session
from sparse_robot.runtime.interrupts import SIGNALS, handle_signals, stop_request

NODES = {
    "arm": "arm:ArmNode",
    "camera": "camera:CameraNode",
    "agent": "training_agent:TrainingAgent",
    "deploy": "deploying_agent:DeployingAgent",
    "learner": "learner:LearnerNode",
    "classifier": "classifier:ClassifierNode",
    "advice": "advice:AdviceNode",
}
# Launch brings back a node that exits, whatever its status. So this process, which is no node, ends the launch.
WAIT_FOR_END = "wait_for_end"


def _run_node(name: str, session: Session) -> None:
    if name not in NODES:
        raise UserError(f"There is no node {name!r}. Choose from {', '.join(NODES)}.")
    with ros(sys.argv[1:]), explaining_missing_extras():
        kind = pkgutil.resolve_name(f"sparse_robot.nodes.{NODES[name]}")
        # Ctrl-C comes twice: from the terminal, and from launch.
        node = kind(name, session, stop_request(second_ends=False))
        with contextlib.suppress(Stopping):
            node.run()
        node.node.destroy_node()


def main() -> int:
    handle_signals(lambda *_: os._exit(0))  # there is nothing to save yet, and importing torch takes seconds
    signal.pthread_sigmask(signal.SIG_UNBLOCK, SIGNALS)  # the node's script holds them back until now
    sys.path.append(os.getcwd())  # for the user's own module:Id and module:Class
    session, name = Session(), "".join(sys.argv[1:2])
    try:
        if name == WAIT_FOR_END:
            while not session.is_over():
                time.sleep(0.05)
        else:
            _run_node(name, session)
    except Exception as error:
        session.end()  # it would only happen again
        if not isinstance(error, UserError):
            raise
        print(f"error: {error}", file=sys.stderr)
        return 2
    finally:
        for number in SIGNALS:  # Python gives up its handlers while it exits
            signal.signal(number, signal.SIG_IGN)
    return 0


if __name__ == "__main__":
    sys.exit(main())
