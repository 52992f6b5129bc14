import shutil
import subprocess
import sys
from xml.etree import ElementTree

import sparse_robot


def test_an_installed_copy_finds_its_presets_and_model(tmp_path, request):
    source, prefix = tmp_path / "source", tmp_path / "prefix"
    shutil.copytree(request.config.rootpath, source, ignore=shutil.ignore_patterns(".*", "runs", "build", "*.egg-info"))
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed", "--prefix", prefix]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source], check=True)
    shutil.rmtree(source)
    assert (prefix / "share/ament_index/resource_index/packages/sparse_robot").is_file()
    assert ElementTree.parse(prefix / "share/sparse_robot/package.xml").findtext("version") == sparse_robot.__version__
    (prefix / "share/sparse_robot/config/methods/naive.yaml").rename(
        prefix / "share/sparse_robot/config/methods/own.yaml"
    )
    command = [prefix / "bin/sparse-robot", "train", "--method=own", "--steps=3", "--demos=0", "--out=run"]
    quick = ["--set=evaluation.episodes=0", "--set=video=false"]
    environment = {"PYTHONPATH": str(next(prefix.glob("lib/*/site-packages")))}
    subprocess.run([*command, *quick], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "run/summary.json").is_file()
