"""Runs the rows of `table.yaml`, one thread a run, and prints the figures. Stop it at any time: it resumes."""

import argparse
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml
from figures import markdown_table

HERE = Path(__file__).resolve().parent
FINAL_EPISODES = 200
FINAL_SEED = 1  # the curves use 0, so final figures come from other starts


def call(*command):
    environment = os.environ | {"PYTHONPATH": str(HERE.parent), "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    return subprocess.run(list(map(str, command)), env=environment, check=True, stdout=subprocess.PIPE).stdout


def run_ours(settings, seed, folder, options):
    command = (sys.executable, "-m", "sparse_robot")
    settings = settings | {"seed": seed, "video": False}
    if settings["demos"] == "EARL":
        settings["demos"] = str(options.earl_demos.resolve())
    call(*command, "train", "--out", folder, *(f"--set={key}={json.dumps(value)}" for key, value in settings.items()))
    final = json.loads(call(*command, "eval", folder, "--episodes", FINAL_EPISODES, "--seed", FINAL_SEED, "--json"))
    return json.loads((folder / "summary.json").read_text()) | {"final": final}


def run_peer(arguments, seed, folder, options):
    folder.mkdir(parents=True, exist_ok=True)
    python = options.lerobot_python if arguments["peer"] == "lerobot" else sys.executable
    call(python, HERE / "peers.py", json.dumps(arguments | {"seed": seed}), folder / "summary.json")
    return json.loads((folder / "summary.json").read_text())


def fingerprint(recipe, is_peer):
    """Of the row and of the code that it runs, so that the cache never answers for either's past."""
    ours = ["sparse_robot/**/*.py", "config/**/*.yaml"]
    peers = ["benchmarks/peers.py", *(f"sparse_robot/{folder}/**/*.py" for folder in ("arm", "sim", "tasks"))]
    patterns = ["sim_assets/*", *(peers if is_peer else ours)]
    files = sorted(path for pattern in patterns for path in HERE.parent.glob(pattern))
    return hashlib.sha256(json.dumps(recipe).encode() + b"".join(map(Path.read_bytes, files))).hexdigest()[:8]


def result_of(name, row, seed, options):
    recipe = row.get("train") or row["peer"]
    folder = options.cache / f"{name}-{fingerprint(recipe, 'peer' in row)}" / str(seed)
    cached = folder.with_suffix(".json")
    if not cached.exists():
        result = (run_ours if "train" in row else run_peer)(recipe, seed, folder, options)
        cached.write_text(json.dumps(result))
        print(f"finished {name}, seed {seed}", file=sys.stderr)
    return json.loads(cached.read_text())


def main():
    table = yaml.safe_load((HERE / "table.yaml").read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(table)}; all by default")
    parser.add_argument("--cache", type=Path, default=Path("runs/benchmarks"))
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--lerobot-python", default=sys.executable, help="a Python that has LeRobot and PyBullet")
    parser.add_argument("--earl-demos", type=Path, default=Path("earl_tabletop_demos.npz"))
    options = parser.parse_args()
    if unknown := set(options.rows) - table.keys():
        parser.error(f"there is no row {min(unknown)!r}")
    with ThreadPoolExecutor(options.jobs) as pool:
        pending = {
            name: [pool.submit(result_of, name, table[name], seed, options) for seed in range(table[name]["seeds"])]
            for name in options.rows or table
        }
        results = {name: [job.result() for job in jobs] for name, jobs in pending.items()}
    print(markdown_table(results))


if __name__ == "__main__":
    main()
