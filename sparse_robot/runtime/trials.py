"""An evaluation on an arm: its trials, their verdicts and the interval. `docs/runs.md` describes the folder."""

import contextlib
import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import filelock
from pydantic import Field

from sparse_robot.errors import UserError
from sparse_robot.files import write_json
from sparse_robot.runtime.evaluation import Evaluation
from sparse_robot.validation import Settings

Verdict = Literal["success", "failure"]
FILE_NAME = "trials.json"


class Trial(Settings):
    number: int
    wanted_start: tuple[float, float]
    seen_start: tuple[float, float]
    goal: tuple[float, float]
    placed_by: str
    steps: int
    clip: str
    sensed: Verdict
    overruled: Verdict | None = None


class Trials(Settings):
    format_version: Literal[1] = 1
    run: str
    checkpoint: str
    weights: str  # a digest
    seed: int
    source: str
    most_steps: int
    voided: int = 0  # attempts that a fault of the rig broke off, and that were made again
    trials: list[Trial] = Field([])

    def result(self) -> Evaluation:
        wins = [each for each in self.trials if (each.overruled or each.sensed) == "success"]
        count = len(self.trials)
        steps = sum(each.steps for each in wins) + (count - len(wins)) * self.most_steps
        return Evaluation(len(wins) / count if count else math.nan, steps / max(count, 1), count, self.source)

    def save(self, folder: Path) -> None:
        result: dict[str, Any] = {"result": self.result().figures()} if self.trials else {}
        write_json(folder / FILE_NAME, self.model_dump(mode="json") | result)


@contextlib.contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Whoever has it writes the whole list, and would undo another's changes."""
    try:
        lock = filelock.FileLock(folder / ".lock", timeout=0).acquire()
    except filelock.Timeout as error:
        raise UserError(f"The trials in {folder} are still going on. Wait for them, or stop them first.") from error
    except OSError as error:
        raise UserError(f"{folder} cannot be written: {error.strerror}. Choose another --out.") from error
    with lock:
        yield


def load_trials(folder: Path) -> Trials:
    path = folder / FILE_NAME
    try:
        values = json.loads(path.read_bytes())
        return Trials.parse({key: value for key, value in values.items() if key != "result"})
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}. Give the --seed or --out of the trials.") from error
    except (UserError, ValueError, AttributeError, RecursionError) as error:
        raise UserError(f"{path} is not a list of trials. {error}") from error


def overrule(folder: Path, rulings: Sequence[str]) -> Trials:
    """Each is `NUMBER=VERDICT`. The sensed verdict stays on record."""
    load_trials(folder)  # so that a wrong name makes no folder
    with claimed(folder):
        (trials := _overruled(load_trials(folder), rulings)).save(folder)
    return trials


def _overruled(trials: Trials, rulings: Sequence[str]) -> Trials:
    by_number = {str(each.number): each for each in trials.trials}
    for ruling in rulings:
        number, _, verdict = (part.strip().lower() for part in ruling.partition("="))
        if (number := number.lstrip("0")) not in by_number or verdict not in ("success", "failure"):
            raise UserError(f"--overrule takes a trial from 1 to {len(by_number)}, as in 1=failure or 1=success.")
        changed = None if verdict == by_number[number].sensed else verdict
        by_number[number] = by_number[number].model_copy(update={"overruled": changed})
    return trials.model_copy(update={"trials": list(by_number.values())})
