"""`sparse-robot teleop`."""

import contextlib
import os

from sparse_robot.cli.ros_options import Namespace, Network, joined

_REFRESH_S = 0.05


def teleop(namespace: Namespace = "/", network: Network = False) -> None:
    """Take over a launched graph from this terminal, give it feedback, or stop it."""
    from sparse_robot.advice.keyboard import MOVE_HELP, QUIT, open_keyboard
    from sparse_robot.cli.screen import Screen
    from sparse_robot.runtime.interrupts import stop_request

    should_stop = stop_request()
    with joined(namespace, network), open_keyboard() as keyboard, contextlib.closing(Screen()) as screen:
        from sparse_robot.nodes.teleop import TeleopNode

        node = TeleopNode(f"teleop_{os.getpid()}", should_stop, screen.tell)
        screen.tell(
            f"{MOVE_HELP}\n"
            "SPACE: stop   u: clear the stop   p e: pause, resume   k: save   q: quit\n"
            "g b: good, bad   y n: success, failure   h: I reset the scene by hand"
        )
        words: list[str] = []
        while not (QUIT in words or should_stop()):
            node.spin(0)
            node.tell_answers()
            screen.show(node.status())
            for word in (words := keyboard.read(_REFRESH_S)):
                node.say(word)
        node.spin(_REFRESH_S)  # lets a last key get out
