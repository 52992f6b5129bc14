"""A run's settings."""

import re
from typing import Any, Literal

from pydantic import Field, field_validator

from sparse_robot.errors import UserError
from sparse_robot.learning.settings import LearnerSettings, Objective
from sparse_robot.rig.settings import RigSettings
from sparse_robot.tasks.catalog import canonical_name, make_task
from sparse_robot.tasks.task import Task
from sparse_robot.tasks.tray import as_tray_task
from sparse_robot.validation import Settings

MAX_SCRIPTED_DEMONSTRATIONS = 1000
MAX_STEPS = 10**9


class EvaluationSettings(Settings):
    every_steps: int = Field(600, ge=1, description="Between points of the curve; 600 is a robot-minute at 10 Hz.")
    of: Literal["policy", "life"] = Field("policy", description="What a point's success is of.")
    episodes: int = Field(50, ge=0, le=10**5, description="For each point. With 0 the curve comes from probes.")


class RunSettings(Settings):
    task: str = Field("relocate", description="A built-in name, or module:Id.")
    method: str = Field("forward-backward", description="Presets or preset files, joined by +.")
    seed: int = Field(0, ge=0, lt=2**63, description="The same seed gives the same run.")
    steps: int | None = Field(None, ge=0, le=MAX_STEPS, description="The run's total; or give minutes.")
    minutes: float | None = Field(None, ge=0, le=MAX_STEPS / 600, description="The total in robot time; 10 if neither.")
    until: str | None = Field(None, description="End at this local time, HH:MM.")
    stop_at_success: float | None = Field(None, gt=0, le=1, description="End once three points in a row reach this.")
    stop_at_first_success: bool = Field(False, description="End as soon as the task is sensed to be done.")
    robot: Literal["twin", "so101"] = Field("twin", description="What the life is lived on.")
    sensor: Literal["ideal", "camera"] = Field("ideal", description="The twin's. An arm always has a camera.")
    randomise: bool = Field(False, description="Whether the twin's physics and sensing keep changing.")
    shift: str | None = Field(None, description="How the twin's world has changed.")
    start_from: str | None = Field(None, description="A run whose weights and last successes this one starts with.")
    demos: int | str = Field(5, description="A file or run folder, or how many scripted ones each way.")
    demo_spread: float = Field(1.0, ge=0, le=1, description="The share of the start region that scripted ones use.")
    reset_seconds: float = Field(5.0, ge=0, description="What a reset adds to human_seconds.")
    checkpoint_steps: int = Field(300, ge=1, description="Between checkpoints, and so between choices of the best.")
    video: bool = Field(True, description="Whether to film the best policy at the end.")
    device: str = Field(
        "cpu", pattern=r"^(cpu|mps|(cuda|xpu)(:(0|[1-9]\d?))?)$", description="Where the networks train."
    )
    rig: RigSettings = RigSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    learner: LearnerSettings = LearnerSettings()
    objectives: dict[str, Objective] = Field({"task": Objective()}, description="One network each.")
    parts: dict[str, dict[str, Any]] = Field({}, description="Each has `use: module:Class`.")

    @field_validator("task")
    @classmethod
    def _known_task(cls, name: str) -> str:
        return canonical_name(name)

    @field_validator("objectives")
    @classmethod
    def _always_the_task(cls, objectives: dict[str, Objective]) -> dict[str, Objective]:
        return {"task": Objective()} | objectives

    @field_validator("demos", mode="plain")
    @classmethod
    def _count_or_path(cls, demos: Any) -> int | str:
        if type(demos) not in (int, str):
            raise ValueError("it should be a whole number or a path")
        if not str(demos).removeprefix("-").isdecimal():
            return str(demos)
        if not 0 <= int(demos) <= MAX_SCRIPTED_DEMONSTRATIONS:
            raise ValueError(f"a count should be from 0 to {MAX_SCRIPTED_DEMONSTRATIONS}")
        return int(demos)

    @field_validator("until", mode="plain")
    @classmethod
    def _time_of_day(cls, until: Any) -> str | None:
        if until is not None and not re.fullmatch(r"([01]?\d|2[0-3]):[0-5]\d", str(until).strip(), re.ASCII):
            raise ValueError("it should be a time on the 24-hour clock, such as 07:30")
        return until and str(until).strip()

    def make_task(self) -> Task:
        task = make_task(self.task)
        if self.robot != "twin" or self.sensor != "ideal" or self.randomise:
            task = as_tray_task(task)
            task.sensor, task.randomise = self.sensor if self.robot == "twin" else "camera", self.randomise
        if self.shift and self.robot != "twin":
            raise UserError(f"The shift {self.shift!r} is for the twin. An arm's world changes by itself.")
        if self.shift and self.shift not in task.shifts:
            known = f"Choose from {', '.join(task.shifts)}" if task.shifts else "It has none"
            raise UserError(f"{task.name} has no shift {self.shift!r}. {known}.")
        task.shift = self.shift
        return task

    def source(self, task: Task) -> str:
        """What the life's success figures are measured on."""
        return task.source if self.robot == "twin" else "emulator" if self.rig.emulated else "hardware"

    def total_steps(self, period_s: float, default_minutes: float | None = 10) -> int | None:
        """None if the run has no length. With another way to end, there is no default."""
        if self.steps is not None:
            return self.steps
        minutes = self.minutes if self.minutes is not None or self.until or self.stop_at_success else default_minutes
        return None if minutes is None else round(minutes * 60 / period_s)
