"""One life from a prior run."""

import hashlib
import json
import shutil
import signal
import time

import numpy as np
import pytest
from bench_helpers import Rehearsal
from helpers import records

from sparse_robot.errors import UserError
from sparse_robot.experience.records import FORWARD, Step
from sparse_robot.runtime import head_start, lockstep
from sparse_robot.runtime.learner import Learner
from sparse_robot.runtime.preparation import prepare
from sparse_robot.runtime.resolve import resolve_life, resolve_settings
from sparse_robot.runtime.run_folder import RunFolder
from sparse_robot.tasks import tray_readings as at

pytestmark = pytest.mark.xdist_group("single_life")


@pytest.fixture(scope="module")
def prior(tmp_path_factory):
    folder = RunFolder(tmp_path_factory.mktemp("prior") / "run")
    flags = {"task": "pointmass", "method": "episodic", "demos": 3, "steps": 1500}
    lockstep.train(prepare(resolve_settings(flags, None, ["video=false", "evaluation.episodes=0"]), folder), folder)
    return folder


@pytest.fixture
def live(prior, tmp_path, train):
    def run(*assignments, out="life", keep_going=False, config=None, options=None, **flags):
        folder, flags = RunFolder(tmp_path / out), {"start_from": str(prior.path)} | flags
        settings = resolve_life(flags, keep_going, config, assignments, folder.stored_settings())
        return folder, lockstep.train(prepare(settings, folder), folder, **(options or {})).summary

    return run


def digests(folder):
    return {path.name: hashlib.sha256(path.read_bytes()).digest() for path in folder.path.iterdir()}


def test_a_life_ends_at_its_first_success_goes_on_if_asked_and_leaves_its_prior_alone(live, prior):
    before = digests(prior)
    _, summary = live(method="frozen", steps=2000)
    assert summary["steps"] == summary["first_success_step"] and summary["lifetime_reward"] == 1
    life, longer = live(keep_going=True, steps=summary["steps"] + 100)
    assert longer["first_success_step"] == summary["steps"] and longer["lifetime_reward"] > 10
    assert {step.segment.phase for step in records(life) if isinstance(step, Step)} == {FORWARD}
    assert longer["human_resets"] == 0 and digests(prior) == before
    assert life.load_checkpoint("latest")[0].weights.equal(prior.load_checkpoint("latest")[0].weights)


def test_wind_makes_a_life_unfamiliar_and_qwale_holds_out_where_frozen_is_blown_away(live):
    heights = {}
    for method in ("frozen", "qwale"):
        life, summary = live(out=method, method=method, shift="wind", steps=700)
        heights[method] = np.abs([step.next_readings[1] for step in records(life)])[-100:].mean()
        assert summary["curve"][-1]["source"] == "twin life"
        assert method != "frozen" or summary["curve"][-1]["metrics"]["classifier.familiarity"] < 0.2
    assert heights["qwale"] < heights["frozen"] / 2


def test_prior_states_nearer_the_goal_weigh_more_only_in_qwale(live, prior):
    for method in ("qwale", "familiarity"):
        life, _ = live(out=method, method=method, steps=3)
        run = prepare(life.settings(), life)
        learner = Learner(run.settings, run.choices, run.task, run.demonstrations, run.prior)
        head_start.take_weights(prior, learner)
        for record in records(life):
            learner.observe(record)
        along = np.concatenate([each.readings[1:, 0] for each in run.prior if each.phase == FORWARD])
        weights = learner.models["classifier"].weights(np.arange(len(along)))
        assert (
            weights is None if method == "familiarity" else weights[along > 90].mean() > 5 * weights[along < 10].mean()
        )


def test_a_killed_life_resumes_without_its_prior(cli, prior, tmp_path):
    shutil.copytree(prior.path, tmp_path / "prior")
    command = ["single-life", "prior", "--out=life", "--shift=wind", "--method=familiarity", "--keep-going"]
    with cli.start(*command, "--steps=100000") as process:
        while not ((path := tmp_path / "life/summary.json").exists() and json.loads(path.read_text())["steps"] > 20):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.1)
        process.send_signal(signal.SIGKILL)
    shutil.rmtree(tmp_path / "prior")
    logged = sum(isinstance(each, Step) for each in records(RunFolder(tmp_path / "life")))
    said = cli(*command, f"--steps={logged + 30}").stdout
    assert f"Resuming at step {logged}." in said and "familiarity" in said and "Lifetime reward" in said
    assert json.loads(path.read_text())["steps"] == logged + 30


def test_a_twin_run_is_the_prior_of_a_life_on_the_arm(live, train, tmp_path):
    twin, rig = train(out="twin", steps=100, demos=1)[0], Rehearsal(tmp_path)
    flags = {"start_from": str(twin.path), "robot": "so101", "config": rig.config, "steps": 60, "keep_going": True}
    _, summary = live(options={"connection": rig.connection}, **flags)
    assert summary["curve"][-1]["source"] == "emulator life" and rig.is_parked() and rig.was_treated_well()
    with pytest.raises(UserError, match="is for the twin"):
        live(out="other", shift="drift", **flags)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"task": "push"}, "has the task 'pointmass'"),
        ({"method": "medal"}, "no single-life method"),
        ({"method": "qwale+naive"}, "Decide with|cannot share a life"),
        ({"shift": "drift"}, "has no shift 'drift'. Choose from wind"),
        ({"start_from": "nowhere"}, "There is no run in nowhere"),
    ],
)
def test_a_refusal_leaves_no_life(live, tmp_path, flags, message):
    with pytest.raises(UserError, match=message):
        live(**flags)
    assert not (tmp_path / "life").exists()


def test_an_unfit_prior_is_refused_with_the_reason(live, train, prior):
    empty, _ = train(task="pointmass", steps=0, demos=1)
    with pytest.raises(UserError, match="has no experience"):
        live(start_from=str(empty.path))
    empty.description.write_text(json.dumps({"format_version": 2, "settings": {}}))
    with pytest.raises(UserError, match="has format 2"):
        live(start_from=str(empty.path))
    with pytest.raises(UserError, match="must not change"):
        live(out=prior.path / "life")
    with pytest.raises(UserError, match="single-life RUN"):
        train(out="alone", task="pointmass", method="qwale")


def moved(shift, action, steps=4):
    """How the tool moves, and how far off the object is sensed."""
    with resolve_settings({"shift": shift}).make_task().make_env() as env:
        start = env.reset(seed=0)[0]["observation"]
        off = start[at.OBJECT] - env.twin.object_position()
        end = [env.act(np.array(action, float)) for _ in range(steps)][-1]
    return (end - start)[at.TARGET], off, end


def test_each_shift_of_the_twin_does_what_it_says():
    assert moved("drift", [-0.4, 0, 0, -1])[0] == pytest.approx([0.024, 0, 0], abs=0.002)
    assert moved("rotated", [0.5, 0, 0, -1])[0] == pytest.approx([-0.012, 0.0208, 0], abs=0.002)
    assert moved("camera-moved", [0, 0, 0, -1])[1] == pytest.approx([0.05, 0, 0], abs=0.006)
    weak, usual = (moved(shift, [0, 0, 0, 1])[2] for shift in ("weak-servos", None))
    assert weak[at.TOOL][2] < usual[at.TOOL][2] - 0.005 and weak[at.JAW] > usual[at.JAW] + 0.1


def test_the_wind_blows_as_its_authors_made_it():
    with resolve_settings({"task": "pointmass", "shift": "wind"}).make_task().make_env() as env:
        env.reset(seed=0)
        assert [env.act(np.array([1, 0])) for _ in range(300)][-1].tolist() == [100, 200]
        position, steps = env.reset(seed=0)[0]["observation"], 0
        while not env.truly_reached(env.goal):
            position, steps = env.act(env.goal.centre - position), steps + 1
    assert 120 <= steps <= 126


def test_the_tabletops_shifted_start_asks_only_for_the_mug():
    with resolve_settings({"task": "tabletop", "shift": "shifted-start"}).make_task().make_env() as env:
        for seed in range(10):
            mug = env.reset(seed=seed)[0]["observation"][2:4]
            assert np.abs(np.abs(mug) - [2.7, 1.5]).max() <= 0.15 and env.goal.centre[2] == -2.5
        there = np.array([2, 2, *env.goal.centre[2:], -1, -1])
        assert env.task.reached(there, env.goal) and not env.task.reached(there + [0, 0, 0.16, 0, 0, 0], env.goal)
