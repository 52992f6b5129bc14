"""Keeps the policy that should be deployed, judged by probes alone."""

import math

import torch
from torch import Tensor

from sparse_robot.experience.history import History
from sparse_robot.learning.policy import Policy

_PROBES_JUDGED = 12
_STANDARD_ERRORS = 1.2

Score = tuple[int, int]
"""Successes and attempts."""


def probe_score(history: History) -> Score:
    results = [outcome.success for outcome in history.outcomes if outcome.is_probe][-_PROBES_JUDGED:]
    return sum(results), len(results)


def is_worse(score: Score, record: Score) -> bool:
    """A two-proportion test."""
    (wins, count), (record_wins, record_count) = score, record
    if not (count and record_count):
        return False
    pooled = (wins + record_wins) / (count + record_count)
    error = math.sqrt(pooled * (1 - pooled) * (1 / count + 1 / record_count))
    return record_wins / record_count - wins / count > _STANDARD_ERRORS * error


class BestPolicy:
    """Probes are few and training mostly helps, so the latest policy is the best until they say otherwise.

    They say so late. The best then goes back to the last snapshot whose probes equalled the run's record.
    """

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self._on_trial = torch.zeros_like(policy.weights)  # the latest, as of the previous review
        self._proven = torch.zeros_like(policy.weights)
        self._record = torch.zeros(2, dtype=torch.int64)
        self._segments_reviewed = torch.zeros((), dtype=torch.int64)

    def tensors(self) -> dict[str, Tensor]:
        return {
            "best/actor": self.policy.weights,
            "best/on_trial": self._on_trial,
            "best/proven": self._proven,
            "best/record": self._record,
            "best/segments_reviewed": self._segments_reviewed,
        }

    def review(self, latest: Tensor, history: History) -> None:
        score, record = probe_score(history), (int(self._record[0]), int(self._record[1]))
        reviewed = int(self._segments_reviewed)
        probed = any(each.is_probe and each.segment.number >= reviewed for each in history.outcomes)
        # The record only rises, so that many small slips cannot add up to a fall.
        if probed and score[0] >= record[0] and not is_worse(score, record):
            self._proven.copy_(self._on_trial)
            self._record.copy_(torch.tensor(score))
        if is_worse(score, record):
            self.policy.weights.copy_(self._proven)
        elif probed or record[1] < _PROBES_JUDGED:  # a life that has stopped reaching the start proves nothing
            self.policy.weights.copy_(latest)
        self._on_trial.copy_(latest)
        self._segments_reviewed.fill_(history.outcomes[-1].segment.number + 1 if history.outcomes else 0)
