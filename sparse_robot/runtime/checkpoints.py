"""One safetensors file holds the learner, the best policy and their bookkeeping, so they always agree."""

import hashlib
import json
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
from torch import Tensor

from sparse_robot.errors import UserError
from sparse_robot.files import write_whole
from sparse_robot.runtime.resolve import fixed_settings
from sparse_robot.runtime.settings import RunSettings


def digest(tensor: Tensor) -> str:
    return hashlib.sha256(tensor.numpy().tobytes()).hexdigest()[:16]


def save_checkpoint(path: Path, tensors: dict[str, Tensor], state: dict[str, Any], settings: RunSettings) -> None:
    tensors = {name: tensor.cpu() for name, tensor in tensors.items()}
    for name, tensor in tensors.items():
        if not tensor.isfinite().all():
            raise UserError(f"{name} is not finite, so the run stopped with its last good checkpoint.")
    digests = {name: digest(tensor) for name, tensor in tensors.items()}
    notes = {"owner": fixed_settings(settings), "digests": digests, "state": state}
    write_whole(path, safetensors.torch.save(tensors, {"sparse_robot": json.dumps(notes)}))


def tensor_names(path: Path) -> list[str]:
    with safetensors.safe_open(path, "pt") as file:
        return list(file.keys())


def load_checkpoint(path: Path, tensors: dict[str, Tensor], settings: RunSettings) -> dict[str, Any]:
    """Fill `tensors` in place and return the saved state."""
    if not path.is_file():
        raise UserError(f"The weights {path} are missing. Put them back, or start a new run in another folder.")
    try:
        with safetensors.safe_open(path, "pt") as file:
            notes = json.loads((file.metadata() or {})["sparse_robot"])
            ours = fixed_settings(settings)
            for key, value in notes["owner"].items():
                if ours.get(key) != value:
                    raise UserError(f"{path} does not match this run: its {key} is {value!r}, not {ours.get(key)!r}.")
            for name, tensor in tensors.items():
                stored = file.get_tensor(name)
                if stored.shape != tensor.shape:
                    raise UserError(
                        f"{path} does not match this run's settings: {name} has {stored.numel()} numbers, "
                        f"not {tensor.numel()}."
                    )
                if digest(stored) != notes["digests"][name]:
                    raise UserError(f"The weights {path} are damaged: {name} is not what was saved.")
                tensor.copy_(stored)
            return dict(notes["state"])
    except (safetensors.SafetensorError, KeyError, ValueError, AttributeError) as error:
        raise UserError(f"The weights {path} are damaged or not this run's: {error}.") from error
