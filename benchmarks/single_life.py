"""Single lives side by side. A life succeeds when its sensed success is also true, and otherwise counts as the cap."""

import argparse
import contextlib
import json
import tempfile
import time
from pathlib import Path

import numpy as np

from sparse_robot.experience.run_log import RunLog
from sparse_robot.runtime import lockstep
from sparse_robot.runtime.preparation import prepare
from sparse_robot.runtime.resolve import resolve_life, resolve_settings
from sparse_robot.runtime.run_folder import RunFolder
from sparse_robot.runtime.training import Training

METHODS = ["qwale", "familiarity", "fine-tune", "frozen"]
PROBLEMS = {  # the prior run's flags, the cap, and how many lives
    "drift": ({"task": "relocate", "minutes": 15}, 1500, 20),
    "camera-moved": ({"task": "relocate", "minutes": 15}, 3000, 20),
    "rotated": ({"task": "relocate", "minutes": 15}, 3000, 20),
    "weak-servos": ({"task": "relocate", "minutes": 15}, 3000, 20),
    "wind": ({"task": "pointmass", "method": "episodic", "demos": 3, "minutes": 10}, 50_000, 10),
    "shifted-start": ({"task": "tabletop", "demos": 12, "minutes": 40}, 50_000, 10),
}
# For every method alike: a life of 50,000 steps would otherwise take many minutes.
ONE_UPDATE_A_STEP = ["learner.updates_per_step=1", "parts.classifier.fit_every=2"]


def prior_run(flags, cache):
    folder = RunFolder(cache / "-".join(map(str, flags.values())))
    if not (cache / f"{folder.path.name}.done").exists():
        settings = resolve_settings(flags, None, ["evaluation.episodes=0"], folder.stored_settings())
        lockstep.train(prepare(settings, folder), folder)
        (cache / f"{folder.path.name}.done").touch()
    return folder


def live(flags, assignments):
    """The step of the success or None, and whether a sensed one was false."""
    with tempfile.TemporaryDirectory() as name:
        folder = RunFolder(name)
        run = prepare(resolve_life(flags, False, None, [*assignments, "evaluation.every_steps=1e9"], None), folder)
        step = lockstep.train(run, folder).summary["first_success_step"]
        with contextlib.closing(RunLog(folder.log)) as log, run.task.make_env() as env:
            env.restore(log.scene())
            goal = next(log.records()).segment.goal
            is_true = bool(step) and is_in_goal(env, goal)
    return step if is_true else None, bool(step) and not is_true


def is_in_goal(env, goal):
    """The ideal sensor cannot tell rest, so the object has a second to settle, with the hand still."""
    for _ in range(10):
        if env.truly_reached(goal):
            return True
        if hasattr(env, "twin"):
            env.twin.arm.move(env.twin.arm.read())
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shifts", nargs="+", choices=PROBLEMS)
    parser.add_argument("--methods", nargs="+", default=METHODS)
    parser.add_argument("--lives", type=int)
    parser.add_argument("--cap", type=int)
    parser.add_argument("--priors", type=int, default=4)
    parser.add_argument("--prior-minutes", type=float)
    parser.add_argument("--seed", type=int, default=0, help="the first, of priors and of lives")
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--cache", type=Path, default=Path("runs/benchmarks/priors"))
    options = parser.parse_args()
    Training.draw_pictures = lambda _: None  # they would take longer than many a life
    for shift in options.shifts:
        flags, cap, lives = PROBLEMS[shift]
        flags, cap = flags | {"minutes": options.prior_minutes or flags["minutes"]}, options.cap or cap
        priors = [prior_run(flags | {"seed": options.seed + each}, options.cache) for each in range(options.priors)]
        for method in options.methods:
            started, results = time.process_time(), []
            sets = [*(ONE_UPDATE_A_STEP if flags["task"] != "relocate" else ()), *options.set]
            sets += ["learner.updates_per_step=0"] * (method == "frozen")  # its classifier would only report
            for number in range(options.lives or lives):
                life = {"start_from": str(priors[number % len(priors)].path), "seed": options.seed + number}
                results.append(live(life | {"method": method, "shift": shift, "steps": cap}, sets))
            steps, false = zip(*results, strict=True)
            figures = {"successes": sum(map(bool, steps)), "median": np.median([each or cap for each in steps])}
            figures |= {"false": sum(false), "steps": steps, "cpu_s": round(time.process_time() - started)}
            print(shift, method, *options.set, json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
