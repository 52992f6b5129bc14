import itertools
import json
import os
import pty
import resource
import signal
import time

import cv2
import pytest
from helpers import steps

import sparse_robot
from sparse_robot.runtime.run_folder import RunFolder

QUICK = ("--demos", 1, "--set", "learner.pretrain_updates=20", "--set", "evaluation.episodes=2")
ENDLESS = ("train", "relocate", "--out", "run", "--minutes", 600, *QUICK)


def summary(folder):
    return json.loads(folder.summary.read_text())


def wait_for_steps(folder, count, process):
    deadline = time.monotonic() + 120
    while not (folder.summary.exists() and summary(folder)["steps"] >= count):
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.02)
    return summary(folder)["steps"]


@pytest.fixture
def folder(tmp_path):
    return RunFolder(tmp_path / "run")


@pytest.fixture
def start(cli):
    processes = []
    yield lambda: processes.append(cli.start(*ENDLESS)) or processes[-1]
    for process in processes:
        process.kill()
        process.communicate()


def test_train_then_eval(cli, folder):
    result = cli("train", "relocate", "--minutes", 0.2, "--seed", 3, "--out", "run", *QUICK)
    assert (result.returncode, result.stderr) == (0, "") and "0.2 min  success" in result.stdout
    figures = summary(folder)
    assert (figures["steps"], figures["robot_minutes"], figures["human_resets"]) == (120, 0.2, 0)
    assert {"wall_seconds", "human_seconds", "lifetime_reward", "first_success_step"} < figures.keys()
    assert [(point["steps"], point["source"]) for point in figures["curve"]] == [(120, "twin")]
    description = json.loads(folder.description.read_text())
    assert (description["format_version"], description["code_version"]) == (1, sparse_robot.__version__)
    assert description["settings"]["parts"]["cloning"]["weight"] > 0
    assert cv2.imread(str(folder.curve)).std() > 5
    assert cv2.VideoCapture(str(folder.video)).read()[1].std() > 5
    evaluation = json.loads(cli("eval", "run", "--episodes", 2, "--json").stdout)
    assert all(evaluation[key] == figures["curve"][-1][key] for key in ("success", "mean_steps"))


def test_the_examples_run_from_their_folder(cli, folder, request):
    examples = request.config.rootpath / "examples"
    arguments = ("slider:Slider-v0", "--method", "./gentle.yaml", "--steps", 20, "--out", folder.path)
    assert cli("train", *arguments, *QUICK, cwd=examples).returncode == 0
    assert "of 3 episodes" in cli("eval", folder.path, "--episodes", 3, cwd=examples).stdout


def test_a_terminal_gets_a_live_line(cli):
    screen, terminal = pty.openpty()
    environment = cli.options["env"] | {"TERM": "xterm", "COLUMNS": "100"}
    cli("train", "tabletop", "--steps", 50, "--out", "run", *QUICK, stdout=terminal, env=environment)
    shown = os.read(screen, 65536).decode()
    assert all(word in shown for word in ("robot time", "forward", "recent success", "resets 0"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("train", "juggle", "--out", "run"), "no task 'juggle'"),
        (("train", "--method", "magic", "--out", "run"), "no method 'magic'"),
        (("train", "--set", "learner.widht=3", "--out", "run"), "Did you mean 'width'"),
        (("train", "--steps", 5, "--minutes", 1, "--out", "run"), "not both"),
        (("train", "--demos", "absent.npz", "--out", "run"), "absent.npz cannot be read"),
        (("train", "tabletop", "--out", "/dev/null/run"), "cannot be written"),
        (("train", "--gui", "--demos", 0, "--out", "run"), "needs a screen"),
        (("eval", "run"), "no run in run"),
        (("eval", "run", "--episodes", 0), "at least 1"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(cli, tmp_path, arguments, message):
    result = cli(*arguments)
    assert result.returncode == 2 and message in result.stderr and result.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_earls_file_trains_tabletop_and_no_other_task(cli, earl_demos):
    arguments = ("--steps", 5, "--out", "run", "--demos", earl_demos, *QUICK[2:])
    assert "demonstrations of tabletop, but the task is push" in cli("train", "push", *arguments).stderr
    assert cli("train", "tabletop", "--method", "medal", *arguments).returncode == 0


def test_kills_lose_nothing_a_second_trainer_is_refused_and_ctrl_c_saves(cli, folder, start):
    reported = 0
    for pause in (0, 0.13, 0.4):
        process = start()
        reported = wait_for_steps(folder, reported + 100, process)
        time.sleep(pause)
        process.kill()
        process.wait()
        assert len(steps(folder)) >= summary(folder)["steps"] >= reported
    process = start()
    wait_for_steps(folder, len(steps(folder)) + 1, process)
    second = cli(*ENDLESS)
    assert second.returncode == 2 and "Another trainer" in second.stderr
    process.send_signal(signal.SIGINT)
    out, err = process.communicate(timeout=60)
    assert (process.returncode, err) == (130, "") and "Resuming" in out and "The same command resumes" in out
    life = steps(folder)
    assert [step.seq for step in life] == list(range(summary(folder)["steps"]))
    assert all((before.next_readings == after.readings).all() for before, after in itertools.pairwise(life))
    assert summary(folder)["human_resets"] == 0


@pytest.mark.parametrize("limit", [100_000, 600_000], ids=["in a checkpoint", "in the log"])
def test_a_full_disk_stops_cleanly_and_the_same_command_resumes(cli, folder, limit):
    arguments = ("train", "tabletop", "--steps", 400, "--out", "run", *QUICK)
    result = cli(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert result.returncode == 2 and "Free some space" in result.stderr and "Traceback" not in result.stderr
    kept = steps(folder)
    assert (len(kept) > 10) == (limit > 100_000)
    assert cli(*arguments).returncode == 0
    assert len(steps(folder)) == 400 and repr(steps(folder)[: len(kept)]) == repr(kept)
