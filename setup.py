"""One description for both pip and colcon."""

import re
from pathlib import Path

from setuptools import find_packages, setup

NAME = "sparse_robot"
SHARE = f"share/{NAME}"
HERE = Path(__file__).parent

EXTRAS = {
    "vision": ["opencv-python-headless>=4.10", "scipy>=1.11"],
    "learn": ["torch>=2.4", "safetensors>=0.4", "matplotlib>=3.8", "opencv-python-headless>=4.10"],
    "sim": ["pybullet>=3.2.6"],
}
EXTRAS["all"] = sorted(set().union(*EXTRAS.values()))
# Not in `all`: these wheels must not be installed beside a system ROS.
EXTRAS["ros"] = ["ros-jazzy-rclpy[fastrtps]==7.1.6", "ros-jazzy-common-interfaces==5.3.6", "safetensors>=0.4"]
EXTRAS["bench"] = ["stable-baselines3>=2.7"]
EXTRAS["dev"] = [
    "pytest>=8",
    "pytest-xdist",
    "hypothesis",
    "ruff",
    "mypy",
    "import-linter",
    "types-PyYAML",
    "types-pyserial",
    "ftservo-python-sdk>=2.0.1",
    "setuptools",
]


def files(pattern):
    return sorted(str(path.relative_to(HERE)) for path in HERE.glob(pattern))


setup(
    name=NAME,
    version=re.search(r'__version__ = "(.+)"', (HERE / NAME / "__init__.py").read_text())[1],
    description="Reset-free reinforcement learning for the SO-101 arm and its PyBullet twin",
    license="Apache-2.0",
    python_requires=">=3.11",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={NAME: ["py.typed"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (SHARE, ["package.xml"]),
        (f"lib/{NAME}", files("scripts/nodes/*")),
        (f"{SHARE}/launch", files("launch/*.xml")),
        (f"{SHARE}/config", files("config/*.xml")),
        (f"{SHARE}/config/methods", files("config/methods/*.yaml")),
        (f"{SHARE}/sim_assets", files("sim_assets/*")),
    ],
    install_requires=[
        "numpy>=1.26",
        "gymnasium>=1.1,<2",
        "pydantic>=2.7,<3",
        "pyyaml>=6",
        "typer>=0.15",
        "rich>=13",
        "filelock>=3.13",
        "pyserial>=3.5",
    ],
    extras_require=EXTRAS,
    scripts=["scripts/sparse-robot"],
)
