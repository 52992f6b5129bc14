"""A second emulated arm as the leader."""

import json

import numpy as np
import pytest
from bench_helpers import Rehearsal

from sparse_robot.advice.controls import Controls
from sparse_robot.advice.takeover import CLOSE, OPEN, STILL, Takeover, Touch
from sparse_robot.arm.so101.bus import Bus
from sparse_robot.arm.so101.driver import So101
from sparse_robot.arm.so101.kinematics import So101Kinematics
from sparse_robot.errors import UserError
from sparse_robot.rig.leader import TILTED, TOO_FAST, Leader
from sparse_robot.runtime.rehearsal import fast_connection, make_bench
from sparse_robot.sim.emulator.faults import inject

START = np.array([0.25, 0.05, 0.1])


def leader_on(bench, port):
    port.with_suffix(".json").write_text(json.dumps(bench.calibration()))
    line = fast_connection(bench).line(str(port))
    return Leader(So101(Bus(line, bench, 0.02), bench, "leader", None, {}), bench, 0.12)


class Hand:
    """Moves the leader at 40 Hz, and adds up what a 10 Hz arm would be told."""

    def __init__(self, tmp_path):
        self.bench, self.place, self.wrist, self.trigger = make_bench(None, 0), START.copy(), np.zeros(2), 1.5
        self.controls, self.takeover = Controls(self.bench.now), Takeover(self.bench.now)
        self.controls.on_touch = self.takeover.feel
        self._pose()
        self.controls.attach(leader_on(self.bench, tmp_path / "leader"))

    def _pose(self):
        pan, lift, elbow, flex, *_ = So101Kinematics().joints_for(self.place.tolist(), 0)
        self.bench.pose(np.array([pan, lift, elbow, flex + self.wrist[0], self.wrist[1], self.trigger]))

    def move(self, way, seconds, turn=(0, 0), clutch=True):
        wishes, polls = [], round(seconds * 40)
        for poll in range(polls + 4):
            if poll < polls:
                self.place, self.wrist = self.place + np.array(way) / polls, self.wrist + np.array(turn) / polls
            self._pose()
            self.bench.sleep(0.025 - 0.0024 * clutch)
            if clutch:
                self.controls.feel_pad(Touch(STILL, 0, 0.15, 0.35), shoulder_is_held=True)
            self.controls.poll()
            if poll % 4 == 3 and (wish := self.takeover.wish()):
                self.takeover.granted(wish)
                wishes.append(wish)
        self.grips = [wish.grip for wish in wishes if wish.grip]
        return 0.012 * np.array([wish.move for wish in wishes]).reshape(-1, 3)


@pytest.fixture
def hand(tmp_path):
    return Hand(tmp_path)


def test_the_tool_follows_relative_motion_only_while_the_clutch_is_held(hand):
    assert not len(hand.move([0, -0.1, 0], 1, clutch=False))
    assert not hand.move([0, 0, 0], 0.3).any()
    assert hand.move([-0.03, 0.05, -0.04], 1).sum(axis=0) == pytest.approx([-0.03, 0.05, -0.04], abs=0.003)
    assert len(hand.move([0.03, 0, 0], 1, clutch=False)) <= 3 and hand.takeover.wish() is None
    assert not hand.controls.take_new_remarks() and hand.bench.audit.writes == 0


def test_a_tilted_wrist_moves_nothing_and_is_remarked_on(hand):
    assert not hand.move([0, 0, 0], 1, turn=(-0.6, 1)).any()
    assert hand.controls.take_new_remarks() == [TILTED]


def test_a_fast_move_is_clipped_in_its_own_direction_and_never_made_up_for(hand):
    steps = hand.move([0, -0.16, 0.04], 0.4)
    assert np.abs(steps).max() == pytest.approx(0.012) and steps.sum(axis=0)[1:] == pytest.approx(
        [-0.056, 0.014], abs=0.01
    )
    assert hand.controls.take_new_remarks() == [TOO_FAST] and not hand.move([0, 0, 0], 0.5).any()


def test_only_a_change_of_the_trigger_works_the_gripper(hand):
    grips = []
    for hand.trigger in (1.5, 0.9, 0.1, 0.8, 1.5):
        hand.move([0, 0, 0], 0.2)
        grips += hand.grips
    assert grips == [CLOSE, OPEN]


def test_an_unplugged_leader_lets_go_and_comes_back_without_a_jump(hand):
    hand.move([0, 0, 0], 0.2)
    inject(hand.bench, "unplug 1")
    assert not hand.move([0, -0.1, 0], 0.8).any() and hand.takeover.wish() is None
    assert "vanished" in hand.controls.take_new_remarks()[0]
    steps = hand.move([0, 0, 0], 2)
    assert len(steps) and not steps.any()


def test_swapped_ports_are_named_and_neither_arm_is_written_to(tmp_path):
    rig, leader = Rehearsal(tmp_path), make_bench(None, 0)
    with pytest.raises(UserError, match="is the follower.*Swap the ports"):
        leader_on(rig.bench, tmp_path / "other")
    (tmp_path / "leader.json").write_text(json.dumps(leader.calibration()))
    rig.connection = rig.connection._replace(line=fast_connection(leader).line)
    with (
        pytest.raises(UserError, match="is the leader.*Swap the ports"),
        rig.opened(f"rig.port={tmp_path}/leader"),
    ):
        pass
    assert rig.bench.audit.writes == leader.audit.writes == 0
