"""Each way in which a night goes wrong."""

import json
import sys
import time

import numpy as np
import pytest
from bench_helpers import Rehearsal
from helpers import records

from sparse_robot.arm.so101.kinematics import JOINT_NAMES
from sparse_robot.errors import UserError
from sparse_robot.experience.records import Step
from sparse_robot.rig import host
from sparse_robot.tasks import tray_readings as at


@pytest.fixture
def rig(tmp_path):
    return Rehearsal(tmp_path)


def trace(rig, sample):
    """Thirty times a second from now on."""
    samples = []

    def take():
        samples.append(sample())
        rig.bench.after(0.01, take)

    take()
    return samples


@pytest.mark.parametrize("task", ["relocate", "push"])
def test_it_wakes_without_a_jump_does_the_task_and_parks_without_touching_the_tray(tmp_path, task):
    rig = Rehearsal(tmp_path, task)
    start, speeds = rig.bench.twin.object_position(), trace(rig, lambda: [each.speed for each in rig.bench.servos])
    with rig.opened() as env:
        assert rig.bench.audit.writes == 0
        rig.readings = env.begin()
        assert np.abs(speeds).max() < 1.2
        assert rig.bench.twin.object_position() == pytest.approx(start, abs=0.001)
        rig.demonstrate(lambda readings: rig.task.reached(readings, rig.task.goal_region))
        speeds.clear()
    assert rig.is_parked() and rig.was_treated_well() and np.abs(speeds)[10:, :5].max() < 1.2
    assert not rig.void_steps and "stall" not in [note["kind"] for note in env.take_notes()]


def test_parking_puts_the_cube_down_before_letting_go(rig):
    with rig.at_work():
        rig.demonstrate(lambda readings: readings[at.HOLDING] and abs(readings[at.OBJECT][1]) < 0.01)
        falls = trace(rig, rig.bench.twin.object_speed)
    x, y, z = rig.bench.twin.object_position()
    assert rig.is_parked() and rig.task.scene.contains(x, y) and z < 0.014 and max(falls) < 0.3


def test_a_long_grip_never_trips_the_servo_and_is_ended(rig):
    with rig.at_work():
        rig.demonstrate(lambda readings: readings[at.HOLDING])
        while not rig.notes:
            rig.act([0, 0, 0, 1])
        assert rig.notes == ["long_grip"] and not rig.readings[at.HOLDING] and rig.bench.now() > 120
    assert rig.bench.audit.overloads == 0


@pytest.mark.parametrize("faults", [["bad_replies 0.02"], ["bad_replies 0.02", "echo"]])
def test_bad_replies_are_retried(rig, faults):
    rig.inject(*faults)
    with rig.at_work():
        rig.wander(500)
    assert rig.bench.wire.bad_replies > 40 and rig.void_steps <= 1 and rig.is_parked() and rig.was_treated_well()


@pytest.mark.parametrize(
    ("fault", "kind", "away_s"),
    [
        ("unplug 20", "port", 20),
        ("mute wrist_flex 3", "silence", 3),
        ("reboot shoulder_lift", "reboot", 0),
        ("block shoulder_pan 8", "stall", 0),
        ("latch gripper", "overload", 4),
        ("volts 5 30", "voltage", 29),
        ("blind 2", "camera", 1.5),
        ("freeze 4", "camera", 3),
        ("lights 0.1 30", "dark", 29),
    ],
)
def test_it_mends_itself_and_takes_no_step_meanwhile(rig, fault, kind, away_s):
    with rig.at_work():
        rig.wander(10)
        rig.inject(fault)
        if kind == "overload":
            rig.bench.after(4, lambda: rig.inject("reboot gripper"))
        started, heights = rig.bench.now(), trace(rig, lambda: rig.tool()[2])
        for _ in range(10):
            rig.act([0, 1, 0, -1])
        assert kind in rig.notes and rig.void_steps and rig.bench.now() - started >= away_s
        rig.wander(120)
        rig.void_steps = 0
        assert min(heights) > 0.01
        rig.demonstrate(lambda readings: rig.task.reached(readings, rig.task.goal_region))
    # A servo that reboots between a reading and a goal wakes to that goal, which is an ordinary step's.
    assert not rig.void_steps and rig.is_parked() and rig.was_treated_well(0.2 if kind == "reboot" else 0.02)


def test_a_reconnect_keeps_the_torque_and_the_grip(rig):
    with rig.at_work():
        rig.demonstrate(lambda readings: readings[at.HOLDING] and readings[at.TOOL][2] > 0.04)
        for _ in range(5):
            rig.act([0, 0, 0, 1])
        rig.inject("unplug 5")
        poses = trace(rig, rig.tool)
        rig.act([0, 0, 0, 1])
        assert rig.void_steps == 1 and rig.readings[at.HOLDING] and np.ptp(poses, axis=0).max() < 0.004


def test_a_stall_is_backed_off_from_well_before_the_servo_would_trip(rig):
    with rig.at_work():
        rig.inject("block elbow_flex 20")
        torques = trace(rig, lambda: abs(rig.bench.servos[2].torque))
        for _ in range(60):
            rig.act([1, 0, -1, -1])
    longest = max(map(len, "".join("x" if each > 1 else " " for each in torques).split()))
    assert longest / 30 < 1 and rig.bench.audit.overloads == 0


def test_it_rests_when_hot_and_goes_on_when_cool(rig):
    with rig.at_work() as env:
        rig.inject("heat shoulder_lift 53", "warm shoulder_lift 6")
        parked = trace(rig, rig.is_parked)
        while not rig.void_steps:
            rig.wander(1)
        assert rig.notes == ["heat", "cooling"] and sum(parked) / 30 > 200 and not env.watch.motion.is_limp()
        assert rig.bench.servos[1].celsius < 47 and 54 < rig.bench.audit.hottest_celsius < 57


def test_one_false_spike_is_no_reason_to_rest(rig):
    with rig.at_work():
        rig.inject("heat elbow_flex 66")
        rig.wander(1)
        rig.inject("heat elbow_flex 30")
        rig.wander(5)
    assert not rig.void_steps


@pytest.mark.parametrize(
    ("fault", "reason", "outcome"),
    [
        ("heat elbow_flex 67", "elbow_flex .id 3. reached 67 C", "is parked"),
        ("latch gripper", "switch its power off and on.*could not be mended in 20 s", "is parked"),
        ("blind", "gives no frames", "is parked"),
        ("freeze", "is frozen", "is parked"),
        ("lights 0", "Switch the lamp on", "is parked"),
        ("bump 0 0.01", "camera or the tray has moved", "is parked"),
        ("shove 0.008 0", "camera or the tray has moved", "is parked"),
        ("volts 5", "has 5.0 V", "is parked"),
        ("block shoulder_pan", "shoulder_pan .id 1.", "is not parked"),
        ("unplug 9999", "vanished", "is not parked"),
        ("slip wrist_flex -1000", "wrist_flex .id 4. no longer knows", "is not parked"),
    ],
)
def test_what_cannot_be_mended_ends_the_run_and_calls_the_owner(rig, tmp_path, fault, reason, outcome):
    script = tmp_path / "tell me.py"
    script.write_text("import sys, pathlib; pathlib.Path(sys.argv[0] + '.said').write_text(sys.argv[1])")
    notify = json.dumps(f"{sys.executable} '{script}'")
    with pytest.raises(UserError, match=reason) as raised, rig.at_work("rig.patience_s=20", f"rig.notify={notify}"):
        rig.inject(fault)
        for step in range(2000):
            rig.act([0, (-1) ** (step // 15), 0, -1])
    assert outcome in rig.told[-1] and rig.is_parked() == (outcome == "is parked")
    assert rig.bench.audit.eeprom_writes == rig.bench.audit.goals_outside_limits == 0
    said, deadline = tmp_path / "tell me.py.said", time.monotonic() + 30
    while not (said.exists() and said.read_text()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert said.read_text() == f"{raised.value} {rig.told[-1]}"


def test_a_request_to_stop_ends_a_rest(rig):
    with rig.at_work():
        rig.inject("heat elbow_flex 60")
        rig.bench.after(30, lambda: setattr(rig, "stopping", True))
        rig.wander(10)
        raise AssertionError("it went on")
    assert rig.bench.now() < 45 and rig.is_parked()


def test_a_low_battery_or_disk_parks_it(rig, tmp_path, monkeypatch):
    def supply(name, **facts):
        (tmp_path / name).mkdir(exist_ok=True)
        (tmp_path / name / "uevent").write_text("".join(f"POWER_SUPPLY_{key}={each}\n" for key, each in facts.items()))

    monkeypatch.setattr(host.Host, "supplies", tmp_path)
    supply("mouse", STATUS="Discharging", CAPACITY=1, SCOPE="Device")
    supply("BAT0", STATUS="Charging", CAPACITY=5)
    with pytest.raises(UserError, match="battery is down to 12%"), rig.at_work():
        rig.wander(120)
        supply("BAT0", STATUS="Discharging", CAPACITY=12)
        rig.wander(120)
    assert rig.is_parked()
    supply("BAT0", STATUS="Full", CAPACITY=100)
    with pytest.raises(UserError, match="MiB left"), rig.at_work():
        monkeypatch.setattr(host, "LOW_DISK_BYTES", 2**62)
        rig.wander(120)
    assert rig.is_parked()


def test_the_host_is_kept_awake_for_as_long_as_the_arm_is_open(rig, tmp_path, monkeypatch):
    inhibit = tmp_path / "systemd-inhibit"
    inhibit.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/held\ncat\necho > {tmp_path}/freed\n')
    inhibit.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    with rig.at_work():
        rig.wander(120)
        assert not (tmp_path / "freed").exists()
    assert "sleep" in (tmp_path / "held").read_text() and (tmp_path / "freed").exists()
    assert not any("awake" in text for text in rig.told)


def test_help_is_waited_for_parked(rig):
    with rig.at_work() as env:
        rig.inject("place 0.5 0.4")
        rig.wander(5)
        rig.bench.after(100, lambda: (rig.told.append(rig.is_parked()), rig.inject("place 0.2 -0.05")))
        readings = env.get_help("the object is lost")
        assert True in rig.told and rig.task.at_start(readings) and "the object is lost" in str(rig.told)


@pytest.mark.parametrize(
    ("faults", "assignment", "message"),
    [
        ([f"mute {name}" for name in JOINT_NAMES], "", "No servo answers.*power supply"),
        (["mute elbow_flex"], "", r"elbow_flex \(id 3\) does not answer.*between servos 2 and 3"),
        (["store elbow_flex 5 2"], "", "share id 2.*lerobot-setup-motors"),
        (["store gripper 3 5"], "", "gripper .id 6. is model 773, not an STS3215"),
        (["store gripper 18 28"], "", "single-turn"),
        (["volts 12"], "", "has 12.0 V, but is made for 4.0 to 8.0 V. Unplug"),
        (["store wrist_flex 31 7"], "", "of another arm.*wrist_flex"),
        (["store wrist_flex 31 7"], "rig.calibration={folder}/port.json", "of another arm.*wrist_flex"),
        (["blind"], "", "gives no frames"),
        (["bump 0.01 0"], "", "has moved.*setup camera"),
        ([], "rig.proved=null", "not passed its attended check"),
        ([], "rig.offsets.elbow_flex=-0.1", "has changed.*setup check"),
        ([], "rig.camera.lens.size=[640, 480]", "for images of 640 x 480, but the camera gives 320 x 240"),
        ([], "rig.workspace=[[0.2, 0, 0.05], [0.15, 0.05, 0.01]]", "not a box"),
        ([], "rig.workspace=[[0.15, -0.05, -0.01], [0.2, 0.05, 0.05]]", "reaches the table"),
        ([], "rig.workspace=[[150, -50, 10], [200, 50, 50]]", "unit is the metre"),
        ([], "rig.workspace=[[0.12, -0.05, 0.01], [0.2, 0.05, 0.05]]", "only narrow"),
        ([], "rig.rest_pose=[0, 0, 0, 0, 0]", "above the table"),
        ([], "rig.rest_pose=[0, -1.7, 1.43, 1.45, 0]", "over the tray"),
        ([], "rig.offsets.shoulder_lift=1", "its calibration allows"),
        ([], "rig.notify=no-such-program now", "not a program"),
    ],
)  # fmt: skip
def test_each_refusal_has_its_own_message_and_writes_nothing(rig, tmp_path, faults, assignment, message):
    rig.inject(*faults)
    rig.bench.sleep(1)
    with pytest.raises(UserError, match=message), rig.opened(*filter(None, [assignment.format(folder=tmp_path)])):
        pass
    assert rig.bench.audit.writes == 0


def test_a_narrower_workspace_is_kept_to(rig):
    with rig.at_work("rig.workspace=[[0.17, -0.03, 0.04], [0.2, 0.03, 0.06]]"):
        for _ in range(20):
            rig.act([1, -1, -1, -1])
        assert rig.tool() == pytest.approx([0.2, -0.03, 0.04], abs=0.004)


def test_training_logs_faults_and_rests_and_ends_at_the_time_of_day(rig, train):
    rig.bench.after(20, lambda: rig.inject("unplug 3"))
    rig.bench.after(40, lambda: rig.inject("heat shoulder_pan 56"))
    until = time.strftime("%H:%M", time.localtime(time.time() + 420))
    folder, summary = train(
        robot="so101", until=until, demos=1, config=rig.config, options={"connection": rig.connection}
    )
    assert 360 <= rig.bench.now() < 445 and rig.is_parked() and folder.curve.exists()
    assert summary["watch"].keys() >= {"port", "heat", "cooling", "end"} and 200 < summary["cooling_seconds"] < 320
    assert summary["steps"] / 10 < rig.bench.now() - summary["cooling_seconds"] and summary["grasps"] > 0
    assert summary["curve"][-1]["source"] == "emulator probes" and summary["human_resets"] == 0
    life = records(folder)
    for before, record, after in zip(life, life[1:], life[2:], strict=False):
        if isinstance(before, Step) and not isinstance(record, Step):
            assert not isinstance(after, Step) or after.segment.number > before.segment.number

    assert train(steps=summary["steps"] + 5, options={"connection": rig.connection})[1]["steps"] == summary["steps"] + 5


def test_an_object_that_moved_between_sittings_is_noted(rig):
    with rig.at_work() as env:
        snapshot = env.snapshot()
    for place, expected in (("", []), ("place 0.2 0.06", ["suspected_reset"])):
        rig.inject(*filter(None, [place]))
        rig.bench.sleep(1)
        with rig.opened() as env:
            env.restore(snapshot)
            assert [note["kind"] for note in env.take_notes()] == expected


def lift_the_cube(rig):
    rig.demonstrate(lambda readings: readings[at.HOLDING] and readings[at.TOOL][2] > 0.04)
    for _ in range(5):
        rig.act([0, 0, 0, 1])


def test_a_program_that_takes_over_a_holding_arm_does_not_move_it(rig):
    with rig.at_work():
        lift_the_cube(rig)
        poses, snapshot = trace(rig, rig.tool), rig.readings
        with rig.opened() as second:
            assert second.restore(snapshot)[at.HOLDING] and np.ptp(poses, axis=0).max() < 0.004


@pytest.mark.parametrize("after_s", [0.5, 3, 6])
@pytest.mark.parametrize("fault", ["reboot shoulder_lift", "reboot gripper", "unplug 10"])
def test_a_fault_during_parking_only_delays_it(rig, fault, after_s):
    with rig.at_work():
        lift_the_cube(rig)
        rig.bench.after(after_s, lambda: rig.inject(fault))
    assert rig.is_parked() and "is parked" in rig.told[-1]
    assert rig.task.scene.contains(*rig.bench.twin.object_position()[:2])


def test_an_arm_that_collapsed_is_folded_and_one_that_was_never_moved_is_left(rig):
    rig.inject("pose 0 0 0 0 0 0")
    rig.bench.sleep(3)
    with rig.opened():
        pass
    assert rig.told[-1] == "The arm is limp, and was not moved." and rig.bench.audit.writes == 0
    with rig.at_work():
        rig.inject(*(f"reboot {name}" for name in JOINT_NAMES))
        rig.bench.sleep(2)
    assert rig.is_parked()


def test_a_jaw_that_does_not_open_is_reported(rig):
    with rig.at_work():
        lift_the_cube(rig)
        rig.inject("block gripper")
    assert "jaw did not open" in rig.told[-1]


def test_a_stop_holds_through_a_reboot_an_unplug_and_heat(rig):
    with pytest.raises(UserError, match="reached 6. C"), rig.at_work() as env:
        lift_the_cube(rig)
        rig.is_halted, poses = True, trace(rig, rig.tool)
        for fault in ("reboot wrist_flex", "unplug 1", "heat elbow_flex 67"):
            rig.inject(fault)
            for _ in range(20):
                rig.bench.sleep(0.1)
                env.watch.glance()
    rig.bench.sleep(3)
    assert all(servo.is_on for servo in rig.bench.servos) and np.ptp(poses, axis=0).max() < 0.015
    assert rig.bench.twin.object_position()[2] > 0.03 and "not parked: It was stopped" in rig.told[-1]


def test_a_brief_fault_neither_ends_a_long_rest_nor_cuts_it_short(rig):
    with rig.at_work():
        rig.inject("heat shoulder_lift 61")
        for seconds in (20, 330):
            rig.bench.after(seconds, lambda: rig.inject("unplug 1"))
        rig.wander(5)
        assert rig.notes.count("port") == 2 and rig.bench.servos[1].celsius < 46


@pytest.mark.parametrize("fault", ["mute gripper", "block shoulder_pan"])
def test_a_hot_arm_that_cannot_park_is_let_down(rig, fault):
    with pytest.raises(UserError, match="hot, and the arm cannot park"), rig.at_work():
        rig.inject(fault, "heat shoulder_lift 53", "warm shoulder_lift 10")
        for _ in range(1000):
            rig.act([0, 0, 0, -1])
    assert "let down slowly" in rig.told[-1] and not rig.bench.servos[1].is_on and rig.bench.audit.hottest_celsius < 60
