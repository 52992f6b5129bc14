"""Graphs that start, end, are killed and resume."""

import itertools
import json
import os
import shutil
import signal

import pytest
from helpers import records, steps

pytest.importorskip("rclpy")
from graph_harness import LATCHED, Launch, Nodes, Probe, joy
from safetensors.numpy import load, load_file
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float32, String, UInt8MultiArray
from terminal import Terminal

from sparse_robot.runtime.run_folder import RunFolder

QUICK = "video=false evaluation.episodes=0 learner.pretrain_updates=20"
needs_ros2 = pytest.mark.skipif(not shutil.which("ros2"), reason="ros2 is not on the PATH")


def summary(folder):
    return json.loads(folder.summary.read_text())


def assert_one_unbroken_life(folder):
    life = steps(folder)
    assert [step.seq for step in life] == list(range(len(life)))
    assert all((before.next_readings == after.readings).all() for before, after in itertools.pairwise(life))
    assert (summary(folder)["steps"], summary(folder)["human_resets"]) == (len(life), 0)


def test_the_graph_learns_ends_by_itself_and_deploys(tmp_path, request):
    shutil.copy(request.config.rootpath / "examples/slider.py", tmp_path)
    arguments = {"task": "slider:Slider-v0", "method": "forward-backward", "minutes": 2.5, "speed": 0}
    with Nodes(tmp_path, "sim.launch.xml", out="run", set="video=false", **arguments) as graph:
        assert set(graph.statuses().values()) == {0}
    folder = RunFolder(tmp_path / "run")
    assert summary(folder)["steps"] == 1500 and summary(folder)["curve"][-1]["success"] >= 0.9
    assert folder.curve.is_file()
    before = {path.name: path.read_bytes() for path in folder.path.iterdir()}
    with Nodes(tmp_path, "deploy.launch.xml", out="run", attempts=3, speed=0) as graph:
        assert set(graph.statuses().values()) == {0}
    assert "Loaded the best policy" in graph.output() and "3 of 3 attempts succeeded" in graph.output()
    assert {path.name: path.read_bytes() for path in folder.path.iterdir()} == before


def test_train_and_the_graph_resume_each_other(tmp_path, train):
    folder, _ = train(steps=40, demos=1)
    with Nodes(tmp_path, "sim.launch.xml", out="run", speed=5) as graph:
        assert graph.probe.more_steps(20)[-1]["seq"] >= 59
        graph.interrupt()
        assert set(graph.statuses().values()) == {0}
    assert_one_unbroken_life(folder)
    assert train(steps=summary(folder)["steps"] + 30)[1]["method"] == "forward-backward"
    assert_one_unbroken_life(folder)


def test_any_node_can_be_killed_and_no_step_is_lost_or_doubled(tmp_path):
    with Nodes(tmp_path, "sim.launch.xml", out="run", demos=1, speed=4, set=f"{QUICK} checkpoint_steps=50") as graph:
        probe = graph.probe
        joints = probe.listen("joint_states", JointState, convert=lambda state: list(state.position))
        versions = probe.listen("learner/weights", UInt8MultiArray, LATCHED, _version)
        classified = probe.listen("classifier/weights", UInt8MultiArray, LATCHED, _version)
        probe.more_steps(20)
        for name in ("learner", "classifier", "advice"):
            graph.kill(name)
            killed_at = probe.more_steps(10)[-1]["seq"]  # the arm goes on without it
            graph.start(name)
        probe.until(lambda: all(max(each, default=0) > killed_at for each in (versions, classified)))
        probe.until(lambda: probe.steps[-1]["chooser"] == "human", meanwhile=lambda: probe.publish("joy", joy(up=1.0)))
        graph.kill("agent")
        probe.wait(0.5)
        held = len(joints)
        probe.until(lambda: len(joints) > held + 5)
        assert all(each == joints[held] for each in joints[held:])
        graph.start("agent")
        probe.more_steps(10)
        graph.kill("arm")
        graph.start("arm")
        probe.more_steps(10)
        probe.call("pause")
        probe.wait(0.5)
        probe.until(
            lambda: versions and versions[-1] > probe.steps[-1]["seq"]
        )  # on a busy machine the learner is far behind
        graph.interrupt()
        assert set(graph.statuses().values()) == {0}
    folder = RunFolder(tmp_path / "run")
    assert_one_unbroken_life(folder)
    assert summary(folder)["method"] == "medal"
    assert [record.kind for record in records(folder) if hasattr(record, "kind")] == ["resume", "resume"]
    published = [step["seq"] for step in probe.steps]
    assert published == sorted(set(published)) and versions == sorted(versions)


def _version(message):
    return json.loads(message.layout.dim[0].label)["steps"]


def test_the_classifier_scores_live_and_its_weights_reach_the_learners_checkpoint(tmp_path):
    with Nodes(tmp_path, "sim.launch.xml", out="run", task="tabletop", speed=8, set=QUICK) as graph:
        probe, name = graph.probe, "parts.classifier/network"
        scores = probe.listen("classifier/score", Float32, convert=lambda score: score.data)
        divergences = probe.listen("classifier/divergence", Float32, convert=lambda value: value.data)
        weights = probe.listen(
            "classifier/weights", UInt8MultiArray, LATCHED, lambda sent: load(bytes(sent.data))[name]
        )
        probe.until(lambda: len(weights) > 30 and divergences and divergences[-1] > 0)
        probe.call("pause")
        assert all(0 < score < 1 for score in scores) and len(set(scores)) > 1
        assert (weights[0] != weights[-1]).any()
        checkpoint = tmp_path / "run/checkpoint.safetensors"
        probe.until(lambda: probe.call("save").success and (load_file(checkpoint)[name] == weights[-1]).all(), 20)


def test_a_single_life_is_scored_live_and_ends_at_its_first_success(tmp_path, train):
    prior, _ = train("evaluation.episodes=0", out="prior", task="pointmass", demos=3, steps=300, quick=False)
    life = {"without": ["camera", "advice"], "start_from": prior.path, "method": "frozen", "speed": 4}
    with Nodes(tmp_path, "single_life.launch.xml", out="windy", shift="wind", **life) as graph:
        scores = graph.probe.listen("classifier/score", Float32, convert=lambda score: score.data)
        graph.probe.until(
            lambda: scores and scores[-1] < 0.3 and any(step["readings"][1] > 10 for step in graph.probe.steps)
        )
    with Nodes(tmp_path, "single_life.launch.xml", out="calm", **life) as graph:
        assert set(graph.statuses().values()) == {0}
    summary = json.loads((tmp_path / "calm/summary.json").read_text())
    assert summary["steps"] == summary["first_success_step"]


def test_a_stop_and_a_pause_outlast_a_kill(tmp_path, train):
    train(task="tabletop", steps=0)
    with Nodes(tmp_path, "deploy.launch.xml", without=["camera", "advice"], out="run", cycle=True) as graph:
        probe = graph.probe
        results, control = (probe.listen(topic, String, LATCHED) for topic in ("arm/result", "control"))
        for name, hold, release in (("arm", "stop", "clear_stop"), ("agent", "pause", "resume")):
            probe.more_steps(3)
            probe.until(lambda: results and control)
            probe.call(hold)
            probe.wait(0.5)
            graph.kill(name)
            taken, known = len(probe.steps), {each.data for each in results}
            graph.start(name)
            probe.until(lambda: results[-1].data not in known and json.loads(results[-1].data)["readings"])  # noqa: B023
            probe.wait(1)
            assert len(probe.steps) == taken
            assert hold == "stop" or control[-1].data == "paused"
            probe.call(release)
        probe.more_steps(3)


def test_a_stop_while_the_arm_is_away_is_not_lost(tmp_path, train):
    train(task="tabletop", steps=0)
    with Nodes(tmp_path, "deploy.launch.xml", without=["camera"], out="run", cycle=True) as graph:
        probe = graph.probe
        stopped = probe.listen("stopped", Bool, LATCHED)
        with Terminal(tmp_path, "teleop", "--namespace", probe.namespace) as terminal:
            terminal.wait_for("policy", lambda: probe.wait(0.05))
            graph.kill("arm")
            terminal.press(" ")
            terminal.wait_for("NOT ANSWERED")
            probe.wait(0.3)
            taken = len(probe.steps)
            graph.start("arm")
            terminal.wait_for("Stopped. The arm holds", lambda: probe.wait(0.05))
        probe.wait(1)
        assert stopped[-1].data and len(probe.steps) == taken


def test_a_reset_by_hand_during_a_stop_counts_and_the_old_scene_never_returns(tmp_path, train):
    with Nodes(tmp_path, "sim.launch.xml", out="run", task="tabletop", method="naive", speed=5, set=QUICK) as graph:
        graph.probe.more_steps(20)
        graph.probe.call("stop")
        graph.probe.call("scene_reset")
        graph.interrupt()
        assert set(graph.statuses().values()) == {0}
    folder = RunFolder(tmp_path / "run")
    assert train(steps=summary(folder)["steps"] + 1)[1]["human_resets"] == 1
    assert steps(folder)[-1].readings.tolist() == steps(folder)[0].readings.tolist()


def test_a_flood_of_foreign_messages_never_hangs_the_lockstep(tmp_path):
    with Nodes(tmp_path, "sim.launch.xml", out="run", task="tabletop", method="naive", speed=0, set=QUICK) as graph:
        junk = {"run": String(data="{"), "arm/result": String(data="{"), "learner/weights": UInt8MultiArray()}

        def flood():
            for topic, message in [*junk.items()] * 20:
                graph.probe.publish(topic, message, LATCHED)

        graph.probe.more_steps(1)
        graph.probe.wait(3, flood)
        graph.probe.wait(0.5)
        graph.probe.more_steps(200)
    assert all(f"Dropped a message on {topic}" in graph.output() for topic in junk)


def test_a_refusal_names_its_cause_and_ends_every_node(tmp_path):
    with Nodes(tmp_path, "sim.launch.xml", without=["learner"], out="run", minutes="ten") as graph:
        statuses = graph.statuses()
    assert statuses.pop("agent") == 2 and set(statuses.values()) == {0}
    assert "minutes is 'ten'" in graph.output() and "Traceback" not in graph.output()
    assert not (tmp_path / "run").exists()


def test_ctrl_c_while_the_nodes_start(tmp_path):
    with Nodes(tmp_path, "sim.launch.xml", out="run") as graph:
        graph.probe.until(lambda: (tmp_path / graph.session).exists())
        graph.probe.wait(0.5)
        graph.interrupt()
        graph.interrupt()
        assert set(graph.statuses().values()) == {0}


def test_record_takes_a_gamepad(tmp_path):
    probe = Probe()
    with Terminal(tmp_path, "record", "tabletop", "--out=d.npz", "--ros", "--namespace", probe.namespace) as terminal:
        terminal.wait_for("  3 steps", lambda: probe.publish("joy", joy(forward=1.0)))
        terminal.wait_for("starts again", lambda: probe.publish("joy", joy(pressed=[4])))
    probe.close()


@needs_ros2
def test_ros2_launch_brings_a_killed_node_back_and_ends_with_the_run(tmp_path, installed):
    with Launch(tmp_path, "sim.launch.xml", installed, out="my run", minutes=0.5, speed=5, demos=1, set=QUICK) as graph:
        graph.probe.more_steps(10)
        os.kill(graph.pids("arm")[0], signal.SIGKILL)
        statuses = graph.statuses()
    assert len(statuses) == 7 and set(statuses.values()) == {0} and len(graph.pids("arm")) == 2
    folder = RunFolder(tmp_path / "my run")
    assert_one_unbroken_life(folder)
    assert (summary(folder)["steps"], summary(folder)["method"]) == (300, "medal")
    with Launch(tmp_path, "deploy.launch.xml", installed, out="my run", checkpoint="latest", speed=0) as graph:
        assert set(graph.statuses().values()) == {0}
    assert "Loaded the latest policy" in graph.output() and " of 1 attempts" in graph.output()


@needs_ros2
def test_ctrl_c_under_ros2_launch(tmp_path, installed):
    with Launch(tmp_path, "sim.launch.xml", installed, out="run", demos=1, set=QUICK) as graph:
        graph.probe.more_steps(10)
        graph.interrupt()
        assert set(graph.statuses().values()) == {0}
    assert_one_unbroken_life(RunFolder(tmp_path / "run"))


@needs_ros2
def test_no_node_outlives_a_launcher_that_is_killed_at_once(tmp_path, installed):
    with Launch(tmp_path, "sim.launch.xml", installed, out="run") as graph:
        pids = graph.probe.until(lambda: graph.pids("classifier") and graph.pids(r"\w+"))
        graph.kill("launch")
        graph.probe.until(lambda: not any(os.path.exists(f"/proc/{pid}/root") for pid in pids))
        assert not graph.probe.steps
