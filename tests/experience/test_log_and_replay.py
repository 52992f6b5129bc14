import numpy as np
from helpers import live, segment_steps

from sparse_robot.experience.history import History
from sparse_robot.experience.records import Event
from sparse_robot.experience.replay import Replay
from sparse_robot.experience.run_log import RunLog
from sparse_robot.tasks.tabletop import Tabletop


def test_the_log_gives_back_what_it_was_given_in_order_and_never_twice(tmp_path):
    first, second = segment_steps(0, 0, 2, success=True), segment_steps(1, 2, 2, phase="escape", probe=True)
    given = [*first, Event(2, "note", {"text": "'); DROP TABLE steps; --"}), *second, Event(4, "resume")]
    log = RunLog(tmp_path / "log")
    assert log.scene() is None and log.length() == 0
    log.append(given, np.array([0.1]))
    log.append(second, np.array([0.2]))
    log.close()
    log = RunLog(tmp_path / "log")
    assert repr(list(log.records())) == repr(given)
    assert log.length() == 4 and log.scene().tolist() == [0.2]


def test_windows_stop_at_a_segments_end_but_reach_into_an_open_one():
    replay = Replay(Tabletop())
    for step in segment_steps(0, 0, 3) + segment_steps(1, 3, 2, ended=False) + segment_steps(2, 5, 2, ended=False):
        replay.add(step)
    windows = replay.windows(np.array([0, 2, 4, 5]), 3)
    assert windows.mask.sum(axis=1).tolist() == [3, 1, 1, 2]
    assert windows.readings[:, 0].tolist() == [0, 2, 4, 5]
    assert windows.next_readings[0, :, 0].tolist() == [1, 2, 3]


def test_pools_and_growth():
    replay = Replay(Tabletop())
    for step in segment_steps(0, 0, 2, success=True):
        replay.add(step, "demonstrations")
    for step in segment_steps(0, 0, 3000) + segment_steps(1, 3000, 2, success=True, phase="backward"):
        replay.add(step)
    assert replay.pool("successes").tolist() == [0, 1, 3002, 3003]
    assert replay.pool("life/backward").tolist() == [3002, 3003]
    assert replay.pool("demonstrations/forward").tolist() == [0, 1]
    assert replay.readings.values[replay.pool("life"), 0].tolist() == list(range(3002))


def test_history_counts():
    history = live(History(Tabletop()), {}, {"phase": "escape"}, {"success": True}, {"success": True}, {})
    history.add(Event(5, "human_reset", {"reason": "lost", "routine": False, "seconds": 5.0}))
    history.add(Event(5, "human_reset", {"reason": "over", "routine": True, "seconds": 2.0}))
    assert (history.steps, history.lifetime_reward, history.first_success_step, history.escapes) == (5, 2, 3, 1)
    assert (history.human_resets, history.human_seconds, history.help_calls, history.last_help) == (2, 7, 1, "lost")
    assert history.recent_success() == 0.5
