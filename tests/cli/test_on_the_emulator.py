"""The commands, over a pseudo-terminal in real time."""

import json
import signal
import subprocess
import time

import pytest
from emulator_process import Emulator
from terminal import Terminal

PATIENT = "--set=rig.timeout_s=0.05"  # the tests share two cores


def test_train_outlasts_an_unplug_and_parks_on_a_hang_up(cli, tmp_path):
    def wait_for(condition):
        while not ((path := tmp_path / "run/summary.json").exists() and condition(now := json.loads(path.read_text()))):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.1)
        return now

    arguments = ["--robot=so101", "--port=arm", "--out=run", "--demos=1", "--set=learner.pretrain_updates=20", PATIENT]
    with Emulator(tmp_path / "arm", "--fault=bad_replies 0.02") as emulator, cli.start("train", *arguments) as process:
        try:
            wait_for(lambda summary: summary["steps"] >= 10)
            emulator.inject("unplug 1")
            steps = wait_for(lambda summary: "port" in summary["watch"])["steps"]
            wait_for(lambda summary: summary["steps"] >= steps + 10)
        finally:
            process.send_signal(signal.SIGHUP)
        said = process.communicate(timeout=90)[0]
        audit = emulator.audit()
    assert process.returncode == 130 and "The arm is parked" in said and "grasps" in said
    assert audit["eeprom_writes"] == audit["goals_outside_limits"] == 0 and audit["worst_waking_lead_rad"] < 0.02
    assert "robot is 'so101', not 'twin'" in cli("train", "--out=run", "--robot=twin").stderr


def test_record_follows_a_leader_and_says_what_it_clipped(tmp_path):
    with (
        Emulator(tmp_path / "leader", "--leader") as leader,
        Terminal(tmp_path, "record", "--out=demos.npz", "--leader=leader", PATIENT) as terminal,
    ):
        pans = iter([0.3, -0.3] * 2000)

        def swing():
            terminal.press("l")
            leader.inject(f"pose {next(pans)} 0 0 1.57 0 1")
            time.sleep(0.1)

        terminal.wait_for("forward 1")
        terminal.wait_for("Leader: too fast", swing)
        terminal.wait_for("  3 steps", swing)
        assert leader.audit()["writes"] == 0


def test_record_on_an_arm_holds_it_on_space_and_deploy_then_parks_it(cli, tmp_path, train):
    robot = ["--robot=so101", "--port=arm", PATIENT]
    train(steps=0, demos=1)
    with Emulator(tmp_path / "arm") as emulator:
        with Terminal(tmp_path, "record", "--out=demos.npz", *robot) as terminal:
            terminal.wait_for("  3 steps", lambda: terminal.press("a"))
            terminal.press(" ")
            terminal.wait_for("not parked: It was stopped")
            assert terminal.process.wait(20) == 2
        said = cli("deploy", "run", "--minutes=0.02", *robot).stdout
        assert "The arm is parked" in said and "as sensed (emulator)" in said
        assert emulator.audit()["worst_waking_lead_rad"] < 0.02


def test_setup_asks_before_it_writes_eeprom_and_doctor_says_what_is_left(cli, tmp_path):
    with Emulator(tmp_path / "so101-emulator", "--as-built", "--fault=forget") as emulator:
        with Terminal(tmp_path, "setup", "calibration", PATIENT) as terminal:
            terminal.wait_for("Write the new ones? [y/N]")
            terminal.press("y\n")
            terminal.wait_for("Still to do: directions")
        assert "hue is" in cli("setup", "color").stdout
        doctor = cli("doctor")
        assert doctor.returncode == 1 and "Still to do: directions, touch, rest, camera, check." in doctor.stdout
        assert "Nobody answered" in cli("setup", "--restore", stdin=subprocess.DEVNULL).stderr
        assert emulator.audit()["eeprom_writes"] > 0 and len(list(tmp_path.glob("eeprom-*.json"))) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--robot=so101"], "Run `sparse-robot setup` here"),
        (["--robot=so101", "--port=nowhere"], "There is no port nowhere"),
        (["tabletop", "--robot=so101", "--port=nowhere"], "no arm, tray and workspace box"),
        (["--port=arm"], "Add --robot so101"),
        (["--until=7pm"], "such as 07:30"),
        (["--stop-at-success=90"], "less than or equal to 1"),
    ],
)
def test_a_refusal_leaves_no_run(cli, tmp_path, arguments, message):
    result = cli("train", "--out=run", "--demos=0", *arguments)
    assert result.returncode == 2 and message in result.stderr and not (tmp_path / "run").exists()
