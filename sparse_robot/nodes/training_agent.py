"""The agent of a graph that learns. It sets the run's folder up as `train` does, and writes its log."""

import contextlib
from pathlib import Path

from pydantic import Field

from sparse_robot.errors import Stopping
from sparse_robot.experience.run_log import RunLog
from sparse_robot.learning.networks import find_device
from sparse_robot.learning.seams import Scorer
from sparse_robot.nodes import topics
from sparse_robot.nodes.agent import AgentNode
from sparse_robot.nodes.robot_parameters import RobotParameters
from sparse_robot.nodes.weights import WeightsReceiver
from sparse_robot.runtime.ending import Ending
from sparse_robot.runtime.preparation import Prepared, prepare, store
from sparse_robot.runtime.resolve import resolve_life, resolve_settings
from sparse_robot.runtime.run_folder import RunFolder
from sparse_robot.runtime.settings import RunSettings

DEFAULT_METHOD = "medal"


class TrainingParameters(RobotParameters):
    out: Path = Field(description="The run's folder. The same one again resumes.")
    task: str | None = Field(None, description="relocate, push, tabletop, or module:Id.")
    method: str | None = Field(None, description="Presets or preset files, joined by +.")
    minutes: float | None = Field(None, description="The run's total in robot time.")
    steps: int | None = Field(None, description="The run's total in steps.")
    seed: int | None = Field(None, description="Of the run.")
    demos: str | None = Field(None, description="A file, a run's folder, or how many scripted ones each way.")
    start_from: str | None = Field(None, description="A run whose weights and last successes to start with.")
    until: str | None = Field(None, description="End at this local time, HH:MM.")
    stop_at_success: float | None = Field(None, description="End once success stays at this, 0 to 1.")
    shift: str | None = Field(None, description="How the twin's world has changed.")
    single_life: bool = Field(False, description="Whether this is one life that goes on from start_from.")
    keep_going: bool = Field(False, description="Whether that life goes on after its first success.")

    def resolve(self, stored: RunSettings | None) -> RunSettings:
        flags = (
            self.model_dump(exclude={"out", "single_life", "keep_going", *RobotParameters.model_fields})
            | self.robot_flags()
        )
        endless = stored and stored.model_copy(update={"steps": None, "minutes": None})
        if self.single_life:
            return resolve_life(flags, self.keep_going, self.config, self.assignments(), endless)
        return resolve_settings(flags, self.config, self.assignments(), endless, DEFAULT_METHOD)


class TrainingAgent(AgentNode):
    def open_run(self, stack: contextlib.ExitStack) -> tuple[Prepared, RunLog]:
        parameters = self.parameters(TrainingParameters)
        folder = RunFolder(parameters.out)
        run = prepare(parameters.resolve(folder.stored_settings()), folder)
        find_device(run.settings.device)
        if self.should_stop():
            raise Stopping
        stack.enter_context(folder.claimed("actor"))
        stack.enter_context(folder.explaining_faults())
        store(run, folder)
        self.keep_success = folder.keep_success
        log = stack.enter_context(contextlib.closing(RunLog(folder.log)))
        self._total = run.settings.total_steps(run.task.period_s, default_minutes=None)
        self._ending = Ending(run.settings)
        scorers = [name for name, choice in run.choices.items() if issubclass(choice.kind, Scorer)]
        self.announce(run.settings, str(folder.path.absolute()), self._total, scorers)
        until = "on" if self._total is None else f"to step {self._total}"
        self.log.info(f"{run.task.name} with {run.settings.method} in {folder.path}, from step {log.length()} {until}.")
        return run, log

    def load_weights(self) -> None:
        self._weights = WeightsReceiver(self, topics.WEIGHTS, self.actor.weights(), lambda: self.actor.history.steps)

    def waiting_for(self) -> str | None:
        steps, version = self.actor.history.steps, self._weights.version
        if self._ending.has_lived_enough(self.actor.history, self._total):
            return "finished"
        in_lockstep = self.world.is_lockstep and self.takeover.wish() is None
        return "waiting" if version is None or (in_lockstep and version < steps) else None
