"""`setup` and `doctor`, on an emulator that differs from the twin."""

import json

import numpy as np
import pytest
import yaml
from workshop import Workshop

from sparse_robot.arm.so101.calibration import JointCalibration
from sparse_robot.arm.so101.kinematics import So101Kinematics
from sparse_robot.arm.so101.survey import take_survey
from sparse_robot.errors import Stopping, UserError
from sparse_robot.rig.config_file import as_yaml
from sparse_robot.rig.connection import Keeping
from sparse_robot.rig.setup import devices
from sparse_robot.rig.setup.steps import STEPS
from sparse_robot.runtime.rehearsal import make_bench, ready_rig
from sparse_robot.runtime.robots import open_env
from sparse_robot.vision.lens_files import load_lens
from sparse_robot.vision.viewpoint import Viewpoint

PLACES = np.array([[x, y, 0.0125] for x in (0.178, 0.2, 0.222) for y in (-0.07, -0.03, 0.03, 0.07)])


@pytest.fixture
def shop(tmp_path):
    return Workshop(make_bench("relocate", 7, as_built=True), tmp_path)


@pytest.fixture
def ready(shop):
    shop.config.write_bytes(as_yaml({"rig": ready_rig(shop.bench, shop.port)}))
    return shop


def tool_error_m(shop):
    """Of joint angles as the driver reads them, against the true ones."""
    kinematics, errors = So101Kinematics(), []
    arm = shop.connection.follower(shop.settings().rig)
    arm.connect()
    for place in PLACES:
        shop.bench.hold([kinematics.joints_for(place.tolist(), 0.3)])
        shop.bench.sleep(0.1)
        errors.append(np.linalg.norm(kinematics.tool_position(arm.poll().angles.tolist()) - place))
    shop.inject("fold")
    return max(errors)


def camera_error_m(shop):
    camera = shop.settings().rig.camera
    pixels = shop.bench.camera.webcam.viewpoint.pixels(PLACES)
    seen = Viewpoint(camera.lens, camera.position, camera.rotation).on_plane(pixels, 2, 0.0125)
    return np.median(np.linalg.norm(seen - PLACES, axis=1))


def eeprom(shop):
    bus = shop.connection.bus(shop.session().visit.rig)
    bus.line.open()
    return take_survey(bus).stored_calibration()


def open_alone(shop, *assignments):
    settings = shop.settings(*assignments)
    with open_env(settings, settings.make_task(), False, Keeping(lambda: False, shop.tell), shop.connection) as env:
        return env.begin()


def test_from_a_lerobot_calibration_to_a_rig_that_may_run_alone(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_LEROBOT_CALIBRATION", str(tmp_path / "lerobot"))
    (theirs := tmp_path / "lerobot/robots/so101_follower/mine.json").parent.mkdir(parents=True)
    theirs.write_text(text := json.dumps(shop.bench.calibration()))
    shop.config.write_text("minutes: 7\nrig: {notify: 'true'}\n")
    shop.set_up()
    assert any(str(theirs) in line for line in shop.told) and theirs.read_text() == text
    assert sum(line.startswith("Grasp") for line in shop.told) == 5
    assert shop.bench.audit.eeprom_writes == shop.bench.audit.goals_outside_limits == 0
    assert not any(servo.is_on for servo in shop.bench.servos)
    assert tool_error_m(shop) < 0.004 and camera_error_m(shop) < 0.008
    settings = shop.settings()
    assert settings.rig.camera.lag_s == pytest.approx(0.1, abs=0.03)
    assert (settings.minutes, settings.rig.notify) == (7, "true")
    assert shop.fixes() == {} and open_alone(shop) is not None

    written, shop.told = shop.config.read_bytes(), []
    shop.set_up()
    assert shop.told == [] and shop.config.read_bytes() == written


def test_push_is_set_up_with_the_owner_placing_the_puck(tmp_path):
    shop = Workshop(make_bench("push", 7, as_built=True), tmp_path)
    shop.set_up(task="push")
    assert sum(line.startswith("Push") for line in shop.told) == 5
    assert shop.settings().task == "push" and shop.fixes() == {} and camera_error_m(shop) < 0.008


def test_a_new_calibration_is_shown_asked_for_dumped_and_restored(shop, tmp_path):
    shop.inject("forget")
    blank = eeprom(shop)
    shop.agrees = False
    with pytest.raises(UserError, match="Nothing was written"):
        shop.set_up("calibration")
    assert shop.bench.audit.eeprom_writes == 0 and not shop.config.exists()
    assert any(line.startswith("elbow_flex") and "4095 ->" in line for line in shop.told)

    shop.agrees = True
    for step in ("calibration", "directions", "touch"):
        shop.set_up(step)
    assert eeprom(shop) == tuple(JointCalibration(*each) for each in shop.settings().rig.ranges.values()) != blank
    assert tool_error_m(shop) < 0.004
    shop.inject("reboot elbow_flex")
    assert "arm" not in shop.fixes()

    shop.session().restore(None)
    assert eeprom(shop) == blank and len(list(tmp_path.glob("eeprom-*.json"))) == 2
    assert "setup calibration" in shop.fixes()["arm"]


@pytest.mark.parametrize("text", ["", "[]", '{"eeprom": {}}', '{"eeprom": {"gripper": [0, 0, 9999]}}', "[" * 9999])
def test_what_is_no_dump_is_not_written(shop, tmp_path, text):
    (tmp_path / "dump.json").write_text(text)
    with pytest.raises(UserError, match="is not a dump"):
        shop.session().restore(tmp_path / "dump.json")
    assert shop.bench.audit.eeprom_writes == 0


def test_a_joint_that_counts_the_other_way_is_found(ready):
    ready.instead = {"turn elbow_flex": "turn elbow_flex -0.5"}
    ready.set_up("directions")
    assert ready.settings().rig.reversed == ("elbow_flex",)
    assert "touch, check" in ready.fixes()["setup"]
    with pytest.raises(UserError, match="setup directions"):
        ready.set_up("touch")


@pytest.mark.parametrize(
    ("step", "faults", "mistakes", "message"),
    [
        ("port", ["mute wrist_flex"], {}, "Check the cable between servos 3 and 4"),
        ("directions", [], {"turn shoulder_lift": "turn elbow_flex 0.5"}, "but elbow_flex did"),
        ("touch", [], {"touch 0.225 0.04": "touch 0.225 0.075"}, "Check dot 6"),
        ("rest", [], {"fold": "hold 0 0 0 1.57 0 0.3"}, "over the tray"),
        ("colour", [], {"place": "wait"}, "The object is not in view"),
        ("colour", ["blind"], {}, "gives no frames"),
        ("camera", ["remove"], {"place": "wait"}, "The object is not in view"),
        ("camera", ["pads 0.005"], {}, "Check the finger pads"),
        ("check", ["pads 0.005"], {}, "finger pads"),
        ("check", ["bump 0 0.03"], {}, "camera or the tray has moved"),
    ],
)
def test_a_failed_step_names_the_next_action_and_keeps_the_config(ready, step, faults, mistakes, message):
    before, ready.instead = ready.config.read_bytes(), mistakes
    ready.inject(*faults)
    with pytest.raises(UserError, match=f"(?s){message}.*sparse-robot setup {step}$"):
        ready.set_up(step)
    assert ready.config.read_bytes() == before and not any(servo.is_on for servo in ready.bench.servos)


def test_a_step_waits_for_those_that_it_rests_on(shop):
    with pytest.raises(UserError, match="needs touch first"):
        shop.set_up("check")
    assert shop.bench.audit.writes == 0


def test_a_refused_camera_is_not_saved_by_the_steps_before_it(ready, tmp_path):
    values = yaml.safe_load(ready.config.read_text())
    ready.config.write_bytes(as_yaml({"rig": values["rig"] | {"port": "gone"}}))
    for _ in range(2):
        with pytest.raises(UserError, match="none.yaml cannot be read"):
            ready.set_up(None, "rig.camera.source=other", f"rig.camera.lens_file={tmp_path}/none.yaml")
        assert yaml.safe_load(ready.config.read_text())["rig"] == values["rig"]


def test_a_setting_is_saved_with_no_step_to_take_and_an_empty_lens_calls_for_none(ready):
    ready.set_up(None, "rig.notify=echo", "rig.camera.lens_file=''")
    ready.set_up()
    assert ready.settings().rig.notify == "echo" and ready.told == []


def test_another_calibration_cannot_pass_for_the_proved_one(ready, tmp_path):
    values = ready.bench.calibration()
    values["wrist_roll"]["homing_offset"] += 700
    (tmp_path / "new.json").write_text(json.dumps(values))
    with pytest.raises(UserError, match="set up with another calibration"):
        open_alone(ready, f"rig.calibration={tmp_path}/new.json")


def test_a_camera_at_the_side_is_refused(ready):
    webcam = ready.bench.camera.webcam
    webcam.aim(Viewpoint.looking_at(webcam.viewpoint.lens, np.array([0.3, 0.3, 0.36]), np.array([0.2, 0, 0])))
    with pytest.raises(UserError, match="Put it in front of the tray"):
        ready.set_up("camera")


def test_a_stop_parks_and_keeps_the_config(ready):
    before = ready.config.read_bytes()
    ready.bench.after(15, lambda: setattr(ready, "stopping", True))
    with pytest.raises(Stopping):
        ready.set_up("check")
    assert ready.config.read_bytes() == before and "The arm is parked" in ready.told[-1]


def test_no_run_is_left_alone_before_the_check_or_after_a_change(ready):
    with pytest.raises(UserError, match="has not passed its attended check"):
        open_alone(ready, "rig.proved=null")
    with pytest.raises(UserError, match="has changed"):
        open_alone(ready, "rig.offsets.elbow_flex=0.01")
    assert ready.bench.audit.writes == 0
    ready.set_up("touch")
    assert yaml.safe_load(ready.config.with_suffix(".yaml.bak").read_text())["rig"]["offsets"]["elbow_flex"]
    assert "Still to do: check." in ready.fixes()["setup"]


@pytest.mark.parametrize("name", ["opencv_left_intrinsics.yml", "ros_camera_info_usb_cam.yaml"])
def test_a_lens_file_is_used_and_one_for_another_size_refused(ready, camera_samples, tmp_path, name):
    before, lens = ready.config.read_bytes(), load_lens(camera_samples / name)
    assignment = f"rig.camera.lens_file={camera_samples / name}"
    with pytest.raises(UserError, match="640 x 480, but the camera gives 320 x 240"):
        ready.set_up("camera", assignment)
    assert ready.config.read_bytes() == before

    (folder := tmp_path / "other").mkdir()
    shop = Workshop(make_bench("relocate", 7, as_built=True, lens=lens), folder)
    shop.config.write_bytes(as_yaml({"rig": ready_rig(shop.bench, shop.port) | {"proved": None}}))
    shop.set_up("camera", assignment)
    assert shop.settings().rig.camera.lens == lens and camera_error_m(shop) < 0.008


@pytest.mark.parametrize(
    ("fault", "subject", "fix"),
    [
        ("mute gripper", "arm", "Check the cable"),
        ("volts 3", "servos", "supply"),
        ("heat elbow_flex 60", "servos", "elbow_flex"),
        ("blind", "camera", "Check its cable"),
        ("lights 0.1", "view", "Switch the lamp on"),
        ("bump 0 0.015", "view", "setup camera"),
        ("shove 0.012 0", "view", "Put the tray back"),
        ("remove", "object", "Put it in the tray"),
    ],
)
def test_doctor_names_each_fix_and_writes_nothing(ready, fault, subject, fix):
    ready.inject(fault)
    ready.bench.sleep(1)
    fixes = ready.fixes()
    assert list(fixes) == [subject] and fix in fixes[subject] and ready.bench.audit.writes == 0


def test_the_port_is_singled_out_by_unplugging(shop, monkeypatch):
    lists = iter([["/a", "/b"], ["/a"], ["/a", "/b"], ["/a", "/b"], ["/a", "/b"], ["/a", "/b"], []])
    monkeypatch.setattr(devices, "likely_ports", lambda: next(lists))
    assert devices.choose_port(None, shop.person) == "/b"
    with pytest.raises(UserError, match="did not single out the arm"):
        devices.choose_port(None, shop.person)
    with pytest.raises(UserError, match="No arm is plugged in"):
        devices.choose_port(None, shop.person)


def test_every_step_is_in_the_help_and_the_manual(cli, request):
    shown, manual = cli("setup", "--help").stdout, (request.config.rootpath / "docs/setup.md").read_text()
    assert [step for step in STEPS if step not in shown or f"| `{step}` |" not in manual] == []
