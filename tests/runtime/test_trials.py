"""`eval --robot so101`, on the emulator's fast clock."""

import json

import cv2
import numpy as np
import pytest
from workshop import Workshop

from sparse_robot.errors import UserError
from sparse_robot.rig.config_file import as_yaml
from sparse_robot.runtime.arm_evaluation import evaluate_on_arm
from sparse_robot.runtime.evaluation import Evaluation
from sparse_robot.runtime.rehearsal import make_bench, ready_rig
from sparse_robot.runtime.trials import claimed


@pytest.mark.parametrize(
    ("wins", "count", "interval"), [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))]
)
def test_wilsons_interval(wins, count, interval):
    """Against the examples of Newcombe (1998)."""
    assert Evaluation(wins / count, 0, count, "").interval() == pytest.approx(interval, abs=1e-4)


@pytest.fixture
def trials(tmp_path, train):
    run = train("evaluation.episodes=0", steps=0, method="cloning", quick=False, demos=8)[0]
    shop = Workshop(make_bench("relocate", 0), tmp_path)
    shop.config.write_bytes(as_yaml({"rig": ready_rig(shop.bench, shop.port)}))

    def make(episodes, out="run/trials/seed-0", by_arm=True, seed=0):
        arguments = episodes, seed, tmp_path / out, by_arm, shop.person, lambda: False, shop.connection
        return evaluate_on_arm(run, "best", shop.settings(), *arguments)

    make.shop = shop
    return make


def test_trials_have_seeded_starts_clips_and_verdicts_that_a_person_can_overrule(trials, tmp_path, cli):
    first = trials(1).trials[0]
    by_arm, by_person = trials(3).trials, trials(3, "other", by_arm=False).trials
    assert by_arm[0] == first and [each.wanted_start for each in by_arm] == [each.wanted_start for each in by_person]
    assert {each.placed_by for each in by_arm} == {"arm"} and {each.placed_by for each in by_person} == {"person"}
    for trial in by_arm + by_person:
        assert np.abs(np.subtract(trial.seen_start, trial.wanted_start)).max() < 0.012
    clip = cv2.VideoCapture(str(tmp_path / "run/trials/seed-0" / first.clip))
    assert clip.get(cv2.CAP_PROP_FRAME_COUNT) == first.steps + 1
    assert any(each.sensed == "success" for each in by_arm + by_person)

    rulings = [f"--overrule={number}={verdict}" for number, verdict in enumerate(["failure", "success", "success"], 1)]
    figures = json.loads(cli("eval", "run", "--json", *rulings).stdout)
    assert (figures["success"], figures["source"], figures["interval"]) == (2 / 3, "emulator", [0.2077, 0.9385])
    assert [each.sensed for each in trials(3).trials] == [each.sensed for each in by_arm]
    assert "from 1 to 3" in cli("eval", "run", "--overrule=4=success").stderr
    with claimed(tmp_path / "run/trials/seed-0"):
        assert "still going on" in cli("eval", "run", "--overrule=1=success").stderr
    with pytest.raises(UserError, match="another seed"):
        trials(4, seed=1)


def test_a_trial_that_the_rig_breaks_off_is_made_again(trials):
    shop = trials.shop

    def unplug_once_under_way():
        is_lifted = shop.bench.twin.object_position()[2] > 0.025
        shop.inject("unplug 1") if is_lifted else shop.bench.after(0.1, unplug_once_under_way)

    unplug_once_under_way()
    made = trials(2, by_arm=False)
    assert made.voided == 1 and [each.number for each in made.trials] == [1, 2]
