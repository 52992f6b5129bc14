"""Starts the real nodes as processes, and talks to them over real DDS as a user's own node would.

The tests and `benchmarks/graph.py` share it.
"""

import collections
import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path
from xml.etree import ElementTree

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Joy
from std_msgs.msg import String
from std_srvs.srv import Trigger

from sparse_robot.nodes.network import closed_environment

ROOT = Path(__file__).resolve().parent.parent
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
PATIENCE_S = 90

os.environ["ROS_DOMAIN_ID"] = str(20 + os.getpid() % 80)
USERS_ENVIRONMENT = os.environ | {"SPARSE_ROBOT_VENV": sys.prefix}


class Probe:
    """A node in a namespace of its own, which keeps what it hears."""

    def __init__(self):
        if not rclpy.ok():
            os.environ.update(closed_environment())
            rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
        self.namespace = f"test_{uuid.uuid4().hex[:8]}"
        self.node = rclpy.create_node("probe", namespace=self.namespace, enable_rosout=False)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self._publishers, self._clients = {}, {}
        self.heard, self.sent_at = collections.defaultdict(list), collections.defaultdict(list)
        self.steps = self.listen("steps", String, convert=lambda message: json.loads(message.data))

    def listen(self, topic, kind, qos=100, convert=lambda message: message):
        def keep(message, info):
            with contextlib.suppress(ValueError):
                self.heard[topic].append(convert(message))
                self.sent_at[topic].append(info["source_timestamp"] / 1e9)

        if topic not in self.heard:
            self.node.create_subscription(kind, topic, keep, qos)
        return self.heard[topic]

    def until(self, condition, timeout_s=PATIENCE_S, meanwhile=lambda: None):
        deadline = time.monotonic() + timeout_s
        while not (result := condition()):
            assert time.monotonic() < deadline, "waited in vain"
            meanwhile()
            self._executor.spin_once(0.02)
        return result

    def wait(self, seconds, meanwhile=lambda: None):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            meanwhile()
            self._executor.spin_once(min(left, 0.02))

    def more_steps(self, count, meanwhile=lambda: None):
        before = len(self.steps)
        self.until(lambda: len(self.steps) >= before + count, meanwhile=meanwhile)
        return self.steps[before:]

    def publisher(self, topic, kind, qos=10):
        if topic not in self._publishers:
            self._publishers[topic] = publisher = self.node.create_publisher(kind, topic, qos)
            self.until(publisher.get_subscription_count)
            self.wait(0.3)  # the other side may match a moment later
        return self._publishers[topic]

    def publish(self, topic, message, qos=10):
        self.publisher(topic, type(message), qos).publish(message)

    def call(self, service):
        client = self._clients.get(service) or self._clients.setdefault(
            service, self.node.create_client(Trigger, service)
        )
        self.until(client.service_is_ready)
        reply = client.call_async(Trigger.Request())
        self.until(reply.done)
        return reply.result()

    def close(self):
        self._executor.shutdown()
        self.node.destroy_node()


def joy(forward=0.0, left=0.0, up=0.0, pressed=()):
    """As `game_controller_node` sends it."""
    return Joy(axes=[left, forward, 0.0, up, 0.0, 0.0], buttons=[int(index in pressed) for index in range(21)])


class _Started:
    def __init__(self, folder):
        self.folder, self.probe = Path(folder), Probe()
        self._output = self.folder / f"{self.probe.namespace}.log"
        self._processes = {}

    def _start(self, name, command, **environment):
        with self._output.open("a") as output:
            self._processes[name] = subprocess.Popen(
                command, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output, process_group=0,
                env=USERS_ENVIRONMENT | {"ROS_LOG_DIR": str(self.folder / "ros")} | environment,
            )  # fmt: skip

    def output(self):
        return self._output.read_text()

    def has_ended(self):
        return all(process.poll() is not None for process in self._processes.values())

    def kill(self, name):
        self._processes[name].kill()
        self._processes[name].wait()

    def interrupt(self):
        """Ctrl-C, as a terminal gives it."""
        for process in self._processes.values():
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGINT)

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        for process in self._processes.values():
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        self.probe.close()
        if kind:
            print(self.output())


def _with_includes(name):
    file = ElementTree.parse(ROOT / "launch" / name)
    return [
        file,
        *(each for include in file.iter("include") for each in _with_includes(Path(include.get("file")).name)),
    ]


class Nodes(_Started):
    """The nodes that a launch file lists, each run by its own script. Nothing here brings one back."""

    def __init__(self, folder, launch_file, without=(), check_fields=False, **arguments):
        """Checking fields catches a number of the wrong type, but takes tens of milliseconds for each bundle."""
        super().__init__(folder)
        self._environment = {"PYTHONPATH": python_path(), "ROS_PYTHON_CHECK_FIELDS": str(int(check_fields))}
        self.session = self.probe.namespace
        self._commands = {}
        for file in _with_includes(launch_file):
            arguments |= {let.get("name"): let.get("value") for let in file.iter("let")}
            for node in file.iter("node"):
                command = [ROOT / "scripts/nodes" / node.get("exec"), "--ros-args"]
                command += ["-r", f"__node:={node.get('name')}", "-r", f"__ns:=/{self.probe.namespace}"]
                for name in {param.get("name") for param in node.iter("param")} & arguments.keys():
                    command += ["-p", f"{name}:={json.dumps(str(arguments.pop(name)))}"]
                self._commands[node.get("name")] = command
        assert not arguments
        for name in self._commands.keys() - set(without):
            self.start(name)

    def start(self, name):
        session = str(self.folder / self.session)
        self._start(name, self._commands[name], SPARSE_ROBOT_SESSION=session, **self._environment)

    def pid(self, name):
        return self._processes[name].pid

    def statuses(self):
        self.probe.until(self.has_ended)
        return {name: process.returncode for name, process in self._processes.items()}


class Launch(_Started):
    """The genuine `ros2 launch`, on the package as installed under `prefix`, or else as ament finds it."""

    def __init__(self, folder, launch_file, prefix=None, **arguments):
        super().__init__(folder)
        environment = {"PYTHONUNBUFFERED": "1"}
        if prefix:
            environment["AMENT_PREFIX_PATH"] = os.pathsep.join([str(prefix), os.environ.get("AMENT_PREFIX_PATH", "")])
        pairs = [f"{name}:={value}" for name, value in (arguments | {"namespace": self.probe.namespace}).items()]
        self._start("launch", ["ros2", "launch", "sparse_robot", launch_file, *pairs], **environment)

    def pids(self, name):
        return [int(pid) for pid in re.findall(rf"\[{name}-\d+\]: process started with pid \[(\d+)\]", self.output())]

    def statuses(self, timeout_s=PATIENCE_S):
        """Of each process's last exit."""
        self.probe.until(self.has_ended, timeout_s)
        exits = re.findall(r"\[(\w+)-\d+\]: process has (?:finished cleanly|died .*?exit code (-?\d+))", self.output())
        return {name: int(status or 0) for name, status in exits}


def python_path():
    return os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
