"""Reads a camera's calibration as ROS (`camera_info`) or OpenCV (`FileStorage`) writes it."""

import re
from pathlib import Path
from typing import Any

from sparse_robot import yaml_files
from sparse_robot.errors import UserError
from sparse_robot.vision.settings import Lens

# All that keeps OpenCV's files from being plain YAML.
_OPENCV_MARKS = re.compile(r"%YAML[: ][\d.]+|!!opencv-matrix")
_MODELS = {"plumb_bob": False, "rational_polynomial": False, "equidistant": True}


def load_lens(path: Path) -> Lens:
    values = yaml_files.parse(_OPENCV_MARKS.sub("", yaml_files.read_text(path)), str(path))
    try:
        return _lens(values)
    except (KeyError, TypeError, ValueError, AttributeError, UserError) as error:
        problem = f"it has no {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise UserError(
            f"{path} is not a ROS or OpenCV camera calibration: {problem}. Name another, or none at all."
        ) from error


def _lens(values: Any) -> Lens:
    if not isinstance(values, dict):
        raise ValueError("it has no `key: value` lines")
    matrix, distortion = values["camera_matrix"]["data"], values["distortion_coefficients"]["data"]
    if len(matrix) != 9 or not any(matrix):
        raise ValueError("its camera_matrix should have nine numbers, and not all 0")
    if (model := values.get("distortion_model") or "plumb_bob") not in _MODELS:
        raise ValueError(f"its distortion_model should be one of {', '.join(_MODELS)}")
    size = values["image_width"], values["image_height"]
    optics = {"focal": (matrix[0], matrix[4]), "centre": (matrix[2], matrix[5]), "distortion": distortion}
    return Lens.parse({"size": size, "is_fisheye": _MODELS[model] or bool(values.get("fisheye_model"))} | optics)


def check_size(lens: Lens, size: tuple[int, int], origin: str, remedy: str) -> None:
    if lens.size != size:
        theirs, ours = (" x ".join(map(str, each)) for each in (lens.size, size))
        raise UserError(f"{origin} is for images of {theirs}, but the camera gives {ours}. {remedy}")
