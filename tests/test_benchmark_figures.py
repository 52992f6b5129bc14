from benchmarks.figures import figures, first_at_level


def run(*successes):
    curve = [
        {"steps": 600 * minute, "success": success, "cpu_seconds": 10 * minute, "human_resets": 12 * minute}
        for minute, success in enumerate(successes, 1)
    ]
    return {"curve": curve, "human_resets": curve[-1]["human_resets"]}


def test_time_to_the_level_needs_three_evaluations_in_a_row():
    assert first_at_level(run(0.9, 1, 0.88, 0.9, 0.9, 0.9)["curve"]) == 3
    assert first_at_level(run(0, 1, 1)["curve"]) is None


def test_resets_are_charged_and_a_miss_counts_as_the_cap():
    quick, never = run(0, 1, 1, 1), run(0, 0, 0, 1)
    row = figures([quick, quick, never])
    assert (row["Robot minutes to 90%"], row["With 5 s a reset"]) == ("2.0 (2.0 to 4.0)", "4.0")
    assert figures([quick, never])["CPU seconds to 90%"] == "≥ 30.0"
