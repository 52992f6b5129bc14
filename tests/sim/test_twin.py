import numpy as np
import pytest

from sparse_robot.arm.so101 import servo
from sparse_robot.arm.tool import ToolController
from sparse_robot.sim.object_sensor import ObjectSensor
from sparse_robot.sim.soft_arm import servo_torque
from sparse_robot.sim.twin import Twin
from sparse_robot.tasks.relocate import Relocate

KINEMATICS = Relocate.gate.kinematics
HOME = np.array([0.18, 0, 0.055])
CUBE = np.array([0.2, -0.05, 0.0125])
POSE = KINEMATICS.joints_for(HOME, 0.45)


@pytest.fixture
def twin():
    twin = Twin(Relocate.scene, 0.1)
    twin.arrange(POSE, CUBE, 0.3)
    yield twin
    twin.close()


def hold(twin, goals, steps=15):
    for _ in range(steps):
        twin.arm.move(goals)
    return twin.arm.read()


def test_servo_law():
    assert servo_torque(0.9 * servo.BACKLASH_RAD, 0, 3) == 0
    assert servo_torque(-0.1 - servo.BACKLASH_RAD, 0, 3) == pytest.approx(-0.94)
    assert servo_torque(0, 1, 3) == pytest.approx(-0.62)
    assert servo_torque(2, 0, 3) == 1.91
    assert servo_torque(2, 0, 0.7) == 0.7


def test_the_arm_droops_and_feed_forward_cancels_it(twin):
    assert HOME[2] - KINEMATICS.tool_position(hold(twin, POSE))[2] > 0.008
    twin.arrange(POSE, CUBE, 0)
    controller = ToolController(twin.arm, Relocate.gate)
    for _ in range(50):
        controller.step(np.zeros(3), 0.45)
    assert controller.position == pytest.approx(HOME, abs=0.002)


def test_readings_are_whole_ticks(twin):
    ticks = hold(twin, POSE, 2) / servo.TICK_RAD
    assert ticks == pytest.approx(np.rint(ticks), abs=1e-9)


def test_a_goal_within_the_backlash_moves_nothing(twin):
    goals = POSE + KINEMATICS.droop(POSE)
    before = hold(twin, goals)
    assert hold(twin, goals + [servo.BACKLASH_RAD, 0, 0, 0, 0, 0])[0] == before[0]
    assert hold(twin, goals + [4 * servo.BACKLASH_RAD, 0, 0, 0, 0, 0])[0] > before[0]


def test_rotor_inertia_and_the_torque_and_speed_limits_shape_a_long_move(twin):
    goals = POSE + KINEMATICS.droop(POSE) + [0, 0, 0, 0, 2.6, 0]
    roll = np.diff([POSE[4], *(hold(twin, goals, 1)[4] for _ in range(5))]) / 0.1
    # Stall torque on the rotor alone would average 3.7 rad/s over the first step; the bare link, the free speed.
    assert 2.5 < roll[0] < 3.7
    assert roll.max() == pytest.approx(servo.FREE_SPEED_RAD_S, rel=0.03)


def reader(twin):
    sensor, rng = ObjectSensor(twin), np.random.default_rng(0)
    return lambda: (sighting := sensor.read(rng, np.zeros(3), np.zeros(3), False)) and sighting.position


def test_the_sensor_is_noisy_and_one_step_late(twin):
    read = reader(twin)
    assert read() is None
    sightings = np.array([read() for _ in range(1000)])
    assert sightings.mean(axis=0) == pytest.approx(CUBE, abs=3e-4)
    assert sightings.std(axis=0) == pytest.approx([0.002] * 3, rel=0.1)
    twin.arrange(POSE, CUBE + [0, 0, 0.05], 0)
    read()
    twin.arm.move(POSE)
    assert twin.object_position()[2] < 0.03
    assert read()[2] > 0.05


def test_the_hand_hides_the_object(twin):
    twin.arrange(KINEMATICS.joints_for(CUBE + [-0.019, 0, 0], 0.3), CUBE, 0)
    read = reader(twin)
    assert [read() for _ in range(3)] == [None] * 3


@pytest.mark.parametrize("place", [(0.3, -0.05), (0.125, 0.05), (0.2, 0.16), (0.28, -0.14)])
def test_the_walls_return_the_cube_to_the_floor(twin, place):
    twin.arrange(POSE, np.array([*place, 0.08]), 0.5)
    hold(twin, POSE + KINEMATICS.droop(POSE), 30)
    x, y, z = twin.object_position()
    assert abs(x - 0.2) < 0.05 and abs(y) < 0.105 and z < 0.021


@pytest.mark.parametrize(("x", "z"), [(0.2, 0.0125), (0.275, 0.052), (0.135, 0.042)])
def test_the_cube_cannot_slide_past_the_ridge_even_on_a_wall(twin, x, z):
    twin.arrange(KINEMATICS.joints_for([0.2, -0.09, 0.065], 0), np.array([x, -0.018, z]), 0)
    scene = twin.snapshot()
    scene[20] = 0.3  # its speed along y
    twin.restore(scene)
    hold(twin, twin.arm.read() + KINEMATICS.droop(twin.arm.read()))
    assert twin.object_position()[1] < 0
