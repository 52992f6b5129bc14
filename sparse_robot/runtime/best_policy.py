"""Whether the latest policy should replace the best, judged by probes alone."""

import math

from sparse_robot.experience.history import History

_PROBES_JUDGED = 12
_STANDARD_ERRORS = 1.2


def probe_score(history: History) -> tuple[int, int]:
    """Successes and attempts among the latest probes."""
    results = [outcome.success for outcome in history.outcomes if outcome.segment.probe][-_PROBES_JUDGED:]
    return sum(results), len(results)


def is_worse(score: tuple[int, int], record: tuple[int, int]) -> bool:
    """A two-proportion test. Probes are few and training mostly helps, so doubt favours the newer policy."""
    (wins, count), (record_wins, record_count) = score, record
    if not (count and record_count):
        return False
    pooled = (wins + record_wins) / (count + record_count)
    error = math.sqrt(pooled * (1 - pooled) * (1 / count + 1 / record_count))
    return record_wins / record_count - wins / count > _STANDARD_ERRORS * error


def new_record(score: tuple[int, int], record: tuple[int, int]) -> tuple[int, int]:
    """The high-water mark, so that many small slips cannot add up to a fall. A score from more probes wins."""
    return max(score, record, key=lambda each: (each[1], each[0]))
