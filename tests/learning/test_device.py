"""The learner on another device: a real GPU where there is one, and everywhere a stand-in that is as strict."""

import pytest
import torch
from helpers import steps
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

import sparse_robot
from sparse_robot.errors import UserError
from sparse_robot.runtime import learner

META, aten = torch.device("meta"), torch.ops.aten


class Elsewhere(torch.Tensor):
    """Says that it is on another device, and computes on the CPU."""

    @staticmethod
    def __new__(cls, held):
        tensor = torch.Tensor._make_wrapper_subclass(cls, held.shape, held.stride(), dtype=held.dtype, device=META)
        tensor.held = held
        return tensor

    __torch_function__ = torch._C._disabled_torch_function_impl

    @classmethod
    def __torch_dispatch__(cls, *_):
        raise AssertionError("used outside OtherDevice")

    def numpy(self, force=False):
        assert force, "NumPy cannot read a tensor on another device"
        return self.held.numpy()


class OtherDevice(TorchDispatchMode):
    calls = 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        kwargs, tensors = dict(kwargs or {}), [each for each in tree_leaves(args) if isinstance(each, torch.Tensor)]
        there = any(isinstance(each, Elsewhere) for each in tensors)
        if there and operation is not aten.copy_.default:
            assert all(isinstance(each, Elsewhere) or not each.dim() for each in tensors), f"{operation} mixes devices"
        if kwargs.get("device"):
            there, kwargs["device"] = kwargs["device"] == META, torch.device("cpu")
        self.calls += there
        result = operation(*tree_map_only(Elsewhere, lambda each: each.held, args), **kwargs)
        if operation._schema.is_mutable:
            return args[0]
        return tree_map_only(torch.Tensor, Elsewhere, result) if there else result


def actions(folder):
    return [step.action.tolist() for step in steps(folder)]


def test_a_run_on_another_device_is_the_same_run_and_resumes_on_the_cpu(train, monkeypatch):
    run = {"task": "tabletop", "method": "medal", "steps": 20}
    here, _ = train(out="here", **run)
    with monkeypatch.context() as patch, OtherDevice() as device:
        patch.setattr(learner, "find_device", lambda name: META)
        there, _ = train("device=cuda", out="there", **run)
    assert device.calls > 1000 and actions(there) == actions(here)
    assert train("device=cpu", out="there", steps=25)[1]["steps"] == 25


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_a_gpu_gives_nearly_the_cpus_weights(train):
    run = {"task": "tabletop", "method": "medal", "steps": 5}
    here, there = (
        sparse_robot.load_policy(train(f"device={name}", out=name, **run)[0].path) for name in ("cpu", "cuda")
    )
    assert (here.weights - there.weights).abs().mean() < 1e-3


def test_a_missing_device_is_refused_before_anything_is_written(train, tmp_path):
    with pytest.raises(UserError, match="'cuda:99' cannot be used.*device=cpu"):
        train("device=cuda:99", task="tabletop", steps=5)
    assert not (tmp_path / "run").exists()
