import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sparse_robot.arm.safety import SafetyGate
from sparse_robot.tasks.relocate import Relocate

GATE = Relocate.gate
LIMITS = GATE.kinematics.lower_limits, GATE.kinematics.upper_limits
TINY = 1e-12


def inside(low, high):
    return arrays(float, len(low), elements=st.floats(0, 1)).map(lambda share: low + share * (high - low))


def anything(size):
    return arrays(float, size, elements=st.floats())


IN_BOX = inside(GATE.workspace_low, GATE.workspace_high)


@given(IN_BOX, anything(3), IN_BOX)
def test_any_step_stays_in_the_box_and_near_the_measured_tool(last, step, measured):
    target = GATE.tool_target(last, step, measured)
    assert (target >= GATE.workspace_low - TINY).all() and (target <= GATE.workspace_high + TINY).all()
    assert np.abs(target - measured).max() <= GATE.max_lead_m + TINY


@given(IN_BOX, anything(3))
def test_a_step_is_capped_and_one_that_is_not_finite_holds(last, step):
    moved = np.abs(GATE.tool_target(last, step, last) - last).max()
    assert moved <= (GATE.max_step_m if np.isfinite(step).all() else 0) + TINY


def test_a_small_step_passes_unchanged():
    here = (GATE.workspace_low + GATE.workspace_high) / 2
    assert GATE.tool_target(here, np.array([0.005, -0.01, 0]), here) - here == pytest.approx([0.005, -0.01, 0])


def test_a_tool_outside_the_box_is_eased_back():
    outside = GATE.workspace_high + np.array([0, 0, 0.1])
    assert GATE.tool_target(outside, np.zeros(3), outside) - outside == pytest.approx([0, 0, -GATE.max_lead_m])


@given(anything(6), inside(*LIMITS))
def test_any_joint_goal_ends_within_the_limits_and_near_the_measured_pose(goals, measured):
    sent = GATE.joint_goals(goals, measured)
    assert (sent >= LIMITS[0] - TINY).all() and (sent <= LIMITS[1] + TINY).all()
    assert np.abs(sent - measured).max() <= GATE.max_joint_lead_rad + TINY


@pytest.mark.parametrize("high", [[1, 1, -1], [1, np.nan, 1], [1, np.inf, 1]])
def test_a_workspace_must_be_a_box(high):
    with pytest.raises(ValueError, match="not a box"):
        SafetyGate(GATE.kinematics, np.zeros(3), np.array(high))
