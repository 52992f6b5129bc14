import itertools

import numpy as np
import pytest
from helpers import context_of, live, steps

from sparse_robot.experience.records import Event
from sparse_robot.learning.seams import AskForHelp
from sparse_robot.methods.forward_backward import ForwardBackward
from sparse_robot.methods.unstuck import Unstuck
from sparse_robot.sim.twin import Twin
from sparse_robot.tasks.relocate import Relocate
from sparse_robot.tasks.tabletop import Tabletop

START = np.array([0, 0, 2.5, 0, -1, -1], np.float32)
ELSEWHERE = np.array([1, 1, 1, 1, -1, -1], np.float32)
BACK, ESCAPE = {"phase": "backward"}, {"phase": "escape"}


def part(kind, *past, task=None):
    context = context_of(task or Tabletop())
    live(context.history, *past)
    return kind(kind.Settings(), context)


@pytest.mark.parametrize(
    ("past", "readings", "phase", "probe"),
    [
        ([], START, "forward", True),
        ([{"probe": True}], ELSEWHERE, "backward", False),
        ([{"probe": True}], START, "forward", False),  # there is nothing to undo
        ([{"probe": True}, BACK, {}, BACK], START, "forward", True),
        ([{}, BACK], ELSEWHERE, "forward", False),  # a probe must start from the start
        ([{}, ESCAPE], ELSEWHERE, "backward", False),
    ],
)
def test_forward_backward(past, readings, phase, probe):
    plan = part(ForwardBackward, *past).plan(readings)
    assert (plan.phase, plan.probe) == (phase, probe)


@pytest.mark.parametrize(
    ("past", "escapes"),
    [
        ([{}, BACK], False),
        ([{}, BACK, {}], True),
        ([{}, {"success": True}, BACK, {}], False),
        ([{}, BACK, {}, ESCAPE, {}], False),
        ([{}, {"phase": "ready"}, {}, {"phase": "ready"}], False),
    ],
)
def test_three_failures_in_a_row_are_a_stall(past, escapes):
    assert (part(Unstuck, *past).interruption(START) is not None) == escapes


def test_help_is_asked_for_once():
    outside = np.zeros(Relocate.readings_size, np.float32)
    outside[9], outside[13] = 0.5, 1
    unstuck = part(Unstuck, {}, {}, {}, ESCAPE | {"readings": outside}, task=Relocate())
    assert isinstance(unstuck.interruption(outside), AskForHelp)
    unstuck.context.history.add(Event(4, "human_reset", {"reason": "", "routine": False, "seconds": 5}))
    assert unstuck.interruption(outside) is None


def test_a_cube_that_left_the_tray_is_counted_once_and_the_life_goes_on(train, monkeypatch):
    snapshot, calls = Twin.snapshot, itertools.count()

    def thrown_out_at_the_fifth_step(twin):
        scene = snapshot(twin)
        if next(calls) == 4:
            scene[12:15] = [0.4, 0.2, 0.02]
            twin.restore(scene)
        return scene

    monkeypatch.setattr(Twin, "snapshot", thrown_out_at_the_fifth_step)
    folder, summary = train(steps=400, demos=1)
    assert (summary["human_resets"], summary["human_seconds"], summary["escapes"]) == (1, 5, 1)
    assert "lost" in summary["last_help"]
    assert Relocate.scene.contains(*steps(folder)[-1].readings[9:11])


def test_episodic_is_charged_for_every_reset_and_the_others_are_one_unbroken_life(train):
    for method in ("episodic", "naive", "forward-backward", "medal", "cloning"):
        folder, summary = train(task="tabletop", method=method, steps=460, demos=1, out=method)
        life = steps(folder)
        breaks = sum(not np.array_equal(a.next_readings, b.readings) for a, b in itertools.pairwise(life))
        assert breaks == summary["human_resets"] == (life[-1].segment.number if method == "episodic" else 0)
        assert ({step.segment.phase for step in life} == {"forward"}) == (method in ("episodic", "naive"))
