"""Batches drawn evenly from a pool of the replay.

Two of these, on `all` and `successes`, give RLPD's half-and-half batches (Ball et al., 2023), except that
the policy's own successes join the demonstrations.
"""

import numpy as np
from pydantic import Field

from sparse_robot.arrays import Array
from sparse_robot.learning.seams import BatchSource, SourceSettings


def draw_rows(pool: Array, count: int, rng: np.random.Generator, latest: int | None = None) -> Array:
    pool = pool[-latest:] if latest else pool
    return pool[(rng.random(count) * len(pool)).astype(int)]


class PoolSettings(SourceSettings):
    pool: str = Field(
        "all", pattern=r"^(all|successes|(life|demonstrations|prior)(/(forward|backward))?)$", description="Which rows."
    )
    latest: int | None = Field(None, ge=1, description="Only this many of its newest rows.")


class Pool(BatchSource):
    Settings = PoolSettings
    settings: PoolSettings

    def ready(self) -> bool:
        return len(self.context.replay.pool(self.settings.pool)) > 0

    def draw(self, count: int) -> Array:
        return draw_rows(self.context.replay.pool(self.settings.pool), count, self.context.rng, self.settings.latest)
