"""LeRobot's and Stable-Baselines3's SAC on our tasks, one seed a call. `run.py` calls this.

Both get the features that our learner gets, as many demonstrations as we do (all forward), and a reset
after every episode. They are scored by our own evaluation, on the same starts.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import torch

from sparse_robot.experience.demonstrations import scripted_demonstrations
from sparse_robot.runtime.evaluation import evaluate
from sparse_robot.tasks.catalog import make_task


class LeRobotSac:
    """LeRobot's own policy, algorithm, buffers and half-and-half mixer, without its gRPC processes."""

    def __init__(self, features, actions, seed, batch_size=256, **algorithm):
        from lerobot.configs import FeatureType, PolicyFeature
        from lerobot.policies import GaussianActorConfig, GaussianActorPolicy
        from lerobot.rl.algorithms.sac import SACAlgorithm, SACAlgorithmConfig
        from lerobot.rl.buffer import ReplayBuffer
        from lerobot.rl.data_sources import OnlineOfflineMixer
        from lerobot.rl.trainer import RLTrainer

        config = GaussianActorConfig(
            input_features={"observation.state": PolicyFeature(FeatureType.STATE, (features,))},
            output_features={"action": PolicyFeature(FeatureType.ACTION, (actions,))},
            device="cpu",
        )
        self.policy = GaussianActorPolicy(config)
        self.online, self.offline = (
            ReplayBuffer(100_000, "cpu", ["observation.state"], image_augmentation_function=lambda x: x, use_drq=False)
            for _ in range(2)
        )
        sac = SACAlgorithm(self.policy, SACAlgorithmConfig(policy_config=config, **algorithm))
        self.trainer = RLTrainer(sac, OnlineOfflineMixer(self.online, self.offline, 0.5), batch_size)
        # Prefetching only helps a GPU, and its thread would make runs irreproducible.
        sac.configure_data_iterator = lambda data_mixer, batch_size: data_mixer.get_iterator(batch_size, False)
        self.warm_up = config.online_step_before_learning

    @staticmethod
    def _state(features):
        return {"observation.state": torch.from_numpy(features)[None]}

    @torch.no_grad()
    def act(self, features, explore):
        sampled, _, mean = self.policy.actor(self._state(features))
        return (sampled if explore else mean.tanh())[0].numpy()

    def add(self, features, action, next_features, success, timed_out, demonstration):
        action = torch.tensor(action, dtype=torch.float32)[None]
        buffer = self.offline if demonstration else self.online
        buffer.add(self._state(features), action, float(success), self._state(next_features), success, timed_out)

    def update(self):
        if len(self.online) >= self.warm_up:
            self.trainer.training_step()


class Sb3Sac:
    """Stable-Baselines3 has no demonstration buffer, so demonstrations are the first rows of its replay."""

    def __init__(self, features, actions, seed, **options):
        import gymnasium
        from stable_baselines3 import SAC
        from stable_baselines3.common.logger import Logger

        spaces = gymnasium.Env()
        spaces.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (features,))
        spaces.action_space = gymnasium.spaces.Box(-1, 1, (actions,))
        self.model = SAC("MlpPolicy", spaces, buffer_size=100_000, seed=seed, device="cpu", **options)
        self.model.set_logger(Logger(None, []))
        self.steps = 0

    def act(self, features, explore):
        return self.model.predict(features, deterministic=not explore)[0]

    def add(self, features, action, next_features, success, timed_out, demonstration):
        reward, done, info = np.array([success]), np.array([success or timed_out]), {"TimeLimit.truncated": timed_out}
        self.model.replay_buffer.add(features, next_features, action, reward, done, [info])
        self.steps += not demonstration

    def update(self):
        if self.steps >= self.model.learning_starts:
            self.model.train(gradient_steps=1, batch_size=self.model.batch_size)


def train(peer, task, seed, steps, demos, demo_spread, options, every_steps=600, episodes=50):
    """A curve like the one in `summary.json`. It stops once time to 90% is known."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    task = make_task(task)
    env, evaluation_env = task.make_env(), task.make_env()
    readings = env.reset(seed=seed)[0]["observation"]
    agent = {"lerobot": LeRobotSac, "sb3": Sb3Sac}[peer](
        len(task.features(readings, env.goal)), task.action_size, seed, **options
    )
    for demonstration in scripted_demonstrations(task, demos, seed, demo_spread)[::2]:
        features = task.features(demonstration.readings, demonstration.goal)
        for step, action in enumerate(demonstration.actions):
            agent.add(features[step], action, features[step + 1], step == len(demonstration.actions) - 1, False, True)

    curve, resets, episode_steps, cpu_seconds, since = [], 0, 0, 0.0, time.process_time()
    for step in range(1, steps + 1):
        features = task.features(readings, env.goal)
        action = agent.act(features, explore=True)
        readings = env.act(action)
        success = bool(task.reached(readings, env.goal))
        episode_steps += 1
        timed_out = not success and episode_steps == task.segment_steps
        agent.add(features, action, task.features(readings, env.goal), success, timed_out, False)
        agent.update()
        if success or timed_out:
            readings, resets, episode_steps = env.reset()[0]["observation"], resets + 1, 0
        if step % every_steps == 0:
            cpu_seconds += time.process_time() - since
            result = evaluate(evaluation_env, lambda *seen: agent.act(task.features(*seen), explore=False), episodes)
            curve.append(
                {"steps": step, **result._asdict(), "cpu_seconds": round(cpu_seconds, 2), "human_resets": resets}
            )
            since = time.process_time()
            if len(curve) >= 3 and all(point["success"] >= 0.9 for point in curve[-3:]):
                break
    return {"curve": curve, "human_resets": resets, "torch": torch.__version__}


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(json.dumps(train(**json.loads(sys.argv[1]))))
