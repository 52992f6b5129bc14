import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
from terminal import Terminal

DOT = """
import gymnasium, numpy as np

class Dot(gymnasium.Env):
    action_space = line = gymnasium.spaces.Box(-1, 1, (1,))
    observation_space = gymnasium.spaces.Dict(observation=line, achieved_goal=line, desired_goal=line)

    def reset(self, seed=None, options=None):
        return self.set_state([0]), {}

    def step(self, action):
        return self.set_state(self.state + 0.2 * action), 0, False, False, {}

    def compute_reward(self, achieved, desired, info):
        return 1.0 * (abs(achieved - desired)[..., 0] < 0.15)

    def get_state(self):
        return self.state

    def set_state(self, state):
        self.state = np.float32(state)
        return {"observation": self.state, "achieved_goal": self.state, "desired_goal": np.float32([0.5])}

gymnasium.register("Dot-v0", Dot)
"""


def test_deploy_names_its_checkpoint_and_makes_as_many_attempts_as_asked(cli, train, request):
    folder, _ = train(task="slider:Slider-v0", method="cloning", steps=0, demos=12, quick=False)
    shutil.copy(request.config.rootpath / "examples/slider.py", folder.path.parent)
    before = {path.name: path.read_bytes() for path in folder.path.iterdir()}
    once = cli("deploy", "run", "--speed=0").stdout.splitlines()
    assert once[0].startswith("Loaded the best policy for slider:Slider-v0 from run/checkpoint.safetensors")
    assert once[1].startswith("Attempt 1: success") and len(once) == 3
    cycled = cli("deploy", "run", "--speed=0", "--attempts=3", "--checkpoint=latest").stdout
    assert "latest policy" in cycled and "3 of 3 attempts succeeded" in cycled and "Reset" not in cycled
    with cli.start("deploy", "run", "--speed=0", "--cycle") as process:
        next(line for line in process.stdout if line.startswith("Attempt 5"))
        process.send_signal(signal.SIGINT)
        assert "attempts succeeded" in process.communicate(timeout=60)[0] and process.returncode == 0
    assert {path.name: path.read_bytes() for path in folder.path.iterdir()} == before


def test_record_from_a_plain_terminal(tmp_path):
    (tmp_path / "dot.py").write_text(DOT)
    with Terminal(tmp_path, "record", "dot:Dot-v0", "--out=demos.npz", "--count=1") as terminal:
        terminal.wait_for("forward 1")
        terminal.wait_for("Saved forward", lambda: terminal.press("w"))
        terminal.press("x")
        terminal.wait_for("Discarded the last forward")
        while terminal.shown().count("Saved forward") < 2:
            terminal.press("w")
            time.sleep(0.03)
        terminal.wait_for("has 1 forward and 1 backward", lambda: terminal.press("s"))
        assert terminal.process.wait(20) == 0 and terminal.is_as_it_was()
    with np.load(tmp_path / "demos.npz") as stored:
        assert stored["phases"].tolist() == ["forward", "backward"]
        assert stored["actions"][[0, -1], 0].tolist() == [0.5, -0.5]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["teleop"], "make ros-venv"),
        (["record", "tabletop", "--out=d.npz", "--ros"], "pip install '.[ros]'"),
        (["record", "tabletop", "--out=d.npz"], "not a terminal"),
        (["teleop", "--namespace=my arm"], "letters, digits"),
        (["deploy", "nowhere"], "no run in nowhere"),
    ],
)
def test_refusals_where_rclpy_is_missing(cli, tmp_path, arguments, advice):
    (tmp_path / "rclpy.py").write_text("raise ModuleNotFoundError('No module named rclpy')")
    result = cli(*arguments, stdin=subprocess.DEVNULL)
    assert result.returncode == 2 and advice in result.stderr and "Traceback" not in result.stderr
