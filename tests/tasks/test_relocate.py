import numpy as np
import pytest

from sparse_robot.arm.so101 import servo
from sparse_robot.experience.demonstrations import scripted_demonstrations
from sparse_robot.tasks import tray_readings as at
from sparse_robot.tasks.object_estimate import estimate_object
from sparse_robot.tasks.relocate import Relocate

TASK = Relocate()


@pytest.fixture(scope="module")
def demonstrations():
    return scripted_demonstrations(TASK, 5, seed=0)


@pytest.fixture
def env():
    with TASK.make_env() as env:
        env.reset(seed=0)
        yield env


def follow(env, readings, script):
    while (action := script(readings)) is not None:
        readings = env.act(action)
    return readings


def carry(env, rng, until):
    for _ in range(5):  # it is clumsy
        readings, teacher = env.begin(), env.demonstrator(env.goal, rng)
        for _ in range(80):
            if until(readings := env.act(teacher(readings))):
                return readings
    raise AssertionError("the demonstrator never got there")


def test_demonstrations_are_as_slow_as_a_person_and_carry_the_cube(demonstrations):
    assert 40 < np.mean([len(each.actions) for each in demonstrations]) < 65
    for each in demonstrations:
        held = each.readings[each.readings[:, at.HOLDING] > 0]
        assert held[:, at.OBJECT][:, 2].max() > 0.032
        assert not each.readings[:, at.SEEN].all()


def test_holding_torque_is_within_the_continuous_rating(demonstrations):
    joints = np.concatenate([each.readings[:, at.JOINTS] for each in demonstrations])
    torque = np.abs([TASK.gate.kinematics.holding_torque(pose) for pose in joints])
    assert 0.2 < torque.mean(axis=0).max() < servo.CONTINUOUS_TORQUE_NM


def test_starts_cover_the_half_and_a_narrow_spread_does_not():
    rng = np.random.default_rng(0)
    wide, narrow = (np.array([TASK.draw_start(rng, spread)[1] for _ in range(300)]) for spread in (1, 0.2))
    assert (np.ptp(wide, axis=0)[:2] > [0.05, 0.058]).all()
    assert (np.ptp(narrow, axis=0)[:2] < [0.011, 0.013]).all()
    assert TASK.within(np.pad(np.concatenate([wide, narrow]), ((0, 0), (0, 1))), TASK.start_region).all()


def test_a_cube_that_is_still_held_is_no_success(env):
    readings = carry(env, np.random.default_rng(0), lambda now: now[at.HOLDING] and now[at.OBJECT][1] > 0.03)
    for _ in range(8):
        readings = env.act(np.array([0, 0, -1, 1]))
    assert env.twin.object_position()[2] < 0.02
    assert not TASK.reached(readings, env.goal) and not env.truly_reached(env.goal)
    for _ in range(3):
        readings = env.act(np.array([0, 0, 0, -1]))
    readings = follow(env, readings, TASK.ready_move(readings, np.random.default_rng(0)))
    assert TASK.reached(readings, env.goal) and env.truly_reached(env.goal)


def test_the_mirror_makes_the_two_directions_look_alike(demonstrations):
    readings = demonstrations[0].readings
    mirrored = readings.copy()
    mirrored[:, 1:12:3] *= -1
    assert TASK.features(mirrored, TASK.start_region) == pytest.approx(TASK.features(readings, TASK.goal_region))
    assert TASK.action_signs(TASK.start_region).tolist() == [1, -1, 1, 1]
    assert TASK.action_signs(TASK.goal_region).tolist() == [1, 1, 1, 1]


def test_the_ready_move_sets_a_held_cube_down_all_over_the_start_half(env):
    rng, places = np.random.default_rng(1), []
    for _ in range(6):
        readings = carry(env, rng, lambda now: TASK.can_place(now) and now[at.TOOL][2] > 0.04)
        readings = follow(env, readings, TASK.ready_move(readings, rng))
        assert TASK.ready_move(readings, rng) is None and env.truly_reached(TASK.start_region)
        places.append(env.twin.object_position())
    assert (np.ptp(places, axis=0)[:2] > 0.02).all()


@pytest.mark.parametrize("corner", [(0.169, -0.086), (0.231, -0.086), (0.169, 0.016), (0.231, 0.016)])
def test_escapes_get_the_cube_out_of_a_corner(env, corner):
    scene = env.snapshot()
    scene[at.SIZE + 12 : at.SIZE + 19] = [*corner, 0.0125, 0, 0, 0, 1]
    env.restore(scene)
    readings, rng = env.act(np.zeros(4)), np.random.default_rng(0)
    for _ in range(3):
        readings = follow(env, readings, TASK.escape_move(readings, rng))
    assert np.linalg.norm(env.twin.object_position()[:2] - corner) > 0.012
    assert not TASK.is_lost([readings])


def test_what_counts_as_lost(env):
    def sighted(x, seen=1):
        readings = np.zeros(at.SIZE)
        readings[at.OBJECT], readings[at.SEEN] = (x, 0.05, 0.0125), seen
        return readings

    assert TASK.is_lost([sighted(0.4)])
    assert TASK.is_lost([sighted(0.2, seen=0)] * 3) and not TASK.is_lost([sighted(0.2, seen=0)] * 2)
    assert TASK.is_lost([sighted(0.2)] * 12) and not TASK.is_lost([sighted(0.2), sighted(0.22)] * 10)


def test_the_estimate_stays_averages_jumps_or_rides_with_the_hand():
    last, tool, step = np.array([0.2, 0, 0.03]), np.array([0.1875, 0.01, 0.03]), np.array([0, 0.01, 0])
    assert estimate_object(last, None, tool, step, holding=False) is last
    assert estimate_object(last, last + [0.005, 0, 0], tool, step, holding=False) == pytest.approx([0.202, 0, 0.03])
    assert estimate_object(last, last + [0.05, 0, 0], tool, step, holding=False) == pytest.approx([0.25, 0, 0.03])
    assert estimate_object(last, None, tool, step, holding=True) == pytest.approx([0.2, 0.01, 0.03])
