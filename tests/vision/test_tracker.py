import numpy as np
import pytest
from bench_helpers import Rehearsal

from sparse_robot.errors import UserError
from sparse_robot.sim.webcam import OBJECT_COLOUR
from sparse_robot.tasks import tray_readings as at
from sparse_robot.tasks.catalog import make_task
from sparse_robot.vision.colour import learn_colour
from sparse_robot.vision.settings import Lens
from sparse_robot.vision.tracker import Tracker
from sparse_robot.vision.viewpoint import Viewpoint

CUBE = np.array([0.21, -0.05, 0.0125])


@pytest.fixture
def rig(tmp_path):
    return Rehearsal(tmp_path)


def frame(rig, cube=CUBE):
    rig.bench.twin.place_object(cube, 0.4)
    rig.bench.sleep(0.2)
    return rig.bench.camera.latest().image


def tracker(rig):
    return Tracker(rig.bench.camera.webcam.viewpoint, OBJECT_COLOUR, rig.task.scene.subject())


def test_it_agrees_with_pybullets_own_renderer(rig):
    """Which shares no geometry with ours."""
    bullet, eye, target = rig.bench.twin.bullet, np.array([0.5, 0.06, 0.33]), np.array([0.2, 0, 0])
    lens = Lens.plain((320, 240), 120 / np.tan(np.radians(22)))
    view, optics = (
        bullet.computeViewMatrix(eye, target, [0, 0, 1]),
        bullet.computeProjectionMatrixFOV(44, 4 / 3, 0.05, 2),
    )
    for cube in np.random.default_rng(0).uniform([0.175, -0.08, 0.0125], [0.225, -0.025, 0.0125], (8, 3)):
        frame(rig, cube)
        rgba = np.reshape(bullet.getCameraImage(320, 240, view, optics)[2], (240, 320, 4)).astype(np.uint8)
        own = Tracker(Viewpoint.looking_at(lens, eye, target), OBJECT_COLOUR, rig.task.scene.subject())
        assert np.linalg.norm(own.find(rgba[..., 2::-1].copy(), None).position - cube) < 0.004


def test_a_partly_hidden_object_stays_put_but_is_not_clear_enough_for_a_success(rig):
    image, following = frame(rig), tracker(rig)
    whole = following.find(image, None)
    image[:, round(whole.pixel[0]) - 4 :] = 90
    part = following.find(image, None)
    assert whole.is_clear and not part.is_clear and np.linalg.norm(part.position - CUBE) < 0.003
    assert following.find(np.full_like(image, 90), None) is None


def test_a_look_alike_is_not_taken_for_the_hidden_object(rig):
    rig.inject("look_alike 0.2 0.06")
    rig.bench.sleep(1)
    following = tracker(rig)
    assert np.linalg.norm(following.find(frame(rig), None).position - CUBE) < 0.003
    hidden = frame(rig, np.array([0.7, 0.5, 0.0125]))
    assert [following.find(hidden, None) for _ in range(50)] == [None] * 50


def test_a_look_alike_alone_is_not_the_object_and_a_closer_one_is_given_up_for_it(rig):
    away, near_in_hue = np.array([0.7, 0.5, 0.0125]), (0.85, 0.17, 0.1, 1)
    rig.inject("look_alike 0.2 0.08")
    rig.bench.sleep(1)
    following = tracker(rig)
    assert following.find(frame(rig, away), None) is None
    rig.bench.twin.add_look_alike(np.array([0.2, 0.035, 0.0125]), near_in_hue)
    assert following.find(frame(rig, away), None).position[1] > 0
    assert np.linalg.norm([following.find(frame(rig), None) for _ in range(8)][-1].position - CUBE) < 0.003


@pytest.mark.parametrize("light", [(0.4, 0.4, 0.4), (0.85, 1, 1.15), (1.15, 1, 0.85)])
def test_another_light_changes_little(rig, light):
    rig.bench.camera.webcam.light_bgr = np.array(light)
    assert np.linalg.norm(tracker(rig).find(frame(rig), None).position - CUBE) < 0.003


def test_the_colour_is_learned_unless_it_is_pale_or_everywhere(rig):
    without, present = frame(rig, np.array([0.7, 0.5, 0.0125])), frame(rig)
    assert abs((learn_colour(without, present).hue - OBJECT_COLOUR.hue + 180) % 360 - 180) < 5
    with pytest.raises(UserError, match="too pale"):
        learn_colour(without, present[..., [1, 1, 1]].copy())
    without[:30] = present[:30] = (30, 30, 220)
    with pytest.raises(UserError, match="of the view has the object's colour"):
        learn_colour(without, present)


def test_a_success_needs_the_cube_seen_released_and_at_rest():
    task, carried, successes = make_task("relocate"), [], 0
    task.sensor = "camera"
    with task.make_env() as env:
        for seed in range(5):
            readings = env.reset(seed=seed)[0]["observation"]
            hand = env.demonstrator(env.goal, np.random.default_rng(seed))
            for _ in range(80):
                readings = env.act(hand(readings))
                if readings[at.HOLDING]:
                    carried.append(np.linalg.norm(readings[at.OBJECT] - env.twin.object_position()))
                    assert not task.reached(readings, env.goal) and env.evidence() is None
                if task.reached(readings, env.goal):
                    assert env.truly_reached(env.goal) and env.evidence()[:2] == b"\xff\xd8"
                    successes += 1
                    break
    assert successes >= 3 and np.median(carried) < 0.005
