import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparse_robot.advice.devices import Pad, Velocity, asks_to_stop
from sparse_robot.advice.takeover import CLOSE, OPEN, STILL
from sparse_robot.errors import BadMessage

# Resting axes, the number of buttons, the right stick's y, the shoulders, and top, left, start, back and guide.
PADS = {
    "game controller": ([0, 0, 0, 0, 0, 0], 21, 3, (9, 10), (3, 2, 6, 4, 5)),
    "game controller with triggers at 1": ([0, 0, 0, 0, 1, 1], 15, 3, (9, 10), (3, 2, 6, 4, 5)),
    "xbox": ([0, 0, 1, 0, 0, 1, 0, 0], 11, 4, (4, 5), (3, 2, 7, 6, 8)),
    "xbox with untouched triggers": ([0, 0, 0, 0, 0, 0, 0, 0], 11, 4, (4, 5), (3, 2, 7, 6, 8)),
    "playstation": ([0, 0, 1, 0, 0, 1, 0, 0], 13, 4, (4, 5), (2, 3, 9, 8, 10)),
}


def pressing(count, *down):
    return [int(index in down) for index in range(count)]


@pytest.mark.parametrize(("rest", "count", "up", "shoulders", "signals"), PADS.values(), ids=PADS)
def test_each_layout(rest, count, up, shoulders, signals):
    assert Pad().read(rest, pressing(count), 0) == (None, [])
    assert Pad().read([value or 0.12 for value in rest], pressing(count), 0) == (None, [])
    axes = list(rest)
    axes[0], axes[1], axes[up] = -1, 1, 0.575
    assert Pad().read(axes, pressing(count), 0)[0].move == pytest.approx((1, -1, 0.5))
    assert [Pad().read(rest, pressing(count, button), 0)[0].grip for button in (0, 1)] == [CLOSE, OPEN]
    assert [Pad().read(rest, pressing(count, button), 0)[0].move for button in shoulders] == [STILL, STILL]
    said = [Pad().read(rest, pressing(count, button), 0) for button in signals[:4]]
    assert said == [(None, [word]) for word in ("good", "bad", "success", "failure")]
    assert [button for button in range(count) if asks_to_stop(rest, pressing(count, button))] == [signals[4]]


def test_a_held_button_signals_once():
    pad = Pad()
    said = [pad.read([0] * 6, pressing(21, *down), 0)[1] for down in ([3], [3], [], [3])]
    assert said == [["good"], [], [], ["good"]]


def test_letting_go_stops_the_arm_once_and_then_says_nothing():
    pad, buttons = Pad(), pressing(21)
    pad.read([1, 0, 0, 0, 0, 0], buttons, 0)
    assert pad.read([0] * 6, buttons, 0.05)[0].move == STILL
    assert pad.read([0] * 6, buttons, 0.1)[0] is None
    pad.read([1, 0, 0, 0, 0, 0], buttons, 1)
    assert pad.read([0] * 6, buttons, 9)[0] is None  # plugged in again


def test_an_unknown_pad_is_refused_with_the_fix():
    with pytest.raises(BadMessage, match="4 axes and 12 buttons.*game_controller_node"):
        Pad().read([1, 1, 1, 1], pressing(12), 0)


@given(st.lists(st.floats(-1, 1) | st.floats(), min_size=5, max_size=9), st.lists(st.integers(-1, 2), max_size=22))
def test_any_joy_is_refused_or_within_bounds(axes, buttons):
    try:
        touch, _ = Pad().read(axes, buttons, 0)
    except BadMessage:
        return
    assert all(map(math.isfinite, axes))
    assert touch is None or all(abs(share) <= 1 for share in touch.move)


@given(st.tuples(st.floats(), st.floats(), st.floats()))
def test_any_twist_is_refused_or_within_bounds(linear):
    try:
        touch = Velocity(0.12).read(linear, STILL, 0)
    except BadMessage:
        assert not all(map(math.isfinite, linear))
        return
    assert touch is None or all(abs(share) <= 1 for share in touch.move)


def test_a_twist_is_in_metres_a_second_and_keeps_its_direction_when_too_fast():
    assert Velocity(0.12).read((0.06, 0, -0.03), STILL, 0).move == (0.5, 0, -0.25)
    assert Velocity(0.12).read((0.5, 0.25, 0), STILL, 0).move == (1, 0.5, 0)
    assert Velocity(0.12).read(STILL, STILL, 0) is None
    with pytest.raises(BadMessage, match="Shift"):
        Velocity(0.12).read(STILL, (0, 0, 1), 0)
