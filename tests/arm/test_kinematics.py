import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparse_robot.arm.so101.kinematics import JOINT_NAMES, So101Kinematics
from sparse_robot.resources import resource_path
from sparse_robot.sim.bullet import Bullet
from sparse_robot.tasks.push import Push
from sparse_robot.tasks.relocate import Relocate

KINEMATICS = So101Kinematics()
# Joint angles, and the tool's position and quaternion in the maker's own model.
POSES = [
    ((0, 0, 0, 0, 0, 0), (0.39136, -0.00001, 0.22647), (0.01721, 0.70689, 0.01721, 0.70690)),
    ((0.5, 0, 0, 0, 0, 0), (0.34820, -0.16902, 0.22647), (0.19156, 0.68066, -0.15821, 0.68918)),
    ((0, 0, 0, 1.5708, 0, 0.5), (0.22423, -0.00001, 0.07514), (0.02433, 0.99970, 0, 0)),
    ((0, -1.7, 1.55, 1.1, 0, 0), (0.17280, -0.00001, 0.02105), (0.02317, 0.95193, 0.00744, 0.30535)),
    ((-0.6, 0.4, -0.2, 1.3708, 1.0, 0.8), (0.23152, 0.12367, 0.02845), (-0.70019, 0.71396, 0, 0)),
    ((1.2, -0.7, -0.9, -0.5, -2.0, 1.5), (0.00428, 0.10802, 0.49114), (-0.26115, 0.01400, 0.39739, 0.87959)),
]


@pytest.fixture(scope="module")
def urdf():
    bullet = Bullet(gui=False)
    bullet.setGravity(0, 0, -9.81)
    path = str(resource_path("sim_assets/so101.urdf"))
    yield bullet, bullet.loadURDF(path, useFixedBase=True, flags=bullet.URDF_USE_INERTIA_FROM_FILE)
    bullet.disconnect()


def tool_frame(urdf, joints):
    bullet, body = urdf
    for index, angle in enumerate(joints):
        bullet.resetJointState(body, index, angle)
    return bullet.getLinkState(body, 6, computeForwardKinematics=True)[4:6]


@pytest.mark.parametrize(("joints", "position", "quaternion"), POSES)
def test_urdf_and_closed_form_match_the_reference_poses(urdf, joints, position, quaternion):
    found_position, found_quaternion = tool_frame(urdf, joints)
    assert found_position == pytest.approx(position, abs=5e-5)
    assert np.sign(np.dot(found_quaternion, quaternion)) * np.array(found_quaternion) == pytest.approx(
        quaternion, abs=5e-5
    )
    assert KINEMATICS.tool_position(joints) == pytest.approx(position, abs=5e-5)


def test_urdf_has_the_joint_names_and_a_shape_on_every_link(urdf):
    bullet, body = urdf
    assert tuple(bullet.getJointInfo(body, index)[1].decode() for index in range(6)) == JOINT_NAMES
    assert all(bullet.getCollisionShapeData(body, link) for link in range(-1, 7))
    assert {shape[1] for shape in bullet.getVisualShapeData(body)} == set(range(-1, 7))


@pytest.mark.parametrize("gate", [Relocate.gate, Push.gate])
@given(share=st.tuples(*[st.floats(0, 1)] * 3))
def test_the_whole_workspace_is_reached_with_the_fingers_down_and_square(urdf, gate, share):
    target = gate.workspace_low + share * (gate.workspace_high - gate.workspace_low)
    joints = KINEMATICS.joints_for(target, 0.3)
    position, quaternion = tool_frame(urdf, joints)
    assert position == pytest.approx(target, abs=2e-5)
    assert np.abs(quaternion) == pytest.approx([0, 1, 0, 0], abs=1e-3)
    assert (KINEMATICS.lower_limits < joints).all() and (joints < KINEMATICS.upper_limits).all()


def test_a_target_out_of_reach_straightens_the_arm():
    joints = KINEMATICS.joints_for([2.0, 0, 0], 0)
    assert KINEMATICS.tool_position(joints)[0] > 0.3
    assert sum(joints[1:4]) == pytest.approx(math.pi / 2)


@pytest.mark.parametrize("joints", [pose[0] for pose in POSES[:5]])
def test_holding_torque_matches_inverse_dynamics(urdf, joints):
    bullet, body = urdf
    expected = bullet.calculateInverseDynamics(body, [float(angle) for angle in joints], [0.0] * 6, [0.0] * 6)
    assert KINEMATICS.holding_torque(joints) == pytest.approx(expected, abs=0.005)
