import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from hypothesis import settings

from sparse_robot.runtime import lockstep
from sparse_robot.runtime.preparation import prepare
from sparse_robot.runtime.resolve import resolve_settings
from sparse_robot.runtime.run_folder import RunFolder

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "examples"))
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("quick")

QUICK = ("video=false", "evaluation.episodes=0", "learner.pretrain_updates=20")


def _sample(name):
    if not (path := ROOT.parent / "shared/samples" / name).exists():
        pytest.skip(f"The sample {name} is not here")
    return path


@pytest.fixture
def earl_demos():
    return _sample("earl_tabletop_demos.npz")


@pytest.fixture
def camera_samples():
    return _sample("camera")


@pytest.fixture
def train(tmp_path):
    """Trains in this process, as the command does. `quick` leaves out most of pre-training and all evaluation."""

    def run(*assignments, out="run", quick=True, should_stop=lambda: False, options=None, config=None, **flags):
        folder = RunFolder(tmp_path / out)
        sets = [*(QUICK if quick else ["video=false"]), *assignments]
        prepared = prepare(resolve_settings(flags, config, sets, folder.stored_settings()), folder)
        return folder, lockstep.train(prepared, folder, should_stop=should_stop, **(options or {})).summary

    yield run
    torch.set_flush_denormal(False)  # Hypothesis cannot draw floats otherwise


@pytest.fixture
def installed(tmp_path):
    """The prefix under which pip has installed a copy of the package."""
    source, prefix = tmp_path / "source", tmp_path / "prefix"
    shutil.copytree(ROOT, source, symlinks=True, ignore=shutil.ignore_patterns(".*", "runs", "build", "*.egg-info"))
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed", "--prefix", prefix]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source], check=True)
    shutil.rmtree(source)
    return prefix


class Command:
    def __init__(self, folder):
        self.options = {
            "cwd": folder,
            "text": True,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "env": os.environ | {"PYTHONPATH": str(ROOT), "DISPLAY": ""},
        }

    def start(self, *arguments, **options):
        command = [sys.executable, "-m", "sparse_robot", *map(str, arguments)]
        return subprocess.Popen(command, **(self.options | options))

    def __call__(self, *arguments, **options):
        with self.start(*arguments, **options) as process:
            out, err = process.communicate(timeout=300)
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)


@pytest.fixture
def cli(tmp_path):
    return Command(tmp_path)
