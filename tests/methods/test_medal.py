import math

import numpy as np
import pytest
from helpers import context_of, segment_steps, steps

from sparse_robot.errors import UserError
from sparse_robot.experience import demonstration_files
from sparse_robot.experience.demonstrations import scripted_demonstrations
from sparse_robot.methods.medal import MatchClassifier, MatchReward, match_reward
from sparse_robot.tasks.catalog import make_task
from sparse_robot.tasks.tabletop import Tabletop


def test_the_three_forms_at_c_equal_to_four_fifths():
    rewards = [match_reward(np.array(math.log(4)), form) for form in ("bounded", "authors", "kl")]
    assert rewards == pytest.approx([0.8, -math.log(0.2), math.log(0.8 / 0.2)])


@pytest.mark.parametrize("form", ["bounded", "authors", "kl"])
def test_the_reward_follows_the_classifier_for_steps_already_stored(form):
    context = context_of(Tabletop())
    for step in segment_steps(0, 0, 5, success=True, readings=np.ones(6)):
        context.replay.add(step, "demonstrations")
    for step in segment_steps(0, 0, 5, phase="backward", readings=-np.ones(6)):
        context.replay.add(step)
    context.parts["classifier"] = classifier = MatchClassifier(MatchClassifier.Settings(fit_every=1), context)
    reward = MatchReward(MatchReward.Settings(form=form), context)
    windows = context.replay.windows(np.array([0, 5]), 1)
    before = reward(windows, None, 0.9)[:, 0] / 0.1
    for _ in range(200):
        classifier.fit()
    shown, own = reward(windows, None, 0.9)[:, 0] / 0.1
    low, high = reward.return_range(0.9, False)
    assert low <= own < before[1] - 0.3 and before[0] + 0.3 < shown <= high
    assert classifier.metrics()["divergence"] > 2


def only(phase, task, path):
    task = make_task(task)
    kept = [each for each in scripted_demonstrations(task, 5, seed=0) if each.phase == phase]
    path.write_bytes(demonstration_files.encode(task, kept))
    return str(path)


def test_from_forward_demonstrations_alone_the_backward_policy_learns_to_leave_the_goal(train, tmp_path):
    task = "slider:Slider-v0"
    demos = only("forward", task, tmp_path / "forward.npz")
    folder, summary = train("parts.match_cloning=null", task=task, method="medal", steps=3000, demos=demos, quick=False)
    assert summary["human_resets"] == 0 and summary["curve"][-1]["success"] >= 0.9
    late = [step.next_readings for step in steps(folder)[1500:] if step.segment.phase == "backward"]
    x, y = np.array(late)[:, :2].T
    # The demonstrations run from x = -0.7 to 0.7 within |y| < 0.5, and it starts each turn at x > 0.3.
    assert np.mean((np.abs(x) < 0.8) & (np.abs(y) < 0.6)) > 0.8 and np.mean(x < 0.2) > 0.25


def test_it_is_refused_without_forward_demonstrations(train, tmp_path):
    for demos in (0, only("backward", "tabletop", tmp_path / "backward.npz")):
        with pytest.raises(UserError, match="needs forward demonstrations"):
            train(task="tabletop", method="medal", demos=demos)
    assert not (tmp_path / "run").exists()
