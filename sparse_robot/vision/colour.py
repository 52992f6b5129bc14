"""The object's colour: learning it, and finding it. Hue and saturation hardly change in a shadow or a dimmer light."""

import cv2
import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.errors import UserError
from sparse_robot.vision.settings import Colour

_HUE_TOLERANCE_DEGREES = 18
_SATURATION_SHARE = 0.6  # about that of a pixel on the object's edge
_LEAST_VALUE = 30  # darker pixels have no hue to speak of
_LEAST_SATURATION = 0.4
_CHANGE = 40
_LEAST_PIXELS = 60
_MOST_SHARE_ELSEWHERE = 0.03  # of the image


def hue_difference(hue: Array | float, other: float) -> Array:
    return np.abs((hue - other + 180) % 360 - 180)


def coloured(image: Array, colour: Colour) -> Array:
    """A mask of the pixels that have it."""
    hsv = cv2.cvtColor(image, cv2.COLOR_BGR2HSV)
    vivid = cv2.inRange(hsv, (0, round(255 * _SATURATION_SHARE * colour.saturation), _LEAST_VALUE), (255, 255, 255))
    is_near = hue_difference(2 * np.arange(256), colour.hue) <= _HUE_TOLERANCE_DEGREES
    return cv2.bitwise_and(vivid, cv2.LUT(cv2.extractChannel(hsv, 0), 255 * is_near.astype(np.uint8)))


def mean_colour(pixels: Array) -> Colour:
    """Of BGR pixels in a row."""
    hue, saturation, _ = cv2.cvtColor(np.median(pixels, axis=0).astype(np.float32)[None, None], cv2.COLOR_BGR2HSV)[0, 0]
    return Colour(hue=round(float(hue), 1), saturation=max(round(float(saturation), 2), 0.01))


def learn_colour(without: Array, with_object: Array) -> Colour:
    """From the most vivid thing that is new in the second image. The object's shadow is new too, but grey."""
    changed = cv2.absdiff(without, with_object).max(axis=2) > _CHANGE
    if changed.sum() < _LEAST_PIXELS:
        raise UserError("The object is not in view: nothing changed when it was put down. Aim the camera at the tray.")
    _, saturation, value = cv2.split(cv2.cvtColor(with_object, cv2.COLOR_BGR2HSV))
    vivid = changed & (saturation > 255 * _LEAST_SATURATION) & (value > _LEAST_VALUE)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(vivid.astype(np.uint8))
    if count < 2 or stats[1:, cv2.CC_STAT_AREA].max() < _LEAST_PIXELS:
        raise UserError("The object is too pale, dark or small. Use a vivid colour, more light, or a nearer camera.")
    colour = mean_colour(with_object[labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()])
    if (share := np.count_nonzero(coloured(without, colour)) / changed.size) > _MOST_SHARE_ELSEWHERE:
        raise UserError(
            f"{share:.0%} of the view has the object's colour without it. Use a colour that arm, tray and table lack."
        )
    return colour
