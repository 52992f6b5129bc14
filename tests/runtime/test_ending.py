import datetime

from sparse_robot.runtime.ending import Ending, seconds_until
from sparse_robot.runtime.settings import RunSettings


def test_a_time_of_day_is_its_next_coming():
    evening = datetime.datetime(2027, 1, 5, 22, 30).timestamp()
    assert [seconds_until(time, evening) / 3600 for time in ("23:00", "7:00", "22:30")] == [0.5, 8.5, 24]


def test_success_must_hold_for_three_points_of_enough_probes():
    def is_enough(*points):
        curve = [{"success": success, "episodes": count, "source": "emulator probes"} for success, count in points]
        return Ending(RunSettings(stop_at_success=0.9)).is_good_enough(curve)

    assert is_enough((0.2, 12), (0.9, 12), (1, 12), (1, 12))
    assert not (is_enough((1, 12), (0.8, 12), (1, 12)) or is_enough((1, 12), (1, 12)) or is_enough(*[(1, 2)] * 3))


def test_a_run_stops_at_success_and_a_resume_forgets_that(train):
    often = ("evaluation.every_steps=100", "evaluation.episodes=5")
    _, summary = train(*often, task="slider:Slider-v0", stop_at_success=0.8, quick=False)
    good = [point["success"] >= 0.8 for point in summary["curve"]]
    assert good[-3:] == [True] * 3 and not any(good[-4:-3])
    assert train(steps=summary["steps"] + 7, quick=False)[1]["steps"] == summary["steps"] + 7
