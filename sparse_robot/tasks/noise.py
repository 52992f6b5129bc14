"""Noise that drifts, as a hand does. For scripted demonstrators and random walks."""

import math

import numpy as np

from sparse_robot.arrays import Array


class CorrelatedNoise:
    """x <- c x + sqrt(1 - c^2) N(0, 1), which keeps unit variance."""

    def __init__(self, size: int, correlation: float, rng: np.random.Generator) -> None:
        self._correlation = correlation
        self._rng = rng
        self._value = rng.standard_normal(size)

    def __call__(self) -> Array:
        fresh = self._rng.standard_normal(len(self._value))
        self._value = self._correlation * self._value + math.sqrt(1 - self._correlation**2) * fresh
        return self._value
