"""`robot.launch.xml` against the emulator."""

import json
import os
import signal

import numpy as np
import pytest
from emulator_process import Emulator

pytest.importorskip("rclpy")
from diagnostic_msgs.msg import DiagnosticArray
from graph_harness import Nodes, joy
from sensor_msgs.msg import JointState

SETTINGS = "video=false learner.pretrain_updates=20 rig.timeout_s=0.05 rig.park_after_s=2"


def test_a_life_with_a_leader_a_stop_a_kill_a_pause_and_a_sigterm(tmp_path):
    arguments = {"out": "run", "port": "arm", "leader": "leader", "demos": 1, "set": SETTINGS}
    with (
        Emulator(tmp_path / "arm") as emulator,
        Emulator(tmp_path / "leader", "--leader") as leader,
        Nodes(tmp_path, "robot.launch.xml", **arguments) as graph,
    ):
        probe = graph.probe
        joints = probe.listen("joint_states", JointState, convert=lambda state: list(state.position))
        reports = probe.listen("diagnostics", DiagnosticArray, convert=lambda report: report.status[0].values)
        probe.more_steps(5)

        heights = iter(np.tile(np.linspace(0.4, -0.4, 200), 50))

        def lift_the_leader():
            probe.publish("joy", joy(pressed=[9]))
            leader.inject(f"pose 0 {next(heights)} 0 1.57 0 1")

        probe.until(
            lambda: (last := probe.steps[-1])["chooser"] == "human" and last["action"][2] > 0, 60, lift_the_leader
        )
        probe.until(lambda: probe.more_steps(1)[-1]["chooser"] != "human")

        probe.call("stop")
        probe.wait(1)
        joints.clear()
        probe.wait(3)  # longer than it would wait before parking
        assert len(joints) > 5 and np.ptp(joints, axis=0)[:5].max() < 0.01
        probe.call("clear_stop")
        probe.more_steps(5)

        graph.kill("arm")
        probe.wait(0.3)
        graph.start("arm")
        probe.more_steps(5)

        probe.call("pause")
        probe.until(lambda: reports and any((each.key, each.value) == ("torque", "off") for each in reports[-1]))
        assert joints[-1][0] == pytest.approx(1.5, abs=0.1)
        probe.call("resume")
        probe.more_steps(5)

        os.kill(graph.pid("arm"), signal.SIGTERM)
        probe.until(lambda: "The arm is parked" in graph.output())
        probe.wait(0.5)
        graph.interrupt()
        assert set(graph.statuses().values()) == {0}
        audit = emulator.audit()
    assert audit["eeprom_writes"] == audit["goals_outside_limits"] == 0 and audit["worst_waking_lead_rad"] < 0.02
    summary = json.loads((tmp_path / "run/summary.json").read_text())
    assert summary["robot"] == "so101" and summary["watch"]["idle"] >= 1 and summary["human_resets"] == 0
