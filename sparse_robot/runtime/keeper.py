"""The learner's bookkeeping: the best policy, the curve, checkpoints and `summary.json`."""

import time
from dataclasses import asdict, dataclass, field
from typing import Any

from sparse_robot.errors import UserError
from sparse_robot.files import write_json
from sparse_robot.learning.policy import Policy
from sparse_robot.runtime.best_policy import BestPolicy, probe_score
from sparse_robot.runtime.checkpoints import load_checkpoint, save_checkpoint
from sparse_robot.runtime.evaluation import evaluate
from sparse_robot.runtime.learner import Learner
from sparse_robot.runtime.run_folder import RunFolder
from sparse_robot.runtime.settings import RunSettings
from sparse_robot.tasks.task import TaskEnv


@dataclass
class _Ledger:
    """What a checkpoint holds beside tensors."""

    steps: int = 0
    curve: list[dict[str, Any]] = field(default_factory=list)
    wall_seconds: float = 0.0
    cpu_seconds: float = 0.0  # evaluation left out


class Keeper:
    def __init__(self, folder: RunFolder, settings: RunSettings, learner: Learner, evaluation_env: TaskEnv) -> None:
        self._folder, self._settings, self._learner, self._env = folder, settings, learner, evaluation_env
        self.best = BestPolicy(Policy(evaluation_env.task, settings.learner))
        self._tensors = learner.tensors() | self.best.tensors()
        self._ledger = _Ledger()
        self._clocks = time.monotonic(), time.process_time()

    @property
    def curve(self) -> list[dict[str, Any]]:
        return self._ledger.curve

    def load(self, logged_steps: int) -> int:
        """Restore the learner, and return the number of steps that it had trained on."""
        state = load_checkpoint(self._folder.checkpoint, self._tensors, self._settings)
        self._learner.rng.bit_generator.state = state.pop("rng")
        self._ledger = ledger = _Ledger(**state)
        if ledger.steps and not logged_steps:
            raise UserError(f"{self._folder.log} has no steps, but the weights trained on {ledger.steps}. Put it back.")
        # A power cut can take the log's last moments and spare the checkpoint.
        ledger.curve = [point for point in ledger.curve if point["steps"] <= logged_steps]
        return ledger.steps

    def after_training(self) -> None:
        """Call after pre-training, and after each step's updates."""
        steps = self._learner.history.steps
        curve_is_due = steps > 0 and steps % self._settings.evaluation.every_steps == 0
        if curve_is_due or steps % self._settings.checkpoint_steps == 0:
            self._choose_best()
            if curve_is_due:
                self._extend_curve()
            self.save()

    def finish(self) -> None:
        """Ends the curve at the run's last step."""
        steps, curve = self._learner.history.steps, self._ledger.curve
        if not curve or curve[-1]["steps"] != steps:
            self._choose_best()
            self._extend_curve()
        self.save()

    def _choose_best(self) -> None:
        self.best.review(self._learner.bundle().tensors["task/steady_actor"], self._learner.history)

    def _extend_curve(self) -> None:
        history, episodes = self._learner.history, self._settings.evaluation.episodes
        self._count_time()
        point: dict[str, Any] = {"steps": history.steps}
        source = self._settings.source(self._env.task)
        if self._settings.evaluation.of == "life":
            last = self.curve[-1] if self.curve else {"steps": 0, "lifetime_reward": 0}
            share = (history.lifetime_reward - last["lifetime_reward"]) / max(history.steps - last["steps"], 1)
            point |= {"success": share, "source": f"{source} life"}
        elif episodes and self._settings.robot == "twin":
            point |= evaluate(self._env, self.best.policy.act, episodes)._asdict()
            self._count_time(cpu=False)
        else:
            wins, count = probe_score(history)
            point |= {"success": wins / max(count, 1), "episodes": count, "source": f"{source} probes"}
        costs = {"cpu_seconds": round(self._ledger.cpu_seconds, 2), "human_resets": history.human_resets}
        self._ledger.curve.append(
            point | costs | {"lifetime_reward": history.lifetime_reward, "metrics": self._learner.metrics()}
        )

    def _count_time(self, cpu: bool = True) -> None:
        (wall_before, cpu_before), self._clocks = self._clocks, (time.monotonic(), time.process_time())
        self._ledger.wall_seconds += self._clocks[0] - wall_before
        self._ledger.cpu_seconds += (self._clocks[1] - cpu_before) * cpu

    def save(self) -> None:
        self._count_time()
        self._ledger.steps = self._learner.history.steps
        state = asdict(self._ledger) | {"rng": self._learner.rng.bit_generator.state}
        save_checkpoint(self._folder.checkpoint, self._tensors, state, self._settings)
        self.write_summary()

    def write_summary(self) -> None:
        write_json(self._folder.summary, self.summary(), durable=False)

    def summary(self) -> dict[str, Any]:
        self._count_time()
        history, ledger = self._learner.history, self._ledger
        return {
            "task": self._settings.task,
            "method": self._settings.method,
            "robot": self._settings.robot,
            "shift": self._settings.shift,
            "seed": self._settings.seed,
            "steps": history.steps,
            "robot_minutes": round(history.steps * self._env.task.period_s / 60, 6),
            "wall_seconds": round(ledger.wall_seconds, 2),
            "cpu_seconds": round(ledger.cpu_seconds, 2),
            "cooling_seconds": round(history.cooling_seconds, 1),
            "grasps": history.grasps,
            "watch": dict(history.watch_notes),
            "last_watch_note": history.last_watch_note,
            "human_resets": history.human_resets,
            "human_seconds": history.human_seconds,
            "human_steps": history.human_steps,
            "feedback": dict(history.feedback),
            "help_calls": history.help_calls,
            "last_help": history.last_help,
            "lifetime_reward": history.lifetime_reward,
            "first_success_step": history.first_success_step,
            "phase": history.phase,
            "recent_success": history.recent_success(),
            "escapes": history.escapes,
            "metrics": self._learner.metrics(),
            "curve": list(ledger.curve),
        }
