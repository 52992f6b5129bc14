"""A task of your own: an ordinary Gymnasium goal environment.

cd examples && sparse-robot train slider:Slider-v0 --steps 1500 --out ../runs/slider
"""

import gymnasium
import numpy as np


class Slider(gymnasium.Env):
    """Bring a heavy carriage from the left of a plate to a spot on the right."""

    def __init__(self):
        plate, state = gymnasium.spaces.Box(-1, 1, (2,)), gymnasium.spaces.Box(-1, 1, (4,))
        self.observation_space = gymnasium.spaces.Dict(observation=state, achieved_goal=plate, desired_goal=plate)
        self.action_space = gymnasium.spaces.Box(-5, 5, (2,))  # a force

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.goal = self.np_random.uniform([0.4, -0.5], [0.7, 0.5])
        return self.set_state([*self.np_random.uniform([-0.7, -0.5], [-0.4, 0.5]), 0, 0]), {}

    def step(self, action):
        speed = 0.5 * self.state[2:] + 0.1 * action
        observation = self.set_state([*np.clip(self.state[:2] + 0.1 * speed, -1, 1), *speed])
        reward = float(self.compute_reward(self.state[:2], self.goal, {}))
        return observation, reward, reward == 0, False, {}

    def compute_reward(self, achieved_goal, desired_goal, info):
        return -1.0 * (np.linalg.norm(achieved_goal - desired_goal, axis=-1) > 0.08)

    # The rest is optional: scripted demonstrations, and resuming without a reset.

    def expert_action(self, observation, goal):
        return np.clip(6 * (goal - observation["achieved_goal"]), -2, 2)

    def get_state(self):
        return self.state

    def set_state(self, state):
        self.state = np.array(state, np.float32)
        goal = self.goal.astype(np.float32)
        return {"observation": self.state.copy(), "achieved_goal": self.state[:2].copy(), "desired_goal": goal}


gymnasium.register("Slider-v0", Slider, max_episode_steps=60)
