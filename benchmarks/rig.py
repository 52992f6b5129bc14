"""`setup`, `record` and `train` against an as-built emulator on its fast clock, scored by its ground truth."""

import argparse
import contextlib
import json
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from figures import first_at_level

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from workshop import Workshop

from sparse_robot.advice.takeover import Touch
from sparse_robot.arm.so101.kinematics import So101Kinematics
from sparse_robot.errors import SceneLost, UserError
from sparse_robot.experience.records import BACKWARD, FORWARD
from sparse_robot.rig.connection import Keeping
from sparse_robot.runtime import lockstep
from sparse_robot.runtime.evaluation import evaluate
from sparse_robot.runtime.preparation import prepare
from sparse_robot.runtime.recording import Recorder
from sparse_robot.runtime.rehearsal import fast_connection, make_bench
from sparse_robot.runtime.resolve import resolve_settings
from sparse_robot.runtime.robots import open_env
from sparse_robot.runtime.run_folder import RunFolder
from sparse_robot.sim.emulator.faults import inject
from sparse_robot.tasks import tray_readings as at
from sparse_robot.tasks.in_twin import truly_reached
from sparse_robot.tasks.on_arm import ArmEnv
from sparse_robot.vision.tracker import Tracker
from sparse_robot.vision.viewpoint import Viewpoint

KEEPING = Keeping(lambda: False, lambda text: None)


def built(seed, pads=None):
    bench = make_bench("relocate", seed, as_built=True)
    if pads:
        inject(bench, f"pads {pads}")
    return bench


def set_up(bench):
    (shop := Workshop(bench, Path.cwd())).set_up()
    return shop


@contextlib.contextmanager
def opened(bench):
    settings = resolve_settings({"robot": "so101"})
    with open_env(settings, settings.make_task(), False, KEEPING, fast_connection(bench)) as env:
        yield env


def record(bench, seed, count=5):
    """The scripted demonstrator stands in for the person. It starts again where they would press z."""
    rng = np.random.default_rng([seed, *b"record"])
    with opened(bench) as env:
        recorder = Recorder(env, Path("demos.npz"), rng, KEEPING.tell)
        while min(counts := (recorder.count(FORWARD), recorder.count(BACKWARD))) < count:
            goal = env.task.goal_region if recorder.phase == FORWARD else env.task.start_region
            hand = env.task.demonstrator(bench.twin, goal, rng)
            for _ in range(150):
                *move, grip = hand(recorder.readings)
                recorder.takeover.feel(Touch(tuple(move), int(grip), 1, 1))
                recorder.step()
                if counts != (recorder.count(FORWARD), recorder.count(BACKWARD)):
                    break
            else:
                inject(bench, "place 0.2 -0.05")
                recorder.redo()


class Judged(ArmEnv):
    """Episodes on a second copy of the emulator, whose cube is put at each start and judged by the truth."""

    def __init__(self, env, bench):
        super().__init__(env.task, env.watch)
        self.bench = bench

    def begin(self, spread=1.0):
        tool, cube = self.task.draw_start(self.np_random, spread)
        yaw = self.np_random.uniform(0, 2 * np.pi)
        inject(self.bench, "remove")
        self._object = cube
        super().begin()
        for _ in range(12):
            self.act(np.append(np.clip((tool - self._readings[at.TARGET]) / 0.012, -1, 1), -1))
        self.bench.twin.place_object(cube, yaw)
        self._object = self._readings[at.OBJECT] = np.array([0.2, 0, 0.2])  # so that only the camera can tell
        for _ in range(7):
            self.act(np.array([0, 0, 0, -1]))
        return self._readings

    def act(self, action):
        try:
            return super().act(action)
        except SceneLost:
            return super().begin()

    def truly_reached(self, goal):
        return truly_reached(self.task, self.bench.twin, self._readings, goal)


def score(folder, seed, pads, episodes, evaluation_seed=0):
    with opened(bench := built(seed, pads)) as env:
        return evaluate(Judged(env, bench), folder.load_checkpoint("best")[0].act, episodes, evaluation_seed).success


def minutes_to_90(curve):
    first = first_at_level([{"success": success} for success in curve])
    return None if first is None else first + 1


def learn(seed, options):
    set_up(bench := built(seed, options.setup_pads or options.pads))
    if options.setup_pads:
        inject(bench, f"pads {options.pads}")
    if not options.start_from:
        record(bench, seed)
    flags = {"robot": "so101", "seed": seed, "minutes": options.minutes, "start_from": options.start_from}
    settings = resolve_settings(flags | {"method": options.method, "video": False}, None, options.set)
    folder, curve = RunFolder("run"), []

    def report(summary):
        if len(summary["curve"]) > len(curve):
            curve.append(score(folder, seed, options.pads, 50))

    def should_stop():
        return bool(minutes_to_90(curve)) or needs_help

    def tell(text):
        nonlocal needs_help
        needs_help |= text.startswith("Help is needed")

    needs_help = False
    run = prepare(settings, folder)
    summary = lockstep.train(run, folder, False, report, should_stop, tell, fast_connection(bench)).summary
    result = {"minutes_to_90": minutes_to_90(curve), "curve": curve, "final": score(folder, seed, options.pads, 200, 1)}
    return result | {key: summary[key] for key in ("robot_minutes", "human_resets", "watch")}


def grip(seed, options):
    """Whether `setup` passes with these pads, and how the policy of `--from` does with them."""
    shop = set_up(bench := built(seed))
    success = score(RunFolder(options.start_from), seed, options.pads, 50)
    inject(bench, f"pads {options.pads}")
    try:
        shop.set_up("check")
    except UserError as error:
        return {"success": success, "check": str(error)}
    return {"success": success, "check": "passed"}


def accuracy(seed, options):
    """On 200 points of the floor that `setup` never saw."""
    set_up(bench := built(seed, options.pads))
    setup_s, rig, rng = bench.now(), resolve_settings({"robot": "so101"}).rig, np.random.default_rng(seed)
    kinematics, scene, camera = So101Kinematics(), bench.twin.scene, rig.camera
    off = np.array([*rig.offsets.values(), 0]) - np.append(bench.offsets[:5], 0)
    viewpoint = Viewpoint(camera.lens, camera.position, camera.rotation)
    tool, seen = [], []
    for x, y in rng.uniform([-0.027, 0.02], [0.027, 0.082], (200, 2)):
        place = np.array([0.2 + x, y * rng.choice([-1, 1]), scene.object_height_m / 2])
        joints = kinematics.joints_for(place.tolist(), 0.3)
        tool.append(np.linalg.norm(kinematics.tool_position((joints + off).tolist()) - place))
        bench.twin.place_object(place, rng.uniform(0, 2 * np.pi))
        bench.sleep(0.2)
        find = Tracker(viewpoint, camera.colour, scene.subject()).find(bench.camera.latest().image, None)
        seen.append(np.linalg.norm(find.position - place) if find else np.inf)
    millimetres = {"tool_mm": np.percentile(tool, [50, 100]), "camera_mm": np.percentile(seen, [50, 95])}
    found = {key: (1000 * values).round(1).tolist() for key, values in millimetres.items()}
    return found | {"lag_s": camera.lag_s, "emulated_s": round(setup_s)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["learn", "accuracy", "grip"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--method")
    parser.add_argument("--minutes", type=float, default=22)
    parser.add_argument("--pads", type=float, help="the fingers' friction")
    parser.add_argument("--setup-pads", type=float, help="their friction during setup, if that differs")
    parser.add_argument("--from", dest="start_from", type=os.path.abspath)
    parser.add_argument("--set", action="append", default=[])
    options = parser.parse_args()
    for seed in options.seeds:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            started = time.process_time()
            try:
                result = globals()[options.what](seed, options)
            except UserError as error:
                result = {"refused": str(error)}
            print(json.dumps({"seed": seed} | result | {"cpu_s": round(time.process_time() - started)}), flush=True)


if __name__ == "__main__":
    main()
