"""The options of the commands that join a ROS graph."""

import contextlib
import os
import re
from typing import Annotated

import typer

from sparse_robot.errors import UserError

Namespace = Annotated[str, typer.Option(help="The graph's ROS namespace.")]
Network = Annotated[bool, typer.Option("--network", help="Talk to other machines too.")]


def joined(namespace: str, network_is_open: bool) -> contextlib.AbstractContextManager[None]:
    from sparse_robot.nodes import network

    namespace = "/" + namespace.strip("/")
    if not re.fullmatch(r"/|(/[A-Za-z_]\w*)+", namespace, re.ASCII) or len(namespace) > 200:
        raise UserError(f"--namespace is {namespace!r}, but it should be names of letters, digits and _, joined by /.")
    os.environ[network.VARIABLE] = str(network_is_open)
    return network.ros(["--ros-args", "--remap", f"__ns:={namespace}"])
