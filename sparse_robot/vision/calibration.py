"""Where a camera stands and how late it is, from what the arm did in front of it."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.optimize import least_squares

from sparse_robot.arrays import Array
from sparse_robot.errors import UserError
from sparse_robot.vision.camera import Frame
from sparse_robot.vision.colour import coloured
from sparse_robot.vision.settings import Colour, Lens, Subject
from sparse_robot.vision.viewpoint import Viewpoint

_LEAST_PIXELS = 40
_LEAST_PLACES = 6
# Places on a small floor say little about the focal length, so a webcam's usual one weighs in.
_USUAL_FOCAL_WIDTHS, _FOCAL_SPREAD = 0.95, 0.25
_PIXEL_SPREAD = 1.0
_LAGS_S = np.arange(0, 0.6, 0.01)
_LEAST_CORRELATION = 0.6


def object_pixels(images: Sequence[Array], colour: Colour) -> list[Array | None]:
    """The object's centre in each. What has its colour in most of several images is something else."""
    masks = np.array([coloured(image, colour) for image in images])
    fixed = cv2.dilate(255 * (masks.mean(axis=0) > 255 * 0.6).astype(np.uint8), np.ones((5, 5))) * (len(masks) > 1)
    centres: list[Array | None] = []
    for mask in masks:
        outlines = cv2.findContours(mask * (fixed == 0), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        moments = cv2.moments(cv2.convexHull(max(outlines, key=cv2.contourArea))) if outlines else {"m00": 0}
        is_seen = moments["m00"] >= _LEAST_PIXELS
        centres.append(np.array([moments["m10"], moments["m01"]]) / moments["m00"] if is_seen else None)
    return centres


def fit_viewpoint(
    places: Sequence[Array], pixels: Sequence[Array | None], subject: Subject, lens: Lens | None, size: tuple[int, int]
) -> tuple[Viewpoint, Array]:
    """Also gives each place's error on the floor when it is left out of the fit."""
    height_m = subject.height_m / 2
    seen = np.array([[*at, height_m, *pixel] for at, pixel in zip(places, pixels, strict=True) if pixel is not None])
    if len(seen) < _LEAST_PLACES:
        raise UserError(f"The object was seen at only {len(seen)} of {len(places)} places. Get the whole tray in view.")
    errors = [
        _fit(np.delete(seen, index, 0), lens, size).on_plane(row[3:], 2, height_m) - row[:3]
        for index, row in enumerate(seen)
    ]
    return _fit(seen, lens, size), np.linalg.norm(errors, axis=1)


def _fit(seen: Array, lens: Lens | None, size: tuple[int, int]) -> Viewpoint:
    points, pixels = seen[:, :3], seen[:, 3:]

    def viewpoint(values: Array) -> Viewpoint:
        focal = round(size[0] * _USUAL_FOCAL_WIDTHS * float(np.exp(values[6])), 6)
        return Viewpoint(lens or Lens.plain(size, focal), values[:3], values[3:6])

    def residuals(values: Array) -> Array:
        return np.append((viewpoint(values).pixels(points) - pixels) / _PIXEL_SPREAD, values[6] / _FOCAL_SPREAD)

    flat = viewpoint(np.zeros(7)).rays(pixels)[:, :2]
    try:
        _, rotation, translation = cv2.solvePnP(points.copy(), flat.copy(), np.eye(3), None, flags=cv2.SOLVEPNP_SQPNP)
    except cv2.error as error:
        raise UserError("The object was seen at the same place each time. Take look-alikes out of view.") from error
    first = np.concatenate([-cv2.Rodrigues(rotation)[0].T @ translation, rotation, [[0]]]).ravel()
    bounds = np.array([np.inf] * 6 + [2])
    return viewpoint(least_squares(residuals, first, bounds=(-bounds, bounds), loss="soft_l1", diff_step=1e-5).x)


def fit_lag(frames: Sequence[Frame], trail: Array) -> float:
    """The delay at which the picture changes most like the hand moved. `trail` has times and one coordinate."""
    times = np.array([frame.time for frame in frames])
    smooth = np.array([cv2.GaussianBlur(frame.image, (0, 0), 4) for frame in frames], np.float32)
    changes = np.sqrt(np.square(np.diff(smooth, axis=0)).mean(axis=(1, 2, 3)))
    with np.errstate(invalid="ignore", divide="ignore"):
        moves = (np.abs(np.diff(np.interp(times - lag_s, *trail.T))) for lag_s in _LAGS_S)
        likeness = np.nan_to_num([np.corrcoef(changes, move)[0, 1] for move in moves])
    if likeness.max() < _LEAST_CORRELATION:
        raise UserError(
            f"The picture does not follow the arm within {_LAGS_S[-1]:.1f} s. Aim the camera at the tray, keep "
            "everything else still, and use a camera with less delay."
        )
    return round(float(_LAGS_S[likeness.argmax()]), 2)
