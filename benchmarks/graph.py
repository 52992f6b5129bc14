"""Measures the ROS graph through the genuine `ros2 launch`. `docs/benchmarks.md` says what each figure means."""

import argparse
import bisect
import json
import os
import signal
import sqlite3
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from figures import STEPS_PER_MINUTE, first_at_level
from teacher import Teacher

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from emulator_process import Emulator
from graph_harness import LATCHED, Launch
from sensor_msgs.msg import JointState, Joy
from std_msgs.msg import Bool, String
from terminal import Terminal

from sparse_robot.nodes.wire import StepNotice

PERIOD_S = 0.1
TEACHER_STEPS = 1200
NODES = ("arm", "agent", "learner", "classifier", "advice", "camera")
BUSY = "learner.updates_per_step=100"  # more than the learner and the classifier can keep up with


def summary_of(graph):
    return json.loads((graph.folder / "run/summary.json").read_text())


def spread(seconds):
    median, high, most = np.percentile(np.array(seconds) * 1000, [50, 99, 100])
    return f"median {median:.1f} ms, 99% {high:.1f} ms, most {most:.1f} ms, of {len(seconds)}"


def timing(folder, options):
    rng = np.random.default_rng(options.seed)
    with Launch(folder, "sim.launch.xml", out="run", set=BUSY) as graph:
        probe = graph.probe
        probe.listen("arm/result", String, LATCHED)
        probe.more_steps(20)
        ticks = probe.sent_at["arm/result"]  # stamped by DDS just after the twin's step
        first = len(ticks)
        probe.wait(options.minutes * 60)
        on_grid = np.array(ticks[first:]) - PERIOD_S * np.arange(len(ticks) - first)
        print("from the 10 Hz grid:", spread(on_grid - on_grid.min()))
        print("error of a period:  ", spread(np.abs(np.diff(on_grid))))

        with Terminal(folder, "teleop", "--namespace", probe.namespace) as terminal:
            terminal.wait_for("policy", lambda: probe.wait(0.05))
            keys, stops, missed, moved = [], [], 0, 0
            for number in range(200):
                probe.wait(rng.uniform(0.2, 0.3), terminal.shown)
                before, pressed = len(probe.heard["arm/result"]), time.time()
                terminal.press("ad"[number % 2])
                wanted = f'"action":[0.0,{0.5 - number % 2},0.0,'
                hit = probe.until(lambda: _find(probe.heard["arm/result"], before, wanted))  # noqa: B023
                keys.append(ticks[hit] - pressed)
                missed += ticks[hit - 1] > pressed
            print("key to command:     ", spread(keys), f"; {missed} came after the next tick")
            stopped = probe.listen("stopped", Bool, LATCHED)
            for _ in range(200):
                probe.wait(rng.uniform(0.3, 0.4), terminal.shown)
                pressed = time.time()
                terminal.press(" ")
                probe.until(lambda: stopped[-1].data)
                stops.append(probe.sent_at["stopped"][-1] - pressed)
                probe.wait(0.15)
                results, stopped_at = probe.heard["arm/result"], probe.sent_at["stopped"][-1]
                moved += results[-1] != results[bisect.bisect(ticks, stopped_at) - 1]
                probe.call("clear_stop")
            print("key to stop:        ", spread(stops), f"; {moved} steps while stopped")
        print("learner behind by", probe.steps[-1]["seq"] - summary_of(graph)["steps"], "steps")


def _find(messages, start, text):
    return next((index for index in range(start, len(messages)) if text in messages[index].data), None)


def learning(folder, options, teacher=None, **arguments):
    arguments = arguments or {"set": "demo_spread=0.2 video=false"}
    length = {"minutes": options.minutes, "speed": options.speed, "seed": options.seed}
    with Launch(folder, "sim.launch.xml", out="run", **length, **arguments) as graph:
        probe = graph.probe
        if teacher:
            teach(probe, teacher)
        probe.more_steps(1)
        while not graph.has_ended() and first_at_level(summary_of(graph)["curve"]) is None:
            probe.wait(1)
        if not graph.has_ended():
            graph.interrupt()
        graph.statuses()
        summary = summary_of(graph)
    first = first_at_level(curve := summary["curve"])
    minutes = f"over {options.minutes - 2:g}" if first is None else curve[first]["steps"] / STEPS_PER_MINUTE
    print(
        f"seed {options.seed}: {minutes} robot minutes to 90%, {summary['human_resets']} resets, "
        f"{summary['human_seconds']} human seconds, curve {[round(100 * point['success']) for point in curve]}"
    )


def teach(probe, teacher):
    pad = probe.publisher("joy", Joy)
    while (step := probe.more_steps(1)[-1])["seq"] < TEACHER_STEPS:
        axes, buttons = teacher.watch(StepNotice(**step).to_step())
        pad.publish(Joy(axes=axes, buttons=buttons))


def taught(folder, options):
    learning(folder, options, Teacher(options.seed), demos=1, set="video=false")


def untaught(folder, options):
    learning(folder, options, demos=1, set="video=false")


def logged_steps(graph):
    return [seq for (seq,) in sqlite3.connect(graph.folder / "run/log.sqlite").execute("SELECT seq FROM steps")]


def kills(folder, options):
    rng = np.random.default_rng(options.seed)
    with Launch(folder, "sim.launch.xml", out="run") as graph:
        probe = graph.probe
        joints = probe.listen("joint_states", JointState, convert=lambda state: list(state.position))
        probe.more_steps(50)
        for name in NODES * 3:
            probe.wait(rng.uniform(0, 0.1))
            lives, first, first_joints = len(graph.pids(name)), len(probe.steps), len(joints)
            os.kill(graph.pids(name)[-1], signal.SIGKILL)
            probe.more_steps(100)
            gap = np.diff(probe.sent_at["steps"][first - 1 :]).max()
            jump = np.abs(np.diff(joints[first_joints - 1 :], axis=0))[:, :5].max()
            back = len(graph.pids(name)) - lives
            print(
                f"{name:<10} restarts {back}, longest gap between steps {gap:.1f} s, largest joint step {jump:.3f} rad"
            )
        graph.interrupt()
        statuses, logged, published = graph.statuses(), logged_steps(graph), [step["seq"] for step in probe.steps]
        print(
            f"{len(logged)} steps logged, with no gap: {logged == list(range(len(logged)))}; published twice: "
            f"{len(published) - len(set(published))}; in the summary: {summary_of(graph)['steps']}; exits {statuses}"
        )


def interrupts(folder, options):
    """One run, resumed each time. Every fourth Ctrl-C comes while the nodes are starting."""
    rng, clean = np.random.default_rng(options.seed), 0
    for number in range(20):
        with Launch(folder, "sim.launch.xml", out="run", speed=options.speed) as graph:
            if number % 4 == 3:
                graph.probe.until(lambda: graph.pids("classifier"))
            else:
                graph.probe.more_steps(1)
            graph.probe.wait(rng.uniform(0.3, 4))
            graph.interrupt()
            statuses, saved, logged = graph.statuses(), summary_of(graph)["steps"], len(logged_steps(graph))
            clean += len(statuses) == len(NODES) + 1 and not any(statuses.values()) and saved == logged
            print(f"exits {list(statuses.values())}, saved at step {saved} of {logged}")
    print(f"{clean} of 20 were clean and saved")


def robot(folder, options):
    """`robot.launch.xml` on the emulator, with 2% bad replies."""
    with (
        Emulator(Path(folder) / "arm", "--fault=bad_replies 0.02") as emulator,
        Launch(folder, "robot.launch.xml", out="run", port="arm") as graph,
    ):
        probe = graph.probe
        joints = probe.listen("joint_states", JointState, convert=lambda state: list(state.position)[:5])
        times, stopped = probe.sent_at["joint_states"], probe.listen("stopped", Bool, LATCHED)
        results = probe.listen("arm/result", String, LATCHED, lambda text: text.data)

        def moved_until(since):
            changes = zip(times[1:], np.abs(np.diff(joints, axis=0)).max(axis=1), strict=True)
            return max((time - since for time, change in changes if time > since and change > 0.01), default=0)

        for _ in range(5):
            probe.more_steps(30)
            killed = time.time()
            os.kill(graph.pids("arm")[-1], signal.SIGKILL)
            probe.wait(0.3)
            probe.more_steps(1)
            print(f"kill -9 of arm: next step after {probe.sent_at['steps'][-1] - killed:.1f} s")
        for _ in range(5):
            probe.more_steps(30)
            agent, silenced = graph.pids("agent")[-1], time.time()
            os.kill(agent, signal.SIGSTOP)
            probe.wait(3)
            last = next(index for index, each in enumerate(results) if each == results[-1])
            ended_s = probe.sent_at["arm/result"][last] - silenced
            print(f"agent silent: the last step ended after {ended_s:.2f} s", end=", ")
            print(f"a reading last showed motion after {moved_until(silenced):.2f} s", end=", ")
            probe.until(lambda: abs(joints[-1][0] - 1.5) < 0.1 and joints[-1][1] < -1.6)
            print(f"folded after {time.time() - silenced:.1f} s")
            os.kill(agent, signal.SIGCONT)
        stops = []
        for number in range(50):
            probe.more_steps(3)
            probe.wait(number / 500)
            asked = time.time()
            probe.call("stop")
            probe.until(lambda: stopped[-1].data)
            stops.append(probe.sent_at["stopped"][-1] - asked)
            probe.call("clear_stop")
            probe.until(lambda: not stopped[-1].data)
        print("stop:", spread(stops))
        for _ in range(3):
            probe.more_steps(30)
            parkings, asked, ticks = graph.output().count("is parked"), time.time(), probe.sent_at["steps"]
            os.kill(graph.pids("arm")[-1], signal.SIGTERM)
            probe.until(lambda: graph.output().count("is parked") > parkings)  # noqa: B023
            print(
                f"SIGTERM: last step after {max(ticks[-1] - asked, 0):.2f} s, parked after {time.time() - asked:.1f} s"
            )
        probe.more_steps(10)
        graph.interrupt()
        print(graph.statuses(), emulator.audit(), summary_of(graph)["watch"])


def main():
    measures = {each.__name__: each for each in (timing, learning, taught, untaught, kills, interrupts, robot)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--speed", type=float, default=1)
    parser.add_argument("--minutes", type=float, default=20, help="the longest that it may take, in robot time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measures[options.measure](folder, options)


if __name__ == "__main__":
    main()
