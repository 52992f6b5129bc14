import gymnasium
import numpy as np
import pytest
from slider import Slider

import sparse_robot
from sparse_robot.errors import UserError
from sparse_robot.tasks.catalog import make_task


class Plain(Slider):
    """Only what every goal environment has, and the 0-or-1 convention."""

    def __getattribute__(self, name):
        if name in ("get_state", "expert_action"):
            raise AttributeError(name)
        return super().__getattribute__(name)

    def compute_reward(self, achieved_goal, desired_goal, info):
        return 1 + super().compute_reward(achieved_goal, desired_goal, info)


class Unbatched(Slider):
    def compute_reward(self, achieved_goal, desired_goal, info):
        return -float(np.linalg.norm(achieved_goal - desired_goal) > 0.1)


class Dense(Slider):
    def compute_reward(self, achieved_goal, desired_goal, info):
        return -np.linalg.norm(achieved_goal - desired_goal, axis=-1)


class OddState(Slider):
    def get_state(self):
        return {"state": self.state}


class Glitching(Slider):
    steps = 0

    def step(self, action):
        self.steps += 1
        return super().step(action * (np.nan if self.steps == 20 else 1))


for kind in (Dense, OddState, Glitching):
    gymnasium.register(f"{kind.__name__}-v0", kind)
gymnasium.register("Plain-v0", Plain, max_episode_steps=40)
gymnasium.register("Unbatched-v0", Unbatched)


def test_the_example_learns_without_resets_and_its_policy_drives_the_environment_itself(train):
    folder, summary = train(task="slider:Slider-v0", steps=1500, quick=False)
    assert summary["human_resets"] == 0 and summary["curve"][-1]["success"] >= 0.9
    policy, env = sparse_robot.load_policy(folder.path), gymnasium.make("Slider-v0")
    observation, terminated, truncated, steps = env.reset(seed=7)[0], False, False, 0
    while not (terminated or truncated):
        action = policy(observation)
        assert action in env.action_space
        observation, _, terminated, truncated, _ = env.step(action)
        steps += 1
    assert terminated and steps < 25  # the expert takes about 30


def test_a_resume_is_a_reset_only_where_the_scene_cannot_be_restored(train):
    for task, resets in (("slider:Slider-v0", 0), ("slider:Plain-v0", 1)):
        train(task=task, steps=30, demos=0, out=task[7:])
        assert train(steps=60, out=task[7:])[1]["human_resets"] == resets


@pytest.mark.parametrize("name", ["slider:Slider-v0", "slider:Plain-v0"])
def test_either_sign_of_reward_is_understood(name):
    task = make_task(name)
    assert task.within(np.array([[0.5, 0.05], [0.5, 0.2]]), task.goal_at(np.array([0.5, 0]))).tolist() == [True, False]


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("nowhere:Thing-v0", "No module named 'nowhere'"),
        ("slider:Slidr-v0", "Did you mean"),
        ("gymnasium:Pendulum-v1", "not a goal environment"),
        ("slider:Unbatched-v0", "must take a batch"),
        ("slider:Dense-v0", "is dense"),
        ("slider:OddState-v0", "must give a flat array"),
        ("slider:Plain-v0", "no expert_action"),
    ],
)
def test_refusals(train, task, message):
    with pytest.raises(UserError, match=message):
        train(task=task)


def test_a_reading_that_is_not_finite_is_never_logged(train):
    with pytest.raises(UserError, match="gave readings that are not finite"):
        train(task="slider:Glitching-v0", steps=30, demos=0)
    assert train()[1]["steps"] == 30
