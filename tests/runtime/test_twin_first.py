"""From the twin to the arm, and one task file on both."""

import cv2
import numpy as np
import pytest
from bench_helpers import Rehearsal
from helpers import records
from two_spots import TwoSpots

from sparse_robot.errors import UserError
from sparse_robot.experience import demonstration_files
from sparse_robot.experience.records import FORWARD, Step
from sparse_robot.runtime.resolve import resolve_settings
from sparse_robot.tasks import tray_readings as at
from sparse_robot.tasks.catalog import make_task

SPOTS = "two_spots:TwoSpots"


def on_arm(rig):
    return {"robot": "so101", "config": rig.config, "options": {"connection": rig.connection}}


def test_the_arm_goes_on_from_the_twins_weights_and_keeps_each_successs_frame(train, tmp_path):
    twin, _ = train("randomise=true", "evaluation.episodes=0", out="twin", steps=1200, method="medal", quick=False)
    rig = Rehearsal(tmp_path)
    start, _ = train(start_from=str(twin.path), steps=0, **on_arm(rig))
    assert start.load_checkpoint("latest")[0].weights.equal(twin.load_checkpoint("latest")[0].weights)
    assert (start.settings().method, start.settings().randomise) == ("medal", False)

    run, summary = train(steps=6000, should_stop=start.successes.exists, **on_arm(rig))
    steps = [each for each in records(run) if isinstance(each, Step)]
    successes = [f"{step.seq:08}.jpg" for step in steps if step.terminated and step.segment.phase == FORWARD]
    assert successes and successes == sorted(path.name for path in run.successes.iterdir())
    assert cv2.imread(str(run.successes / successes[0])).shape == (240, 320, 3)
    assert summary["human_resets"] == 0 and rig.was_treated_well()


@pytest.mark.parametrize(
    ("assignment", "message"),
    [("task=push", "has the task 'relocate'"), ("learner.width=32", "width 64"), ("start_from=none", "no run in none")],
)
def test_a_start_that_does_not_fit_is_refused(train, tmp_path, assignment, message):
    twin, _ = train(out="twin", steps=0, demos=1)
    with pytest.raises(UserError, match=message):
        train(assignment, start_from=str(twin.path), steps=0)
    assert not (tmp_path / "run").exists()


def test_randomising_changes_the_physics_and_the_sensing_with_the_seed():
    with resolve_settings({}, None, ["randomise=true"]).make_task().make_env() as env:

        def draw(seed):
            readings = env.reset(seed=seed)[0]["observation"]
            return env.twin.arm.stiffness, *env.twin.arm.offsets, *readings[at.OBJECT]

        assert draw(0) == draw(0) and sum(np.not_equal(draw(0), draw(1))) >= 9


def test_the_rig_file_and_the_recording_are_found_only_for_an_arm(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rig.yaml").write_text("task: push\nrig: {port: a, timeout_s: 0.03}\n")
    (tmp_path / "demos.npz").write_bytes(demonstration_files.encode(make_task("push"), []))
    assert resolve_settings({"robot": "so101", "task": "relocate"}).demos == 5
    arm, twin = resolve_settings({"robot": "so101"}, None, ["rig.port=b"]), resolve_settings({})
    assert (arm.task, arm.demos, arm.rig.port, arm.rig.timeout_s) == ("push", "demos.npz", "b", 0.03)
    assert (twin.task, twin.demos, twin.rig.port) == ("relocate", 5, None)


def test_the_rig_files_own_settings_hold_for_a_start_from_the_twin(train, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    train(out="twin", steps=0, demos=1)
    (tmp_path / "rig.yaml").write_text("task: push\nuntil: '07:00'\n")
    settings = resolve_settings({"robot": "so101", "start_from": "twin"})
    assert (settings.task, settings.until) == ("relocate", "07:00")


def test_the_how_to_is_the_example(request):
    root = request.config.rootpath
    assert (root / "examples/two_spots.py").read_text().partition('"""\n\n')[2] in (
        root / "docs/extending.md"
    ).read_text()


def test_an_own_task_is_learned_in_the_twin_and_goes_on_unchanged_on_the_arm(train, tmp_path):
    twin, summary = train("evaluation.episodes=20", out="twin", task=SPOTS, minutes=5, quick=False)
    assert max(point["success"] for point in summary["curve"]) >= 0.5 and summary["human_resets"] == 0
    rig = Rehearsal(tmp_path, SPOTS)
    with rig.at_work():
        rig.demonstrate(lambda readings: rig.task.reached(readings, rig.task.goal_region))
        assert np.linalg.norm(rig.bench.twin.object_position()[:2] - TwoSpots.goals[0]) < 0.023
    _, summary = train(start_from=str(twin.path), steps=100, **on_arm(rig))
    assert (summary["task"], summary["steps"]) == (SPOTS, 100) and rig.is_parked() and rig.was_treated_well()


def test_an_own_workspace_binds_the_gate():
    narrow = type("Narrow", (TwoSpots,), {"workspace": ((0.15, -0.07, 0.01), (0.22, 0.08, 0.06))})("narrow")
    with narrow.make_env() as env:
        env.reset(seed=0)
        for _ in range(30):
            readings = env.act(np.array([1, -1, 1, -1]))
    assert readings[at.TARGET] == pytest.approx([0.22, -0.07, 0.06])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"workspace": ((144, -92, 10), (226, 92, 65))}, "Its unit is the metre"),
        ({"workspace": ((0.144, -0.092, -0.01), (0.226, 0.092, 0.065))}, "reaches the table"),
        ({"workspace": ((0.144, -0.092, 0.01), (0.226, 0.092, 0.02))}, "too low"),
        ({"start_spread_m": 0.05}, "off the floor"),
        ({"goals": (0.2, 0.05)}, "a list of such goals"),
        ({"goals": ()}, "a list of such goals"),
        ({"goals": ((0.2, 0.0),)}, "on the ridge"),
        ({"success": lambda self, sensed, goal: sensed.object[1] > 0}, "each of a batch"),
        ({"success": lambda self, sensed, goal: sensed.object[..., 2] < 1}, "cannot tell the start from a goal"),
    ],
)
def test_a_faulty_task_is_refused_with_its_cause(changes, message):
    with pytest.raises(UserError, match=message):
        type("Faulty", (TwoSpots,), changes)("faulty")


def test_the_base_class_is_no_task():
    with pytest.raises(UserError, match="does not define success"):
        make_task("sparse_robot.tasks.arm_task:ArmTask")
