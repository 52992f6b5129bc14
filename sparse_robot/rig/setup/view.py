"""The steps with the camera: the object's colour, and where the camera stands."""

import contextlib
from collections.abc import Iterator

import numpy as np

from sparse_robot.arrays import Array
from sparse_robot.errors import UserError
from sparse_robot.rig.hand import Hand
from sparse_robot.rig.settings import as_path
from sparse_robot.rig.setup.devices import choose_camera
from sparse_robot.rig.setup.visit import Found, Visit
from sparse_robot.rig.watch import NightWatch
from sparse_robot.sim.scene import Scene
from sparse_robot.vision.calibration import fit_lag, fit_viewpoint, object_pixels
from sparse_robot.vision.camera import Camera, Frame, first_frame, fresh_frame
from sparse_robot.vision.colour import learn_colour
from sparse_robot.vision.landmarks import Landmarks, encode_view
from sparse_robot.vision.lens_files import check_size, load_lens
from sparse_robot.vision.settings import Lens
from sparse_robot.vision.viewpoint import Viewpoint

FIRST_DOT = 4
_MOST_ERROR_M = 0.008
_MOST_OFF_DEGREES = 30
_PAUSES = (2, 5, 3, 6, 2, 4)  # steps between the swings that show the lag


@contextlib.contextmanager
def _opened(visit: Visit, source: str, lens: Lens | None) -> Iterator[Camera]:
    with visit.connection.camera(visit.rig.camera.model_copy(update={"source": source, "lens": lens})) as camera:
        first_frame(camera, visit.connection.clock)
        yield camera


def _image(visit: Visit, camera: Camera) -> Array:
    return fresh_frame(camera, visit.connection.clock, 1).working_image()


def find_colour(visit: Visit) -> Found:
    with _opened(visit, source := choose_camera(visit), visit.rig.camera.lens) as camera:
        visit.person.do("Take the object out of the camera's view, and your hand too.", "remove")
        visit.connection.clock.sleep(0.5)
        without = _image(visit, camera)
        visit.ask_to_place(FIRST_DOT)
        colour = learn_colour(without, _image(visit, camera))
    visit.person.tell(f"The object's hue is {colour.hue:.0f} degrees, and its saturation {colour.saturation:.0%}.")
    return {"camera.source": source, "camera.colour": colour.model_dump()}


def place_camera(visit: Visit) -> Found:
    settings, clock = visit.rig.camera, visit.connection.clock
    assert settings.colour
    lens = load_lens(path) if (path := as_path(settings.lens_file)) else None
    with _opened(visit, source := choose_camera(visit), lens) as camera:
        size = fresh_frame(camera, clock, 1).size
        if lens:
            check_size(lens, size, str(path), "Give a calibration for that size, or none with --lens ''.")
        start = visit.ask_to_place(FIRST_DOT)
        view = _image(visit, camera)
        if object_pixels([view], settings.colour)[0] is None:
            raise UserError(
                "The object is not in view. Aim the camera at the tray, or run `sparse-robot setup colour`."
            )
        placed = [] if visit.can_grasp else _placed_by_person(visit, camera)
        visit.warn_of_motion()
        with visit.moving(lambda: None) as watch:
            hand = Hand(watch, visit.scene)
            lag_s = _time_lag(visit, camera, watch, hand)
            placed = placed or _placed_by_arm(visit, camera, hand, start)
    places, images = zip(*placed, strict=True)
    subject = visit.scene.subject()
    viewpoint, errors_m = fit_viewpoint(places, object_pixels(images, settings.colour), subject, lens, size)
    result = f"A place left out of the fit is missed by {np.median(errors_m) * 1000:.1f} mm. The lag is {lag_s:.2f} s."
    if not np.median(errors_m) <= _MOST_ERROR_M:
        raise UserError(f"{result} Clamp the camera, and take other things of the object's colour out of view.")
    _check_stance(viewpoint, visit.scene)
    Landmarks(encoded := encode_view(view), viewpoint.region(subject.rim))
    visit.person.tell(result)
    found = {
        "source": source,
        "lens_file": settings.lens_file,
        "lens": viewpoint.lens.model_dump(mode="json"),
        "position": viewpoint.position.round(5).tolist(),
        "rotation": viewpoint.rotation.round(5).tolist(),
        "lag_s": lag_s,
        "view": encoded,
    }
    return {f"camera.{key}": value for key, value in found.items()}


def _check_stance(viewpoint: Viewpoint, scene: Scene) -> None:
    floor = [[scene.centre_x_m + x * scene.half_depth_m, y * scene.half_width_m, 0] for x in (-1, 1) for y in (-1, 1)]
    if ((corners := viewpoint.pixels(np.array(floor))) < 0).any() or (corners > viewpoint.size).any():
        raise UserError("The camera does not see the whole of the tray's floor. Aim it anew, or move it back.")
    found, usual = (np.subtract(each, [scene.centre_x_m, 0, 0]) for each in (viewpoint.position, scene.camera_position))
    if (
        off := np.degrees(np.arccos(found @ usual / np.linalg.norm(found) / np.linalg.norm(usual)))
    ) > _MOST_OFF_DEGREES:
        raise UserError(
            f"The camera stands {off:.0f} degrees from its place, and would misjudge a carried object. "
            "Put it in front of the tray, facing the arm, 45 degrees up."
        )


def _placed_by_person(visit: Visit, camera: Camera) -> list[tuple[Array, Array]]:
    numbers = range(1, len(visit.scene.marks()) + 1)
    placed = [(visit.ask_to_place(number), _image(visit, camera)) for number in numbers]
    visit.person.do("Take the object out of the tray.", "remove")
    return placed


def _placed_by_arm(visit: Visit, camera: Camera, hand: Hand, place: Array) -> list[tuple[Array, Array]]:
    """It cannot see yet, so it picks the object up from where it last put it."""
    placed = []
    for number in (2, 1, 3, 5, 7, 8, 6, FIRST_DOT):
        if not hand.pick(place) or (lies_at := hand.put(visit.spot(number))) is None:
            raise UserError(
                f"The arm missed or dropped the object. Did it start on dot {FIRST_DOT}? Check the finger pads, or run "
                "`sparse-robot setup touch`."
            )
        hand.stand_back()
        hand.wait(5)
        placed.append((place := lies_at, _image(visit, camera)))
    return placed


def _time_lag(visit: Visit, camera: Camera, watch: NightWatch, hand: Hand) -> float:
    frames, trail = [], []
    hand.over(visit.scene.centre_x_m - 0.02, -0.015)
    for swing, pause in enumerate(_PAUSES):
        for step in range(4 + pause):
            hand.step(np.array([0, (-1) ** swing * 0.008 * (step < 4), 0]))
            frame = fresh_frame(camera, visit.connection.clock)
            frames.append(Frame(frame.time, frame.working_image()))
            trail.append((watch.arm.sample.time, watch.tool()[1]))
    return fit_lag(frames, np.array(trail))
