"""Stacks of small networks whose weights are one flat tensor, and the optimiser for them.

At this size an update's cost is the number of calls into torch, so copying, averaging and stepping a
network are each a call or two on the flat tensor.
"""

import itertools
import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from sparse_robot.errors import UserError

CPU = torch.device("cpu")


def find_device(name: str) -> torch.device:
    device = torch.device(name)
    if (device.index or 0) >= (count := torch.get_device_module(device).device_count()):
        raise UserError(f"The device {name!r} cannot be used: torch {torch.__version__} finds {count}. Set device=cpu.")
    return device


class Mlp:
    """`copies` independent ReLU networks, run as one batched call: [B, in] to [copies, B, out]."""

    def __init__(
        self, sizes: Sequence[int], copies: int = 1, layer_norm: bool = False, device: torch.device = CPU
    ) -> None:
        self.sizes, self._copies, self._layer_norm = tuple(sizes), copies, layer_norm
        shapes = [
            shape
            for inputs, outputs in itertools.pairwise(sizes)
            for shape in ((copies, inputs, outputs), (copies, 1, outputs))
        ]
        counts = [math.prod(shape) for shape in shapes]
        self.flat = torch.zeros(sum(counts), device=device)
        self._frozen = [chunk.view(shape) for chunk, shape in zip(self.flat.split(counts), shapes, strict=True)]
        self.parameters = [view.detach().requires_grad_() for view in self._frozen]

    def randomise(self, generator: torch.Generator) -> "Mlp":
        for weight, bias in zip(self._frozen[::2], self._frozen[1::2], strict=True):
            bound = weight.shape[1] ** -0.5
            weight.uniform_(-bound, bound, generator=generator)
            bias.uniform_(-bound, bound, generator=generator)
        self._frozen[-2].mul_(0.1)
        return self

    def clone(self, device: torch.device | None = None) -> "Mlp":
        twin = Mlp(self.sizes, self._copies, self._layer_norm, device or self.flat.device)
        twin.flat.copy_(self.flat)
        return twin

    def __call__(self, inputs: Tensor, trainable: bool = False) -> Tensor:
        """Gradients reach the weights only if `trainable`."""
        weights = self.parameters if trainable else self._frozen
        values = inputs.expand(self._copies, -1, -1)
        for layer in range(0, len(weights) - 2, 2):
            values = torch.baddbmm(weights[layer + 1], values, weights[layer])
            if self._layer_norm:
                values = functional.layer_norm(values, values.shape[-1:])
            values = values.relu_()
        return torch.baddbmm(weights[-1], values, weights[-2])


class Adam:
    """Adam (Kingma and Ba, 2015) that refuses a step whose gradient is not finite."""

    def __init__(self, network: Mlp, learning_rate: float) -> None:
        self._network = network
        self._learning_rate = learning_rate
        self.state = {
            "mean": torch.zeros_like(network.flat),
            "square": torch.zeros_like(network.flat),
            "steps": torch.zeros((), dtype=torch.int64),
        }
        self.refused_in_a_row = 0

    def minimise(self, loss: Tensor) -> None:
        gradient = torch.cat([each.reshape(-1) for each in torch.autograd.grad(loss, self._network.parameters)])
        if not math.isfinite(loss.item() + gradient.dot(gradient).item()):
            self.refused_in_a_row += 1
            return
        self.refused_in_a_row = 0
        steps = int(self.state["steps"].add_(1))
        mean = self.state["mean"].lerp_(gradient, 0.1)
        square = self.state["square"].lerp_(gradient.square_(), 0.001)
        rate = self._learning_rate * math.sqrt(1 - 0.999**steps) / (1 - 0.9**steps)
        self._network.flat.addcdiv_(mean, square.sqrt().add_(1e-9), value=-rate)

    def tensors(self, name: str) -> dict[str, Tensor]:
        """The network and this optimiser's state, for a checkpoint."""
        return {name: self._network.flat} | {f"{name}.adam.{key}": value for key, value in self.state.items()}
