"""Follows one object of one colour, which the hand may partly hide or carry."""

from typing import NamedTuple

import cv2
import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.vision.colour import coloured, hue_difference, mean_colour
from sparse_robot.vision.settings import Colour, Subject
from sparse_robot.vision.viewpoint import Viewpoint

# Shares of the object's silhouette, by area.
_LEAST_SEEN, _MOSTLY_SEEN, _WHOLE, _TOO_LARGE = 0.1, 0.45, 0.93, 2.2
_REACH = 2.4  # in half sizes: how far from where it was expected a piece still counts as the object
_SLACK = 1.35  # by which pieces together may exceed its size
_MISSES_BEFORE_SEARCH = 2
_HIGHEST_LIFT_M = 0.09
_MOST_PIECES = 50
_YAWS = np.radians([0, 6, 14, 25, 45, 65, 76, 84])
_SQUARE, _MIDDLING = 0, 3
_SAME_HUE_DEGREES = 8  # of a whole blob, whose hue is far steadier than a pixel's
_CLEARLY_LIKER = 4
_WHOLE_FRAMES_TO_A_SEARCH = 5
_MARGIN = np.ones((5, 5), np.uint8)


class Find(NamedTuple):
    position: Array
    pixel: Array
    is_clear: bool  # enough of it shows to judge a success by


class _Blob(NamedTuple):
    outline: Array
    low: Array
    high: Array

    @classmethod
    def around(cls, points: Array) -> "_Blob":
        left, top, width, height = cv2.boundingRect(points)
        return cls(points, np.array([left - 0.5, top - 0.5]), np.array([left + width - 0.5, top + height - 0.5]))

    @property
    def middle(self) -> Array:
        return (self.low + self.high) / 2


class _Match(NamedTuple):
    blob: _Blob
    pixel: Array  # of the object's centre
    share: float  # of its silhouette
    yaw: int


class _Silhouettes(NamedTuple):
    """How the whole object would look at some place, at each yaw."""

    pixel: Array
    half_sizes: Array
    areas: list[float]


class Tracker:
    """One camera gives no depth. That comes from the floor, or for a carried object from the fixed finger's face."""

    def __init__(self, viewpoint: Viewpoint, colour: Colour, subject: Subject) -> None:
        self._viewpoint, self._colour, self._subject = viewpoint, colour, subject
        floor = subject.rim * [1, 1, 0]
        self._region = viewpoint.region(np.concatenate([floor, floor + [0, 0, _HIGHEST_LIFT_M]]))
        self._corners = np.array([_corners(subject, yaw) for yaw in _YAWS])
        self._yaw = _MIDDLING  # its index, as last seen
        self._look_alikes = np.zeros_like(self._region)  # for how many more frames each pixel is some other thing's
        self._position: Array | None = None
        self._grip: Array | None = None  # from the tool to the object, while it is carried
        self._misses = self._whole_frames = 0
        self._hue = colour.hue  # as last seen, which follows a slow change of light

    def find(self, image: Array, carried_by: Array | None) -> Find | None:
        """`carried_by` is where the tool was when the image was taken, if its jaw was stalled on something."""
        mask = cv2.bitwise_and(coloured(image, self._colour), self._region)
        free = cv2.bitwise_and(mask, cv2.compare(self._look_alikes, 0, cv2.CMP_EQ))  # type: ignore[call-overload]
        pieces = _pieces(free)
        expected = self._expect(carried_by)
        self._yaw = self._yaw if carried_by is None else _SQUARE  # the jaw turns a cube so
        found = None if expected is None else self._follow(pieces, self._silhouettes(expected))
        self._misses = 0 if found else self._misses + 1
        if not found and carried_by is None and (expected is None or self._misses > _MISSES_BEFORE_SEARCH):
            found = self._search(pieces, image)
        elif found and found.share >= _WHOLE and carried_by is None:
            found = self._reconsider(found, mask, image)
        if found is None:
            self._position = expected
            return None
        blob, pixel, share, self._yaw = found
        if carried_by is None:
            self._position = self._viewpoint.on_plane(pixel, 2, self._subject.height_m / 2)
        else:
            self._position = self._viewpoint.on_plane(pixel, 0, carried_by[0] + self._subject.width_m / 2)
            self._grip = self._position - carried_by
        if share >= _WHOLE:
            self._remember_look_alikes(mask, blob)
        return Find(self._position, pixel, share >= _MOSTLY_SEEN)

    def _expect(self, carried_by: Array | None) -> Array | None:
        if carried_by is None:
            was_carried, self._grip = self._grip is not None, None
            if was_carried and self._position is not None:  # so it has dropped
                return np.append(self._position[:2], self._subject.height_m / 2)
            return self._position
        if self._grip is None:
            centred = np.array([self._subject.width_m / 2, 0, 0])
            slack = np.array([0, self._subject.width_m, self._subject.height_m]) / 2
            last = centred if self._position is None else self._position - carried_by
            self._grip = np.clip(last, centred - slack, centred + slack)
        return carried_by + self._grip

    def _silhouettes(self, position: Array) -> _Silhouettes:
        pixels = self._viewpoint.pixels(position + self._corners).astype(np.float32)
        low, high = pixels.min(axis=1), pixels.max(axis=1)
        areas = [cv2.contourArea(cv2.convexHull(each)) for each in pixels]
        return _Silhouettes((low + high)[_SQUARE] / 2, (high - low) / 2, areas)

    def _follow(self, pieces: list[_Blob], expected: _Silhouettes) -> _Match | None:
        """A finger may cut the object in two, so nearby pieces are joined while they still fit inside it."""
        usual = expected.half_sizes[_MIDDLING]
        distances = [float(np.abs((piece.middle - expected.pixel) / usual).max()) for piece in pieces]
        near = [pieces[index] for index in np.argsort(distances) if distances[index] < _REACH]
        if not near:
            return None
        blob = near[0]
        for piece in near[1:]:
            joined = _Blob.around(np.concatenate([blob.outline, piece.outline]))
            if (joined.high - joined.low <= 2 * _SLACK * usual).all():
                blob = joined
        hull, half_size = cv2.convexHull(blob.outline), (blob.high - blob.low) / 2
        moments = cv2.moments(hull)
        area = moments["m00"] + cv2.arcLength(hull, True) / 2  # the outline runs through the pixels' centres
        yaw = int(np.abs(expected.half_sizes - half_size).sum(axis=1).argmin())
        if not (moments["m00"] and _LEAST_SEEN <= (share := area / expected.areas[yaw]) <= _TOO_LARGE):
            return None
        if share >= _WHOLE:
            return _Match(blob, np.array([moments["m10"], moments["m01"]]) / moments["m00"], share, yaw)
        # Move the expected outline just far enough to cover what shows.
        play = np.maximum(expected.half_sizes[self._yaw] - half_size, 0)
        return _Match(blob, np.clip(expected.pixel, blob.middle - play, blob.middle + play), share, self._yaw)

    def _search(self, pieces: list[_Blob], image: Array) -> _Match | None:
        """Anywhere on the floor. Of several things of the right size and hue, the one nearest in colour."""
        places = (self._viewpoint.on_plane(piece.middle, 2, self._subject.height_m / 2) for piece in pieces[-8:])
        matches = (self._follow(pieces, self._silhouettes(place)) for place in places)
        colours = [(each, self._colour_of(each, image)) for each in matches if each and each.share >= _MOSTLY_SEEN]
        hues = np.array([self._colour.hue, self._hue])
        fitting = [each for each in colours if hue_difference(hues, each[1].hue).min() <= _SAME_HUE_DEGREES]
        return min(fitting, key=lambda each: self._unlikeness(each[1]))[0] if fitting else None

    def _reconsider(self, followed: _Match, mask: Array, image: Array) -> _Match:
        """A look-alike that was taken up while the object was away must be given up when that is back."""
        self._whole_frames += 1
        if self._whole_frames % _WHOLE_FRAMES_TO_A_SEARCH:
            return followed
        seen, best = self._colour_of(followed, image), self._search(_pieces(mask), image)
        if best and self._unlikeness(self._colour_of(best, image)) < self._unlikeness(seen) - _CLEARLY_LIKER:
            self._look_alikes[:] = 0
            return best
        self._hue = seen.hue
        return followed

    def _colour_of(self, match: _Match, image: Array) -> Colour:
        (left, top), (right, bottom) = np.ceil([match.blob.low, match.blob.high]).astype(int)
        patch = image[top:bottom, left:right]
        return mean_colour(patch[coloured(patch, self._colour) > 0])

    def _unlikeness(self, seen: Colour) -> float:
        return float(hue_difference(seen.hue, self._colour.hue)) + 30 * abs(seen.saturation - self._colour.saturation)

    def _remember_look_alikes(self, mask: Array, whole: _Blob) -> None:
        """Whatever has the colour while the whole object is elsewhere cannot be taken for it once it is hidden."""
        (left, top), (right, bottom) = np.maximum([whole.low - 3, whole.high + 4], 0).astype(int)
        mask[top:bottom, left:right] = 0
        faded = cv2.subtract(self._look_alikes, 1)  # type: ignore[call-overload]
        self._look_alikes = cv2.max(faded, cv2.dilate(mask, _MARGIN))  # so for 255 frames


def _pieces(mask: Array) -> list[_Blob]:
    """The largest last."""
    contours = sorted(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)[-_MOST_PIECES:]
    return [_Blob.around(contour) for contour in contours if len(contour) >= 4]


def _corners(subject: Subject, yaw: float) -> Array:
    count, radius = (16, 0.5) if subject.is_round else (4, 0.5**0.5)
    ring = subject.width_m * radius * np.exp(1j * (yaw + (np.arange(count) + 0.5) * 2 * np.pi / count))
    return np.array([[point.real, point.imag, side * subject.height_m / 2] for point in ring for side in (-1, 1)])
