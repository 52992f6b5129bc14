"""Compares the tray as it looks now with how it looked when the camera was calibrated."""

import base64
import binascii
import contextlib

import cv2
import numpy as np

from sparse_robot.arm.faults import Fault, Trouble
from sparse_robot.arrays import Array
from sparse_robot.errors import UserError
from sparse_robot.vision.camera import from_jpeg, to_jpeg

_MOST, _LEAST = 30, 8
_HALF, _SEARCH = 7, 6  # pixels: of a landmark's patch, and around it
_IN_PLACE_PIXELS = 2
_LEAST_LIKENESS = 0.7
_LEAST_SHARE_IN_PLACE = 0.2  # the arm and its shadow may hide the others
_LEAST_SHARE_OF_LIGHT = 0.3
REDO = "Run `sparse-robot setup camera`."


def _grey(image: Array) -> Array:
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def encode_view(image: Array) -> str:
    return base64.b64encode(to_jpeg(_grey(image))).decode()


def _around(image: Array, x: int, y: int, half: int) -> Array:
    return image[y - half : y + half + 1, x - half : x + half + 1]


class Landmarks:
    """Corners on the tray, matched by normalised correlation, which a change of light leaves alone."""

    def __init__(self, view: str, tray: Array) -> None:
        image = None
        with contextlib.suppress(binascii.Error, ValueError):
            image = from_jpeg(base64.b64decode(view))
        if image is None or image.shape[:2] != tray.shape:
            raise UserError(f"rig.camera.view is not this camera's picture. {REDO}")
        grey, edge = _grey(image), _HALF + _SEARCH
        self._tray, self._light = tray, cv2.mean(grey, tray)[0]
        inside = np.pad(tray[edge:-edge, edge:-edge], edge)
        corners = cv2.goodFeaturesToTrack(cv2.GaussianBlur(grey, (3, 3), 0), _MOST, 0.01, 2 * _HALF, mask=inside)
        if corners is None or len(corners) < _LEAST:
            raise UserError(f"The camera sees too little of the tray's marks. Check its focus and the light. {REDO}")
        self._patches = [(x, y, _around(grey, x, y, _HALF)) for x, y in corners.reshape(-1, 2).astype(int).tolist()]

    def check_light(self, image: Array) -> None:
        if cv2.mean(_grey(image), self._tray)[0] < _LEAST_SHARE_OF_LIGHT * self._light:
            raise Fault(Trouble.DARK, "The tray is too dark to see the object. Switch the lamp on.")

    def are_in_place(self, image: Array) -> bool:
        grey, needed = _grey(image), _LEAST_SHARE_IN_PLACE * len(self._patches)
        votes = {True: 0, False: 0}
        for x, y, patch in self._patches:
            scores = cv2.matchTemplate(_around(grey, x, y, _HALF + _SEARCH), patch, cv2.TM_CCOEFF_NORMED)
            _, likeness, _, (column, row) = cv2.minMaxLoc(scores)
            if likeness >= _LEAST_LIKENESS:
                votes[max(abs(column - _SEARCH), abs(row - _SEARCH)) <= _IN_PLACE_PIXELS] += 1
        return votes[True] >= max(needed, votes[False])
