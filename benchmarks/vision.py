"""The tracker's error, speed and false successes on the emulator's whole frames, against its ground truth."""

import argparse
import contextlib
import json
import tempfile
import time
from collections import defaultdict, deque
from pathlib import Path

import numpy as np
from rig import Judged, built, opened

from sparse_robot import load_policy
from sparse_robot.rig.config_file import RIG_FILE, as_yaml
from sparse_robot.runtime.rehearsal import ready_rig
from sparse_robot.sim.emulator.faults import inject
from sparse_robot.tasks import tray_readings as at
from sparse_robot.vision.tracker import Tracker

LOOK_ALIKE_PLACES = {"in the goal half": (0.226, 0.084), "beside the tray": (0.36, 0.06)}


def vary_light(webcam, rng):
    webcam.light_bgr = rng.uniform(0.45, 1.15) * rng.uniform(0.88, 1.12, 3)
    webcam.towards_light, webcam.shadow = np.append(rng.uniform(-0.7, 0.7, 2), 0.8), rng.uniform(0.2, 0.6)


def measure(policy, seed, episodes, look_alike, found):
    """The policy practises, noise and all. Every third episode is noisier still, so that many attempts fail."""
    bench, rng, truths = built(seed), np.random.default_rng(seed), deque(maxlen=3)
    twin, expose, find = bench.twin, bench.camera.expose, Tracker.find

    def expose_and_note(now):
        truths.append((twin.object_position(), twin.fingers_touching() == 2))
        expose(now)

    def find_and_judge(tracker, image, carried_by):
        started = time.thread_time()
        result = find(tracker, image, carried_by)
        position, is_gripped = truths[0]  # as it was when the frame was taken
        if is_counting:
            found["ms"].append(1000 * (time.thread_time() - started))
            where = "carried" if is_gripped and position[2] > 0.016 else "floor" if position[2] < 0.0145 else "other"
            found[where].append(1000 * np.linalg.norm(result.position - position) if result else np.nan)
        return result

    RIG_FILE.write_bytes(as_yaml({"rig": ready_rig(bench, "port")}))
    bench.camera.expose, Tracker.find, is_counting = expose_and_note, find_and_judge, False
    bench.sleep(0.2)
    with opened(bench) as env:
        env = Judged(env, bench)
        if look_alike:
            inject(bench, "look_alike {} {}".format(*look_alike))
        for number in range(episodes):
            is_counting, readings = False, env.reset(seed=int(rng.integers(2**32)))[0]["observation"]
            is_counting = True
            for step in range(env.task.segment_steps):
                if look_alike and step % 10 == 0:
                    vary_light(bench.camera.webcam, rng)
                noise = rng.normal(0, 0.8, 4) * (number % 3 == 0)
                readings = env.act(np.clip(policy.act(readings, env.goal, rng) + noise, -1, 1))
                found["estimate"].append(1000 * np.linalg.norm(twin.object_position() - readings[at.OBJECT]))
                if env.task.reached(readings, env.goal):
                    found["is_false"].append(not env.truly_reached(env.goal))
                    found["is_elsewhere"].append(np.linalg.norm(twin.object_position() - readings[at.OBJECT]) > 0.025)
                    break
            found["episodes"].append(1)
            if look_alike:
                twin.bullet.resetBasePositionAndOrientation(twin.loose[1], [*look_alike, 0.0125], [0, 0, 0, 1])
        found["faults"] += [note["kind"] for note in env.take_notes() if note["kind"] != "stall"]
    Tracker.find = find


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="whose policy moves the cube about")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--episodes", type=int, default=100)
    options = parser.parse_args()
    policy = load_policy(options.run)
    for name, place in ({"plain": None} | LOOK_ALIKE_PLACES).items():
        found = defaultdict(list)
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            for seed in options.seeds:
                measure(policy, seed, options.episodes, place, found)
        spreads = ("floor", "carried", "estimate", "ms")
        figures = {key: np.nanpercentile(found[key], [50, 95]).round(2).tolist() for key in spreads}
        figures |= {f"{key}_unseen": round(np.isnan(found[key]).mean(), 3) for key in ("floor", "carried")}
        figures |= {key: int(sum(found[key])) for key in ("episodes", "is_false", "is_elsewhere")}
        print(name, json.dumps(figures | {"claimed": len(found["is_false"]), "faults": found["faults"]}), flush=True)


if __name__ == "__main__":
    main()
