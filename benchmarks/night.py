"""A night on the emulator's fast clock, with faults. `--cpu` times the driver on a pseudo-terminal instead."""

import argparse
import contextlib
import datetime
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sparse_robot.arm.clock import RealClock
from sparse_robot.arm.so101.bus import Bus, SerialLine
from sparse_robot.arm.so101.driver import So101
from sparse_robot.rig.config_file import as_yaml
from sparse_robot.runtime import lockstep
from sparse_robot.runtime.evaluation import evaluate
from sparse_robot.runtime.preparation import prepare
from sparse_robot.runtime.rehearsal import fast_connection, make_bench, ready_rig
from sparse_robot.runtime.reports import describe_effort
from sparse_robot.runtime.resolve import resolve_settings
from sparse_robot.runtime.run_folder import RunFolder
from sparse_robot.sim.emulator.faults import inject

FAULTS = {  # by the share of the night that has passed
    0: "bad_replies 0.02",
    0.12: "unplug 3",
    0.25: "warm shoulder_lift 4 5400",
    0.5: "unplug 20",
    0.6: "block elbow_flex 40",
    0.7: "reboot shoulder_lift",
    0.85: "unplug 90",
}


def night(folder, hours, seed):
    bench, run_folder = make_bench("relocate", seed), RunFolder(folder / "run")
    (config := folder / "rig.yaml").write_bytes(as_yaml({"rig": ready_rig(bench, "port")}))

    def tell(text):
        print(f"{bench.now() / 3600:5.2f} h  {text}", flush=True)

    for share, fault in FAULTS.items():
        bench.after(share * hours * 3600, lambda fault=fault: (tell(f"> {fault}"), inject(bench, fault)))
    until = (datetime.datetime.now() + datetime.timedelta(hours=hours, minutes=1)).strftime("%H:%M")
    settings = resolve_settings({"robot": "so101", "until": until, "seed": seed, "video": False}, config)
    connection = fast_connection(bench)
    summary, finished = lockstep.train(prepare(settings, run_folder), run_folder, tell=tell, connection=connection)
    curve = [point["success"] for point in summary["curve"]]
    policy, _ = run_folder.load_checkpoint("best")
    with policy.task.make_env() as twin:
        print("the best policy in the twin:", evaluate(twin, policy.act, 200, 1))
    print(f"ended by itself: {finished}, after {bench.now() / 3600:.2f} h. {describe_effort(summary)}")
    print(f"probes: last point {curve[-1]:.0%}, mean of the last 60 {sum(curve[-60:]) / len(curve[-60:]):.1%}")
    print(f"first minutes: {[round(100 * each) for each in curve[:15]]}, human resets {summary['human_resets']}")
    print(f"bad replies {bench.wire.bad_replies} of {bench.wire.replies}; {bench.audit.describe()}; {summary['watch']}")


def cpu(folder, cycles=3000):
    command = [sys.executable, "-m", "sparse_robot", "emulate", "--port", folder / "port"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as emulator, contextlib.ExitStack() as stack:
        stack.callback(emulator.terminate)
        emulator.stdout.readline()
        clock = RealClock()
        arm = So101(Bus(SerialLine(str(folder / "port")), clock, 0.02), clock, "follower", None, {})
        arm.connect()
        arm.engage()
        goals = arm.goals
        for pause_s in (0, 0.1):
            count, used, started = cycles // 10 if pause_s else cycles, time.thread_time(), time.monotonic()
            for _ in range(count):
                arm.poll()
                arm.command(goals)
                time.sleep(pause_s)
            used, took = time.thread_time() - used, time.monotonic() - started
            print(f"{pause_s} s apart: {1000 * used / count:.2f} ms of CPU in {1000 * took / count:.2f} ms a cycle")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=8)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cpu", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        cpu(Path(folder)) if options.cpu else night(Path(folder), options.hours, options.seed)


if __name__ == "__main__":
    main()
