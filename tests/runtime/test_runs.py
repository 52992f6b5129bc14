import itertools
import json
import shutil
import sys
import types

import numpy as np
import pytest
import torch
from helpers import live, records, steps

import sparse_robot
from sparse_robot.errors import UserError
from sparse_robot.experience.history import History
from sparse_robot.learning.seams import ActionFilter, LossTerm, Stage
from sparse_robot.runtime import best_policy
from sparse_robot.tasks.tabletop import Tabletop


def weights(folder, checkpoint="latest"):
    return sparse_robot.load_policy(folder.path, checkpoint).weights


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.path.iterdir()}


def test_the_same_seed_gives_the_same_run_however_it_is_evaluated(train):
    first = train(method="medal", steps=200, demos=1, out="first")[0]
    same = train("evaluation={episodes: 1, every_steps: 90}", method="medal", steps=200, demos=1, out="same")[0]
    other = train(method="medal", steps=200, demos=1, seed=1, out="other")[0]
    assert repr(records(first)) == repr(records(same)) != repr(records(other))
    assert weights(first).equal(weights(same)) and not weights(first).equal(weights(other))


def test_a_resume_goes_on_from_the_same_scene_with_the_stored_settings(train):
    train("learner.width=16", task="push", method="medal", steps=45, demos=1, seed=4)
    folder, summary = train(steps=90)
    life = steps(folder)
    assert [step.seq for step in life] == list(range(90))
    assert np.array_equal(life[44].next_readings, life[45].readings)
    assert np.abs(life[45].next_readings[:12] - life[45].readings[:12]).max() < 0.025
    assert (summary["task"], summary["seed"], summary["human_resets"]) == ("push", 4, 0)
    assert [point["steps"] for point in summary["curve"]] == [45, 90]
    assert train(steps=10)[1]["steps"] == 90


def test_updates_made_since_the_last_checkpoint_are_made_again(train, tmp_path):
    calls, kept = itertools.count(), tmp_path / "kept"

    def keep_the_checkpoint_of_step_50():
        if next(calls) == 60:
            shutil.copy(tmp_path / "run/checkpoint.safetensors", kept)

    options = {"task": "tabletop", "method": "medal", "steps": 93, "demos": 1}
    folder, _ = train(
        "checkpoint_steps=50", "parts.classifier.fit_every=7", should_stop=keep_the_checkpoint_of_step_50, **options
    )
    expected = weights(folder)
    shutil.copy(kept, folder.checkpoint)
    assert not weights(folder).equal(expected)
    train()
    assert weights(folder).equal(expected)


@pytest.mark.parametrize(
    "change", ["seed=1", "task=push", "method=naive", "demos=2", "parts.cloning.weight=0", "parts.cloning=null"]
)
def test_a_run_is_never_overwritten(train, change):
    folder, _ = train(task="tabletop", steps=5, demos=1)
    before = contents(folder)
    with pytest.raises(UserError, match="already holds a run"):
        train(change, steps=10)
    assert contents(folder) == before


def test_a_folder_of_other_files_is_left_alone(train, tmp_path):
    (tmp_path / "summary.json").write_text("mine")
    with pytest.raises(UserError, match="holds other files"):
        train(task="tabletop", out=".")
    assert [path.name for path in tmp_path.iterdir()] == ["summary.json"]


def flip_a_bit(folder, other):
    content = bytearray(folder.checkpoint.read_bytes())
    header = int.from_bytes(content[:8], "little")
    content[8 + header + json.loads(content[8 : 8 + header])["best/actor"]["data_offsets"][0]] ^= 1
    folder.checkpoint.write_bytes(content)


def narrow(folder, other):
    folder.description.write_text(folder.description.read_text().replace('"width": 64', '"width": 32'))


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda folder, other: folder.checkpoint.unlink(), "are missing"),
        (lambda folder, other: folder.checkpoint.write_bytes(folder.checkpoint.read_bytes()[:9000]), "damaged"),
        (lambda folder, other: shutil.copy(other.checkpoint, folder.checkpoint), "its seed is 1, not 0"),
        (flip_a_bit, "not what was saved"),
        (narrow, "does not match"),
        (lambda folder, other: folder.description.write_text('{"format_version": 2, "settings": {}}'), "Upgrade"),
    ],
)
def test_bad_weights_are_an_error_never_a_fresh_network(train, harm, message):
    folder, other = (train(task="tabletop", steps=5, demos=1, seed=seed, out=str(seed))[0] for seed in (0, 1))
    harm(folder, other)
    for use in (lambda: train(steps=10, out="0"), lambda: weights(folder, "best")):
        with pytest.raises(UserError, match=message):
            use()
    assert len(steps(folder)) == 5


def test_a_missing_log_is_an_error(train):
    train(task="tabletop", steps=5, demos=1)[0].log.unlink()
    with pytest.raises(UserError, match="has no steps, but the weights trained on 5"):
        train(steps=10)


class BadLoss(LossTerm):
    def target(self, target, batch, learner):
        return target * (np.nan if self.context.history.steps > 30 else 1)


class BadWeight(LossTerm):
    def target(self, target, batch, learner):
        if self.context.history.steps > 30:
            learner.actor.flat[0] = torch.inf
        return target


class BadAction(ActionFilter):
    stage = Stage.CONSTRAINTS

    def __call__(self, action, readings, segment):
        return action * (np.nan if self.context.history.steps > 30 else 1)


@pytest.mark.parametrize("kind", [BadLoss, BadWeight, BadAction])
def test_what_is_not_finite_reaches_neither_the_arm_nor_the_checkpoint(train, kind, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "faulty", types.SimpleNamespace(Part=kind))
    with pytest.raises(UserError, match="not finite"):
        train("parts.bad.use=faulty:Part", "checkpoint_steps=1", task="tabletop", steps=200, demos=1)
    life = steps(types.SimpleNamespace(log=tmp_path / "run/log.sqlite"))
    assert 30 < len(life) < 100 and np.isfinite([step.action for step in life]).all()
    assert sparse_robot.load_policy(tmp_path / "run", "latest").weights.isfinite().all()


def test_only_clear_evidence_keeps_the_older_policy():
    history = live(History(Tabletop()), *[{"probe": True, "success": True}] * 20, {"probe": True}, {}, {})
    assert best_policy.probe_score(history) == (11, 12)
    assert not best_policy.is_worse((11, 12), (12, 12))
    assert best_policy.is_worse((10, 12), (12, 12))
    assert not best_policy.is_worse((1, 2), (1, 1))


class Forgets(LossTerm):
    def target(self, target, batch, learner):
        if self.context.history.steps > 1200:
            learner.steady_actor.flat.zero_()
        return target


def test_the_best_policy_survives_a_collapse(train, monkeypatch):
    monkeypatch.setitem(sys.modules, "faulty", types.SimpleNamespace(Part=Forgets))
    folder, summary = train("parts.bad.use=faulty:Part", task="slider:Slider-v0", steps=2100, quick=False)
    assert summary["curve"][-1]["success"] >= 0.9
    assert not weights(folder, "best").equal(weights(folder, "latest"))


def test_an_edited_preset_file_is_noticed_on_a_resume(train, tmp_path):
    preset = tmp_path / "mine.yaml"
    preset.write_text("include: forward-backward\nlearner: {width: 8}\nparts: {unstuck: null}")
    for total in (5, 10):
        assert train(task="tabletop", method=str(preset), steps=total, demos=1)[1]["steps"] == total
    preset.write_text("include: forward-backward\nlearner: {width: 9}\nparts: {unstuck: null}")
    with pytest.raises(UserError, match="learner.width is 8, not 9"):
        train(method=str(preset), steps=15)


def test_a_part_whose_settings_would_leave_it_unattached_is_refused(train, monkeypatch):
    loose = type("Loose", (LossTerm,), {"Settings": ActionFilter.Settings})
    monkeypatch.setitem(sys.modules, "faulty", types.SimpleNamespace(Part=loose))
    with pytest.raises(UserError, match="must subclass TermSettings"):
        train("parts.bad.use=faulty:Part")
