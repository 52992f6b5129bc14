"""One graph in real time, used as people use it."""

import json
import os
import re
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

rclpy = pytest.importorskip("rclpy")
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped, Vector3
from graph_harness import LATCHED, Nodes, joy
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image, JointState, Joy
from std_msgs.msg import MultiArrayDimension, MultiArrayLayout, String, UInt8MultiArray
from terminal import Terminal

pytestmark = pytest.mark.xdist_group("live graph")


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    settings = "evaluation.episodes=0 learner.pretrain_updates=20"
    folder = tmp_path_factory.mktemp("graph")
    with Nodes(folder, "sim.launch.xml", check_fields=True, out="run", demos=1, set=settings) as graph:
        graph.probe.listen("control", String, LATCHED, lambda text: text.data)
        graph.probe.listen("arm/result", String, LATCHED, lambda text: json.loads(text.data))
        graph.probe.more_steps(1)
        yield graph
        graph.interrupt()
        assert set(graph.statuses().values()) == {0}


@pytest.fixture
def graph(running):
    running.probe.call("clear_stop")
    running.probe.call("resume")
    running.probe.until(lambda: running.probe.more_steps(1)[-1]["chooser"] != "human")
    yield running
    print(running.output())


def human(steps):
    return [step for step in steps if step["chooser"] == "human"]


def pause(probe):
    assert probe.call("pause").success
    probe.until(lambda: probe.heard["control"][-1:] == ["paused"])
    probe.wait(0.2)
    return len(probe.steps)


def summary(graph):
    graph.probe.wait(0.3)
    assert graph.probe.call("save").success
    return json.loads((graph.folder / "run/summary.json").read_text())


def warned(graph, text):
    return graph.probe.until(lambda: re.search(text, graph.output()), 20)


def test_the_arm_is_described_for_rviz(graph):
    probe = graph.probe
    description, joints = probe.listen("robot_description", String, LATCHED), probe.listen("joint_states", JointState)
    poses, images = probe.listen("object_pose", PoseStamped), probe.listen("image", Image, qos_profile_sensor_data)
    reports, phases = probe.listen("diagnostics", DiagnosticArray), probe.listen("phase", String, LATCHED)
    probe.until(lambda: description and joints and poses and images and phases)
    probe.node.destroy_subscription(next(each for each in probe.node.subscriptions if each.msg_type is Image))
    probe.until(lambda: {each.status[0].message for each in reports} >= {"moving", "training"})
    pause(probe)
    readings = probe.steps[-1]["next_readings"]
    moving = ElementTree.fromstring(description[0].data).findall("joint[@type='revolute']")
    assert sorted(joints[-1].name) == sorted(joint.get("name") for joint in moving)
    assert list(joints[-1].position) == readings[16:22]
    position = poses[-1].pose.position
    assert ([position.x, position.y, position.z], poses[-1].header.frame_id) == (readings[9:12], "base_link")
    red, _, _ = np.frombuffer(images[0].data, np.uint8).reshape(images[0].height, images[0].width, 3).T
    assert red.std() > 10 and images[0].encoding == "rgb8"
    assert phases[-1].data == probe.steps[-1]["phase"]


@pytest.mark.parametrize(
    ("topic", "message", "action"),
    [
        ("joy", joy(up=1.0, left=-1.0, pressed=[1]), [0, -1, 1, -1]),
        ("cmd_vel", Twist(linear=Vector3(x=0.03, z=0.06)), [0.25, 0, 0.5]),
        ("cmd_vel_stamped", TwistStamped(twist=Twist(linear=Vector3(y=0.5))), [0, 1, 0]),
    ],
)
def test_a_device_takes_over_and_silence_hands_back(graph, topic, message, action):
    probe, before = graph.probe, summary(graph)["human_seconds"]
    first = len(probe.steps)
    probe.until(lambda: len(human(probe.steps[first:])) >= 3, meanwhile=lambda: probe.publish(topic, message))
    assert human(probe.steps[first:])[0]["action"][: len(action)] == action
    after = probe.more_steps(8)
    assert not human(after[5:])
    assert summary(graph)["human_seconds"] == pytest.approx(before + 0.1 * len(human(probe.steps[first:])))


def test_a_resting_pad_never_takes_over(graph):
    xbox = Joy(axes=[0.05, -0.1, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0], buttons=[0] * 11)
    assert not human(graph.probe.more_steps(8, lambda: graph.probe.publish("joy", xbox)))


def test_a_stop_holds_against_everything_until_it_is_cleared(graph):
    probe = graph.probe
    probe.publisher("joy", Joy)
    assert probe.call("stop").success
    probe.wait(0.3)
    held = probe.heard["arm/result"][-1]["readings"]
    probe.call("resume")
    probe.wait(1, lambda: probe.publish("joy", joy(forward=1.0)))
    probe.wait(0.6)
    assert probe.heard["arm/result"][-1]["readings"] == held
    probe.call("clear_stop")
    following = probe.more_steps(3)
    assert following[0]["readings"] == held and not human(following)


def test_a_pause_stops_the_policy_but_not_the_person(graph):
    probe = graph.probe
    first = pause(probe)
    probe.publish("keys", String(data=" Up\n"))
    probe.wait(1.5)
    assert probe.steps[first]["action"][:3] == [0, 0, 0.5]
    assert human(probe.steps[first:]) == probe.steps[first:] and len(probe.steps) - first <= 8
    assert not any(any(step["action"][:3]) for step in probe.steps[first + 1 :])


def test_feedback_and_a_reset_by_hand_are_counted(graph):
    probe, before = graph.probe, summary(graph)
    first = pause(probe)
    probe.publish("feedback", String(data="success"))
    probe.publish("joy", joy(pressed=[2]))
    probe.publish("joy", joy())
    probe.call("scene_reset")
    probe.until(lambda: summary(graph)["feedback"].keys() >= {"success", "bad"})
    probe.call("resume")
    assert probe.more_steps(1)[0]["segment"] == probe.steps[first - 1]["segment"] + 1
    assert summary(graph)["human_resets"] == before["human_resets"] + 1


def test_bad_messages_move_nothing_and_warn_once(graph):
    probe = graph.probe
    first, result = pause(probe), probe.heard["arm/result"][-1]
    ours = {"version": 1, "session": graph.session}
    command = ours | {"boot": result["boot"], "turn": result["turn"], "revision": 0, "kind": "act"}
    changes = [
        {"session": "theirs"}, {"version": 2}, {"turn": result["turn"] - 1}, {"turn": 0}, {"boot": 1},
        {"action": [1]}, {"action": [float("nan")] * 4}, {"action": [9] * 4}, {"kind": "restore", "scene": [0]},
    ]  # fmt: skip
    old = TwistStamped(twist=Twist(linear=Vector3(x=0.1)))
    old.header.stamp.sec = int(time.time()) - 5
    label = MultiArrayDimension(label=json.dumps(ours | {"steps": first}))
    touch = ours | {"move": [1, 0, 0], "grip": 0, "move_s": 99, "hold_s": 99}
    messages = [
        *(("arm/command", String(data=json.dumps(command | {"action": [1] * 4} | each))) for each in changes),
        ("arm/command", String(data="{")),
        ("advice/touch", String(data=json.dumps(touch))),
        ("joy", joy(forward=float("nan"), left=1.0)),
        ("joy", Joy(axes=[1.0] * 5000)),
        ("cmd_vel", Twist(linear=Vector3(x=float("inf")))),
        ("cmd_vel_stamped", old),
        ("keys", String(data="left" * 5000)),
    ]
    for topic, message in messages * 3:
        probe.publish(topic, message)
        probe.wait(0.02)
    probe.publish("learner/weights", UInt8MultiArray(layout=MultiArrayLayout(dim=[label]), data=b"junk"), LATCHED)
    for topic in {topic for topic, _ in messages} | {"learner/weights"}:
        warned(graph, f"Dropped a message on {topic}:")
    assert "another run" in graph.output() and "stale by" in graph.output()
    assert graph.output().count("Dropped a message on arm/command") <= 2
    assert probe.heard["arm/result"][-1] == result and len(probe.steps) == first

    # The same command with nothing wrong does move it, and the agent then puts the twin back.
    probe.publish("arm/command", String(data=json.dumps(command | {"action": [1] * 4})))
    probe.until(lambda: any(each["action"] == [1] * 4 for each in probe.heard["arm/result"][-3:]))
    probe.call("resume")
    assert probe.more_steps(1)[0]["readings"] == result["readings"]


def test_the_wrong_type_on_a_teleop_topic_names_the_fix(graph):
    context = rclpy.Context()  # one participant cannot have two types on a topic
    rclpy.init(args=[], context=context, signal_handler_options=rclpy.SignalHandlerOptions.NO)
    other = rclpy.create_node("keyboard", namespace=graph.probe.namespace, context=context)
    other.create_publisher(TwistStamped, "cmd_vel", 10)
    warned(graph, "keyboard publishes geometry_msgs/msg/TwistStamped on cmd_vel.*-r cmd_vel:=cmd_vel_stamped")
    context.shutdown()


def test_teleop_in_a_plain_terminal(graph):
    probe = graph.probe
    with Terminal(graph.folder, "teleop", "--namespace", probe.namespace) as terminal:
        terminal.wait_for("object, mm:", lambda: probe.wait(0.05))
        first = len(probe.steps)
        terminal.press("\x1b[D")
        assert probe.until(lambda: human(probe.steps[first:]))[0]["action"][:3] == [0, 0.5, 0]
        terminal.press(" ")
        terminal.wait_for("STOPPED")
        terminal.press("u")
        terminal.wait_for("The stop is cleared.")
        terminal.press("q")
        assert terminal.process.wait(20) == 0 and terminal.is_as_it_was()


def test_no_node_listens_beyond_loopback(graph):
    for name in ("arm", "agent", "learner", "classifier", "advice", "camera"):
        process = Path(f"/proc/{graph.pid(name)}")
        sockets = {os.readlink(link) for link in (process / "fd").iterdir() if link.exists()}
        tables = (path for kind in ("udp", "udp6", "tcp", "tcp6") if (path := process / "net" / kind).exists())
        rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
        assert {row[1].split(":")[0] for row in rows if f"socket:[{row[9]}]" in sockets} == {"0100007F"}
