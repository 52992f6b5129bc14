import os
import subprocess
from xml.etree import ElementTree

import sparse_robot
from sparse_robot.nodes.__main__ import NODES, WAIT_FOR_END


def test_an_installed_copy_finds_its_presets_and_model(tmp_path, installed):
    prefix = installed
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


def test_every_program_that_a_launch_file_names_is_installed(installed):
    files = [ElementTree.parse(path) for path in (installed / "share/sparse_robot/launch").iterdir()]
    names = {node.get("exec") for file in files for node in file.iter("node")} | {WAIT_FOR_END}
    assert names == {*NODES, WAIT_FOR_END}
    assert all(os.access(installed / "lib/sparse_robot" / name, os.X_OK) for name in names)
    assert all(argument.get("description") for file in files for argument in file.iter("arg"))
    assert (installed / "share/sparse_robot/config/loopback.xml").is_file()


def test_a_node_runs_in_the_linked_venv_whichever_python_starts_it(tmp_path, installed):
    (tmp_path / "venv/bin").mkdir(parents=True)
    (tmp_path / "venv/pyvenv.cfg").touch()
    (tmp_path / "venv/bin/python").symlink_to("/bin/echo")
    (tmp_path / ".config/sparse_robot").mkdir(parents=True)
    (tmp_path / ".config/sparse_robot/venv").symlink_to(tmp_path / "venv")
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    said = subprocess.check_output([installed / "lib/sparse_robot/arm", "--ros-args"], env=environment, text=True)
    assert said == "-P -m sparse_robot.nodes arm --ros-args\n"
