import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from sparse_robot.errors import UserError
from sparse_robot.experience.demonstrations import scripted_demonstrations
from sparse_robot.tasks.catalog import canonical_name, make_task

IDS = ["Relocate-v0", "Push-v0", "Tabletop-v0", "Pointmass-v0"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", IDS)
def test_check_env(name):
    with gymnasium.make(f"sparse_robot:{name}", render_mode="rgb_array") as env:
        check_env(env.unwrapped, skip_render_check=True)
        env.reset(seed=0)
        assert env.render().std() > 5


@pytest.mark.parametrize("name", IDS)
def test_the_reward_is_sparse_and_agrees_with_compute_reward(name):
    with gymnasium.make(f"sparse_robot:{name}") as env:
        observation, _ = env.reset(seed=1)
        inner = env.unwrapped
        teacher = inner.demonstrator(inner.goal, np.random.default_rng(1))
        rewards, achieved, info = [], [], {"is_success": False}
        while not info["is_success"]:
            observation, reward, terminated, truncated, info = env.step(teacher(observation["observation"]))
            assert not truncated and observation in env.observation_space
            rewards.append(reward)
            achieved.append(observation["achieved_goal"])
        assert rewards == [0] * (len(rewards) - 1) + [1] and len(rewards) > 10
        assert terminated == (name != "Tabletop-v0")
        desired = np.tile(observation["desired_goal"], (len(rewards), 1))
        assert inner.compute_reward(np.array(achieved), desired, None).tolist() == rewards


@pytest.mark.parametrize("name", IDS)
def test_doing_nothing_runs_out_of_time_and_an_action_that_is_not_finite_does_nothing(name):
    with gymnasium.make(f"sparse_robot:{name}", disable_env_checker=True) as env:
        start = env.reset(seed=0)[0]["observation"]
        results = [env.step(np.full(env.action_space.shape, np.nan)) for _ in range(env.unwrapped.task.episode_steps)]
        assert [result[3] for result in results[-2:]] == [False, True]
        assert not any(result[1] for result in results)
        assert results[-1][0]["observation"][:3] == pytest.approx(start[:3], abs=0.003)


@pytest.mark.parametrize("name", IDS)
def test_scripted_demonstrations_go_both_ways(name):
    task = make_task(name)
    demonstrations = scripted_demonstrations(task, 2, seed=0)
    assert [each.phase for each in demonstrations] == ["forward", "backward"] * 2
    assert task.at_start(demonstrations[0].readings[0]) and not task.at_start(demonstrations[0].readings[-1])
    assert task.at_start(demonstrations[1].readings[-1])


def test_names():
    assert canonical_name("Push") == canonical_name("sparse_robot:Push-v0") == "push"
    with pytest.raises(UserError, match="no task 'pish'. Choose relocate, push, tabletop"):
        make_task("pish")


def test_the_arm_side_needs_no_torch():
    code = "import sys, gymnasium; gymnasium.make('sparse_robot:Relocate-v0').reset(); sys.exit('torch' in sys.modules)"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
