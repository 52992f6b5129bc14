"""The one binary classifier, for any method that tells two sets of states apart."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from sparse_robot.arrays import Array
from sparse_robot.learning.batch import as_tensor
from sparse_robot.learning.networks import Adam, Mlp


class Classifier:
    """One hidden layer, trained on balanced batches with mixup (Zhang et al., 2018), which keeps it smooth."""

    def __init__(self, inputs: int, width: int, learning_rate: float, rng: np.random.Generator) -> None:
        self._rng = rng
        self._network = Mlp([inputs, width, 1]).randomise(torch.Generator().manual_seed(int(rng.integers(2**63))))
        self._adam = Adam(self._network, learning_rate)

    def logits(self, states: Array) -> Array:
        """log(C / (1 - C)), for states with any leading dimensions."""
        return self._network(as_tensor(states.reshape(-1, states.shape[-1]))).numpy().reshape(states.shape[:-1])

    def fit(self, positives: Array, negatives: Array, weights: Array | None = None) -> None:
        """`weights` are the positives'. A negative has 1."""
        labels = np.arange(len(positives) + len(negatives)) < len(positives)
        extra = [] if weights is None else [np.append(weights, np.ones(len(negatives)))]
        rows, inputs = np.column_stack([np.concatenate([positives, negatives]), labels, *extra]), positives.shape[1]
        mixed = as_tensor(rows + self._rng.random((len(rows), 1)) * (self._rng.permutation(rows) - rows))
        logits = self._network(mixed[:, :inputs], trainable=True).view(-1)
        self._adam.minimise(functional.binary_cross_entropy_with_logits(logits, *mixed[:, inputs:].T))

    def tensors(self) -> dict[str, Tensor]:
        return self._adam.tensors("network")
