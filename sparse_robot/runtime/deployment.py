"""Running a trained policy with no learning. The command and the graph's agent both drive this."""

import contextlib
import math
from collections.abc import Callable, Iterable
from typing import Literal

from pydantic import Field

from sparse_robot.experience.records import FORWARD, Chooser, EventKind, Record, Step
from sparse_robot.experience.run_log import RunLog
from sparse_robot.learning.seams import ActionFilter
from sparse_robot.methods.deploy import Deploy
from sparse_robot.methods.unstuck import Unstuck
from sparse_robot.rig.connection import Keeping
from sparse_robot.runtime.actor import Actor, Bundle
from sparse_robot.runtime.parts import PartChoice, choose_parts
from sparse_robot.runtime.preparation import Prepared
from sparse_robot.runtime.robots import open_env
from sparse_robot.runtime.run_folder import RunFolder
from sparse_robot.runtime.settings import RunSettings
from sparse_robot.runtime.world import LocalWorld, TwinSettings
from sparse_robot.validation import Settings


class DeploySettings(Settings):
    checkpoint: Literal["best", "latest"] = Field("best", description="Which of the run's policies.")
    cycle: bool = Field(False, description="Whether to undo the task and do it again, until stopped.")
    attempts: int | None = Field(None, ge=1, description="Cycle for this many attempts.")
    minutes: float | None = Field(None, gt=0, description="Cycle for this much robot time.")
    seed: int = Field(0, ge=0, lt=2**63, description="Chooses the twin's start.")


class Deployment:
    def __init__(self, folder: RunFolder, asked: DeploySettings, robot: RunSettings) -> None:
        """Of `robot`, only the robot and its rig are used."""
        policy, trained_steps = folder.load_checkpoint(asked.checkpoint)
        settings = folder.settings().model_copy(update={"seed": asked.seed, "robot": robot.robot, "rig": robot.rig})
        # The run's filters stay, since they may be constraints.
        choices = {name: each for name, each in choose_parts(settings).items() if issubclass(each.kind, ActionFilter)}
        choices |= {f"deploy.{kind.__name__}": PartChoice(kind, kind.Settings()) for kind in (Deploy, Unstuck)}
        self.run = Prepared(settings, policy.task, choices, [])
        names = (f"{objective}/{name}" for objective in settings.objectives for name in ("actor", "steady_actor"))
        self.bundle = Bundle(trained_steps, dict.fromkeys(names, policy.weights))
        self.description = (
            f"Loaded the {asked.checkpoint} policy for {policy.task.name} from {folder.checkpoint}, "
            f"which was saved at step {trained_steps}."
        )
        self._most_attempts = asked.attempts or (math.inf if asked.cycle or asked.minutes else 1)
        self._most_steps = max(1, round(asked.minutes * 60 / policy.task.period_s)) if asked.minutes else math.inf
        self._steps = self._attempts = self._successes = 0
        self._segment, self._choosers = -1, list[Chooser]()

    def is_over(self) -> bool:
        return self._attempts >= self._most_attempts or self._steps >= self._most_steps

    def hear(self, records: Iterable[Record]) -> list[str]:
        """Returns what there is to tell the user."""
        lines = []
        for record in records:
            if isinstance(record, Step):
                lines += self._hear_step(record)
            elif record.kind == EventKind.HUMAN_RESET:
                lines.append(f"Reset: {record.details['reason']}.")
        return lines

    def _hear_step(self, step: Step) -> list[str]:
        if step.segment.number != self._segment:
            self._segment, self._choosers = step.segment.number, []
        self._steps += 1
        self._choosers.append(step.chooser)
        if not (step.segment_end and step.segment.phase == FORWARD):
            return []
        self._attempts += 1
        self._successes += step.terminated
        helped = ", with a person's help" if Chooser.HUMAN in self._choosers else ""
        result = "success" if step.terminated else "failure"
        return [f"Attempt {self._attempts}: {result} after {len(self._choosers)} steps{helped}."]

    def tally(self) -> str:
        source = self.run.settings.source(self.run.task)
        return f"{self._successes} of {self._attempts} attempts succeeded, as sensed ({source})."

    def run_here(self, twin: TwinSettings, tell: Callable[[str], None], should_stop: Callable[[], bool]) -> None:
        twin.check_fits(self.run.settings.robot)
        with (
            open_env(self.run.settings, self.run.task, twin.gui, Keeping(should_stop, tell)) as env,
            contextlib.closing(RunLog(RunLog.TEMPORARY)) as log,
        ):
            actor = Actor(
                self.run.settings,
                self.run.choices,
                LocalWorld(env, twin.speed if self.run.settings.robot == "twin" else 0),
                log,
            )
            actor.receive(self.bundle)
            while not (self.is_over() or should_stop()):
                for line in self.hear(actor.step()):
                    tell(line)
