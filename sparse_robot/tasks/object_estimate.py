"""Where the object probably is, from sightings that are noisy, late and often missing."""

import numpy as np

from sparse_robot.arrays import Array

_MOVED_M = 0.007  # a sighting further off than this is not sensor noise
_SMOOTHING = 0.4
_IN_HAND = np.array([0.0125, 0.0, 0.0])  # a held cube's centre, from the tool
_SLACK_IN_HAND = np.array([0.003, 0.012, 0.015])


def estimate_object(last: Array, sighting: Array | None, tool: Array, tool_step: Array, holding: bool) -> Array:
    """A held object moves with the hand, a hidden one stays, and sightings of a still one are averaged."""
    if holding:
        in_hand = tool + _IN_HAND
        return np.clip(
            last + tool_step if sighting is None else sighting, in_hand - _SLACK_IN_HAND, in_hand + _SLACK_IN_HAND
        )
    if sighting is None:
        return last
    surprise = sighting - last
    return sighting if surprise @ surprise > _MOVED_M**2 else last + _SMOOTHING * surprise
