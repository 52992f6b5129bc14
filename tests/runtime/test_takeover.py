"""An actor with a person's hand on it."""

import numpy as np
import pytest

from sparse_robot.advice.takeover import CLOSE, KEEP, STILL, Takeover, Touch
from sparse_robot.arm.clock import Ticker
from sparse_robot.experience.records import Chooser
from sparse_robot.experience.replay import Replay
from sparse_robot.experience.run_log import RunLog
from sparse_robot.learning.policy import Policy
from sparse_robot.runtime.actor import Actor
from sparse_robot.runtime.best_policy import probe_score
from sparse_robot.runtime.learner import Learner
from sparse_robot.runtime.preparation import prepare
from sparse_robot.runtime.resolve import resolve_settings
from sparse_robot.runtime.run_folder import RunFolder
from sparse_robot.runtime.world import LocalWorld
from sparse_robot.tasks.catalog import make_task


class Life:
    """Its policy's weights are zero, so a probe stands still unless the person moves it."""

    def __init__(self, tmp_path, task, *assignments):
        settings = resolve_settings({"task": task, "demos": 0}, None, assignments)
        run, self.now = prepare(settings, RunFolder(tmp_path)), 0.0
        self.task, self.env, self.takeover = run.task, run.task.make_env(), Takeover(lambda: self.now)
        self.actor = Actor(run.settings, run.choices, LocalWorld(self.env), RunLog(":memory:"), self.takeover)
        self.steps = []

    def step(self, move=None, grip=KEEP):
        if move is not None:
            self.takeover.feel(Touch(tuple(move), grip, 0, 0.05))
        self.steps.append(self.actor.step()[-1])
        self.now += 0.1
        return self.steps[-1]

    def finish_by_hand(self):
        script = self.env.demonstrator(self.steps[-1].segment.goal, np.random.default_rng(0))
        while not self.steps[-1].terminated:
            *move, grip = script(self.steps[-1].next_readings)
            self.step([*move, 0][:3], int(np.sign(grip)))


@pytest.fixture
def life(tmp_path):
    return Life(tmp_path, "tabletop")


def test_a_correction_is_logged_as_executed_and_counts_as_human_time(life):
    life.step()
    step = life.step((0.5, -1, 0.3), CLOSE)
    assert step.chooser is Chooser.HUMAN and step.action.tolist() == [0.5, -1, 1]
    assert (step.next_readings - step.readings)[:2] == pytest.approx([0.1, -0.2])
    assert life.step(STILL).action.tolist() == [0, 0, 1]  # it keeps its grip
    assert life.step().chooser is Chooser.POLICY
    assert (life.actor.history.human_seconds, life.actor.history.human_resets) == (0.2, 0)


def test_the_goal_stays_while_a_person_steers(life):
    for _ in range(life.task.segment_steps + 20):
        life.step(STILL)
    assert not any(step.segment_end for step in life.steps)


def test_an_attempt_that_a_person_finished_is_no_credit_to_the_policy(life):
    life.step()
    life.finish_by_hand()
    history = life.actor.history
    assert life.steps[0].segment.probe and history.outcomes[-1].success
    assert probe_score(history) == (0, 0) and history.recent_success() is None
    assert life.step().segment.phase == "backward"


def test_corrections_are_copied_but_not_the_waiting_or_what_went_before(life):
    for move, grip in [(None, KEEP)] * 2 + [((1, 0, 0), KEEP), (STILL, KEEP), (STILL, CLOSE), *[(STILL, KEEP)] * 4]:
        life.step(move, grip)
    life.finish_by_hand()
    replay = Replay(life.task)
    for step in life.steps:
        replay.add(step)
    assert (
        replay.pool("successes").tolist()
        == replay.pool("corrections").tolist()
        == [2, 4, 5, 6, *range(9, len(life.steps))]
    )


def test_a_blind_move_waits_for_a_resting_hand_and_ends_for_a_moving_one(tmp_path):
    life = Life(tmp_path, "relocate", "parts.unstuck.patience=1")
    while life.step().segment.phase != "escape":
        pass
    assert not life.step(STILL).segment_end
    assert life.step().chooser is Chooser.SCRIPT
    assert life.step((0, 0, 1)).segment_end
    assert life.step().chooser is Chooser.POLICY


def test_the_gate_holds_against_a_person(tmp_path):
    life = Life(tmp_path, "relocate")
    targets = np.array([life.step((1, 1, 1)).next_readings[3:6] for _ in range(30)])
    assert (targets <= life.task.gate.workspace_high + 1e-6).all()
    assert targets[-1] == pytest.approx(life.task.gate.workspace_high, abs=0.003)


def test_ticks_keep_their_grid_but_never_catch_up():
    now = [0.0]
    ticker = Ticker(0.1, 1, lambda: now[0])
    ticker.tick()
    now[0] = 0.105
    ticker.tick()
    assert ticker.seconds_left() == pytest.approx(0.095)
    now[0] = 5.0
    ticker.tick()
    assert ticker.seconds_left() == pytest.approx(0.1)


@pytest.mark.parametrize(("speed", "robot_s", "human_s"), [(0, 0, 0.1), (10, 0.01, 0.1), (0.5, 0.2, 0.1)])
def test_a_person_steers_in_real_time(speed, robot_s, human_s):
    ticker = Ticker(0.1, speed, lambda: 0.0)
    ticker.tick()
    assert (ticker.seconds_left(), ticker.seconds_left(human=True)) == pytest.approx((robot_s, human_s))


def test_corrections_teach_the_policy_what_it_was_never_shown(tmp_path):
    life, task = Life(tmp_path, "tabletop"), make_task("tabletop")
    run = prepare(resolve_settings({"task": "tabletop", "demos": 0}), RunFolder(tmp_path))
    learner, start = Learner(run.settings, run.choices, task, []), life.step()
    learner.observe(start)
    for _ in range(60):
        learner.observe(life.step((0, -0.1, 0) if len(life.steps) > 30 else (0.5, 0, 0), CLOSE))
        learner.train()
    policy = Policy(task, run.settings.learner)
    policy.weights.copy_(learner.bundle().tensors["task/steady_actor"])
    assert policy.act(start.next_readings, start.segment.goal) == pytest.approx([0.5, 0, 1], abs=0.2)
