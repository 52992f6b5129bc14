"""`setup`, `record` and the genuine `ros2 launch`, as typed, against an as-built emulator in real time."""

import argparse
import contextlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from emulator_process import Emulator
from figures import STEPS_PER_MINUTE
from graph_harness import Launch
from rig import minutes_to_90, score
from terminal import Terminal

from sparse_robot.runtime.run_folder import RunFolder

STATUS = re.compile(r"(forward|backward) (\d+): +\d+ steps  object, mm: +(\d+) (\w+) +(\d+) (\w+) +(\d+) (\w+)$")


class Typist:
    """A script at `record`'s keyboard. It sees the status line and nothing else."""

    def __init__(self, terminal):
        self._terminal = terminal

    def read(self):
        """The attempt, and the way to the object. Nothing once `record` has ended."""
        while self._terminal.process.poll() is None:
            if status := STATUS.search(self._terminal.shown()[-100:]):
                signs = [1 if word in ("forward", "left", "up") else -1 for word in status.groups()[3::2]]
                return status.group(1, 2), [
                    sign * int(way) for sign, way in zip(signs, status.groups()[2::2], strict=True)
                ]
            time.sleep(0.05)
        raise EOFError

    def type(self, keys):
        for key in keys:
            self._terminal.press(key)
            time.sleep(0.11)

    def attempt(self):
        attempt, (_, start_left, _) = self.read()
        for _ in range(4):
            forward, left, _ = self.read()[1]
            self.type(("a" if left > 0 else "d") * round(abs(left) / 6))
            self.type(("w" if forward > 4 else "s") * round(abs(forward - 4) / 6) + "ooo")
        self.type("f" * round(-self.read()[1][2] / 6) + "cccc" + "r" * 7)
        if self.read()[1][2] > -20:
            self.type(("a" if attempt[0] == "forward" else "d") * round((abs(start_left) + 52) / 6) + "f" * 6)
        self.type("oooo")
        for key in "r" * 4 + "o" * 6:
            if self.read()[0] != attempt:
                return
            self.type(key)
        self.type("z")


def record(folder):
    with Terminal(folder, "record") as terminal:
        with contextlib.suppress(EOFError):
            while True:
                Typist(terminal).attempt()
        print(re.findall(r"Saved .*steps|starts again", terminal.shown()), flush=True)


def launch(folder, minutes, start_from):
    """Returns a copy of the run after each robot-minute."""
    run, copies = RunFolder(folder / "runs/robot"), []
    with Launch(folder, "robot.launch.xml", **({"from": start_from} if start_from else {})) as graph:
        while len(copies) < minutes:
            graph.probe.more_steps(1)
            graph.probe.wait(1)
            if json.loads(run.summary.read_text())["steps"] > (len(copies) + 1) * STEPS_PER_MINUTE:
                copies.append(RunFolder(folder / f"minute{len(copies) + 1}"))
                shutil.copytree(run.path, copies[-1].path, ignore=shutil.ignore_patterns(".*", "log*", "successes"))
        graph.interrupt()
        print(graph.statuses(), graph.output()[-1500:], sep="\n", flush=True)
    return copies, json.loads(run.summary.read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--minutes", type=int, default=12)
    parser.add_argument("--from", dest="start_from", type=lambda name: Path(name).absolute())
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, contextlib.chdir(folder := Path(name)):
        with Emulator(folder / "so101-emulator", "--as-built", f"--seed={options.seed}") as emulator:
            times = [time.monotonic()]
            subprocess.run([sys.executable, "-m", "sparse_robot", "setup"], check=True, stdout=subprocess.DEVNULL)
            times.append(time.monotonic())
            if not options.start_from:
                record(folder)
            times.append(time.monotonic())
            copies, summary = launch(folder, options.minutes, options.start_from)
            print(f"setup {times[1] - times[0]:.0f} s, record {times[2] - times[1]:.0f} s", emulator.audit())
        print({key: summary[key] for key in ("robot_minutes", "wall_seconds", "human_resets", "watch")}, flush=True)
        curve = [score(each, options.seed, None, 50) for each in copies]
        print(
            f"{minutes_to_90(curve)} minutes to 90%: {curve}, finally {score(copies[-1], options.seed, None, 200, 1)}"
        )


if __name__ == "__main__":
    main()
