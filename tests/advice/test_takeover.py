"""What the ticks of a 10 Hz arm see, for each way of touching a control."""

import pytest

from sparse_robot.advice.devices import KEY_TOUCHES, Pad, Velocity
from sparse_robot.advice.takeover import CLOSE, KEEP, STILL, Takeover


def ticks(touches, first_tick_s, count=20):
    """M moves, s is still in a person's control, and . is the policy's. `touches` is by time."""
    now, seen = [0.0], ""
    takeover = Takeover(lambda: now[0])
    tick_times = [first_tick_s + index / 10 for index in range(count)]
    for now[0] in sorted([*touches, *tick_times]):
        if now[0] in touches:
            takeover.feel(touches[now[0]])
        elif wish := takeover.wish():
            takeover.granted(wish)
            seen += "M" if any(wish.move) else "s"
        else:
            seen += "."
    return seen


PHASES = (0.001, 0.051, 0.099)


@pytest.mark.parametrize("phase", PHASES)
def test_a_key_press_is_one_step_and_control_returns_within_0_8_s(phase):
    assert ticks({0: KEY_TOUCHES["left"]}, phase, 9) == "Mssssss.."


@pytest.mark.parametrize("phase", PHASES)
def test_a_held_key_keeps_control_through_the_repeat_delay(phase):
    times = [0, *(0.66 + repeat / 25 for repeat in range(12))]
    assert "." not in ticks(dict.fromkeys(times, KEY_TOUCHES["left"]), phase, 12)
    velocity = Velocity(0.12)
    assert "." not in ticks({time: velocity.read((0.5, 0, 0), STILL, time) for time in times}, phase, 12)


@pytest.mark.parametrize("phase", PHASES)
@pytest.mark.parametrize("device", ["pad", "twist"])
def test_a_stream_that_falls_silent_hands_back_within_half_a_second(phase, device):
    pad, velocity = Pad(), Velocity(0.12)
    read = {
        "pad": lambda time: pad.read([1, 0, 0, 0, 0, 0], [0] * 21, time)[0],
        "twist": lambda time: velocity.read((0.1, 0, 0), STILL, time),
    }[device]
    seen = ticks({index / 20: read(index / 20) for index in range(21)}, phase)
    assert seen.startswith("M" * 11) and seen.count("M") <= 12
    assert phase + seen.index(".") / 10 <= 1.5


def test_a_touch_that_missed_its_tick_gets_the_next():
    takeover = Takeover(lambda: 0.0)
    takeover.feel(KEY_TOUCHES["left"])
    sent = takeover.wish()
    takeover.feel(KEY_TOUCHES["close"])
    takeover.feel(KEY_TOUCHES["up"])
    takeover.granted(sent)
    assert takeover.wish()[:2] == ((0, 0, 0.5), CLOSE)
    takeover.granted(takeover.wish())
    assert takeover.wish()[:2] == (STILL, KEEP)


def test_a_grip_key_does_not_swallow_the_move_before_it():
    takeover = Takeover(lambda: 0.0)
    takeover.feel(KEY_TOUCHES["left"])
    takeover.feel(KEY_TOUCHES["close"])
    assert takeover.wish()[:2] == ((0, 0.5, 0), CLOSE)
