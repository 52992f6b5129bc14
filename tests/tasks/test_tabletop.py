import numpy as np
import pytest

from sparse_robot.experience import demonstration_files
from sparse_robot.tasks.tabletop import Tabletop

TASK = Tabletop()


def test_all_of_earls_demonstrations_replay_to_success(earl_demos):
    demonstrations, env = demonstration_files.load(earl_demos, TASK), TASK.make_env()
    assert [each.phase for each in demonstrations] == ["forward"] * 12 + ["backward"] * 12
    for each in demonstrations:
        env.restore(each.readings[0])
        replayed = np.array([env.act(action) for action in each.actions])
        assert replayed == pytest.approx(each.readings[1:], abs=1e-5)
        assert TASK.reached(replayed, each.goal).nonzero()[0].tolist() == [len(replayed) - 1]


def test_the_mug_is_grasped_before_the_move_and_keeps_its_offset():
    env = TASK.make_env()
    env.restore(np.array([2.0, 0, 2.5, 0, -1, -1]))
    assert env.act(np.array([1, 0, 1])) == pytest.approx([2.2, 0, 2.5, 0, -1, -1])
    assert env.act(np.array([-1, 5, 1])) == pytest.approx([2.0, 0.2, 2.3, 0.2, 0, 0])
    assert env.act(np.array([-1, 0, 0])) == pytest.approx([1.8, 0.2, 2.3, 0.2, -1, -1])


def test_success_is_one_ball_around_gripper_and_mug_together():
    assert TASK.at_start(np.array([0.19, 0, 2.5, 0, 0, 0]))
    assert not TASK.at_start(np.array([0.15, 0, 2.65, 0, -1, -1]))
