#!/usr/bin/env python3
"""Runs the node or command that this file is named after, in the Python that has its libraries.

colcon gives scripts its own Python, which is the system's and has no torch.
"""

import importlib.util
import os
import signal
import sys
from pathlib import Path

script = Path(__file__).absolute()
is_node = script.name != "sparse-robot"
if is_node:  # a Ctrl-C waits until the node can act on it
    signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
elif all(map(importlib.util.find_spec, ("gymnasium", "pydantic", "typer"))):
    from sparse_robot.cli.main import main

    sys.exit(main())

venvs = (
    script.parent.parent.parent,  # a node's, after pip
    Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "sparse_robot/venv",  # after `make ros-venv`
    Path(os.environ.get("VIRTUAL_ENV") or "/nonexistent"),
)
venv = os.environ.get("SPARSE_ROBOT_VENV") or next((each for each in venvs if (each / "pyvenv.cfg").is_file()), None)
if not (venv or importlib.util.find_spec("gymnasium")):
    sys.exit(f"error: {sys.executable} lacks sparse_robot's libraries. Run `make ros-venv` in the repository.")
python = str(Path(venv).expanduser().resolve() / "bin/python") if venv else sys.executable
module = ["sparse_robot.nodes", script.name] if is_node else ["sparse_robot"]
os.environ.pop("_ROS_WHEELS_BOOTSTRAP_COMPLETE", None)  # PyPI's ROS must set up its library path for that venv
try:
    os.execv(python, [python, "-P", "-m", *module, *sys.argv[1:]])
except OSError as error:
    sys.exit(f"error: {python} cannot be run: {error.strerror}. Mend SPARSE_ROBOT_VENV, or run `make ros-venv`.")
