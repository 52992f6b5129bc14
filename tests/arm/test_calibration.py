import json
import math
from pathlib import Path

import numpy as np
import pytest
from bench_helpers import Rehearsal
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sparse_robot.arm.so101.calibration import JointMap, load_calibration
from sparse_robot.errors import UserError
from sparse_robot.rig.settings import RigSettings
from sparse_robot.runtime.rehearsal import make_bench

SAMPLES = Path(__file__).resolve().parents[3] / "shared/samples/calibration"
needs_samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the sample files are not here")


@pytest.fixture(scope="module")
def values():
    return make_bench("push", 0).calibration()


def saved(tmp_path, values, joint="elbow_flex", encoding="utf-8", **changes):
    (tmp_path / "arm.json").write_text(json.dumps(values | {joint: values[joint] | changes}), encoding)
    return tmp_path / "arm.json"


@needs_samples
@pytest.mark.parametrize(
    ("name", "role", "reason"),
    [
        ("legacy_so100_main_follower", "follower", "no joint limits"),
        ("legacy_so101_main_follower", "follower", "no joint limits"),
        ("so101_leader_a", "follower", "a leader's calibration, not a follower's"),
        ("so101_follower_b", "leader", "a follower's calibration, not a leader's"),
    ],
)
def test_published_files_that_do_not_fit_are_refused(name, role, reason):
    with pytest.raises(UserError, match=reason):
        load_calibration(SAMPLES / f"{name}.json", role)


@needs_samples
@pytest.mark.parametrize("name", ["so101_follower_a", "so101_follower_b"])
def test_an_arm_with_a_published_calibration_does_the_task(tmp_path, name):
    rig = Rehearsal(tmp_path, calibration=load_calibration(SAMPLES / f"{name}.json", "follower"))
    with rig.at_work(f"rig.calibration={SAMPLES / name}.json"):
        rig.demonstrate(lambda readings: rig.task.reached(readings, rig.task.goal_region))
    assert rig.is_parked() and rig.was_treated_well()
    assert load_calibration(SAMPLES / "so101_leader_a.json", "leader").joints[0] == (-1971, 761, 3427)


def test_angles_by_hand(tmp_path, values):
    calibration = load_calibration(saved(tmp_path, values, range_min=800, range_max=3200, homing_offset=1500))
    ticks = np.array([2050, 2045 + 1024, 2500, 2020, 2045, 2000])
    expected = [0, math.pi / 2, math.radians(500 * 360 / 4096) - 0.09, 0, 0.049, -0.19]
    assert JointMap(calibration, {}, ()).angles(ticks) == pytest.approx(expected)
    changed = JointMap(calibration, {"shoulder_pan": 0.1}, ("shoulder_lift",))
    assert changed.angles(ticks)[:2] == pytest.approx([0.1, -math.pi / 2])
    assert changed.ticks(changed.angles(ticks)).tolist() == ticks.tolist()


def test_an_unswept_wrist_needs_its_zero(tmp_path, values):
    calibration = load_calibration(saved(tmp_path, values, "wrist_roll", range_min=0, range_max=4095))
    with pytest.raises(UserError, match="where wrist_roll's zero is"):
        JointMap(calibration, {}, ())
    assert JointMap(calibration, {"wrist_roll": 0.049}, ()).angles(np.full(6, 2047.5))[4] == 0.049


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"id": 4}, "the id 4"),
        ({"drive_mode": 1}, "reversed"),
        ({"homing_offset": 2048}, "homing offset"),
        ({"range_min": 3200}, "not a part"),
        ({"range_min": 0, "range_max": 4095}, "wrap"),
        ({"range_min": 2000}, "missed a stop"),
        ({"range_min": "910"}, "whole numbers"),
    ],
)
def test_an_impossible_joint_is_named(tmp_path, values, changes, reason):
    with pytest.raises(UserError, match=f"elbow_flex in .*{reason}"):
        load_calibration(saved(tmp_path, values, **changes))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(tmp_path, values, encoding):
    assert load_calibration(saved(tmp_path, values, encoding=encoding)).joints[2] == (-95, 910, 3120)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_any_damage_is_refused_or_leaves_a_possible_arm(tmp_path, values, data):
    text = json.dumps(values).encode()
    place = data.draw(st.integers(0, len(text)))
    (tmp_path / "arm.json").write_bytes(text[:place] + data.draw(st.binary(max_size=2)) + text[place + 1 :])
    try:
        joints = load_calibration(tmp_path / "arm.json").joints
    except UserError:
        return
    assert all(abs(offset) <= 2047 and 0 <= low < high - 1000 <= 3095 for offset, low, high in joints)


def test_lerobots_own_file_is_found_by_what_the_servos_hold(tmp_path, monkeypatch):
    rig, folder = Rehearsal(tmp_path), tmp_path / "hub/lerobot/calibration/robots/so_follower"
    folder.mkdir(parents=True)
    (tmp_path / "port.json").rename(folder / "mine.json")
    saved(folder, rig.bench.calibration(), homing_offset=3)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    arm = rig.connection.follower(RigSettings(port=str(tmp_path / "port")))
    arm.connect()
    assert arm.calibration.path == folder / "mine.json"
