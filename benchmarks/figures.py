"""From curves to the figures of `docs/benchmarks.md`."""

from statistics import mean, median

STEPS_PER_MINUTE = 600
RESET_MINUTES = 5 / 60  # LeRobot's default `reset_time_s`
LEVEL = 0.9


def first_at_level(curve):
    """The index of the first of three evaluations in a row at or above the level, or None."""
    reached = [point["success"] >= LEVEL for point in curve]
    return next((index for index in range(len(curve) - 2) if all(reached[index : index + 3])), None)


def figures(results):
    """A run that never gets there counts as its last point: the cap."""
    firsts = [first_at_level(result["curve"]) for result in results]
    points = [result["curve"][-1 if first is None else first] for result, first in zip(results, firsts, strict=True)]
    minutes = [point["steps"] / STEPS_PER_MINUTE for point in points]
    reached = len(results) - firsts.count(None)
    capped = "≥ " if 2 * reached <= len(results) else ""
    charged = median(time + RESET_MINUTES * point["human_resets"] for time, point in zip(minutes, points, strict=True))
    row = {
        "Seeds at 90%": f"{reached} of {len(results)}",
        "Robot minutes to 90%": f"{capped}{median(minutes):.1f} ({min(minutes):.1f} to {max(minutes):.1f})",
        "With 5 s a reset": f"{capped}{charged:.1f}",
        "CPU seconds to 90%": f"{capped}{median(point['cpu_seconds'] for point in points):.1f}",
        "Human resets, most": str(max(result["human_resets"] for result in results)),
    }
    if not max(minutes):  # it never practised
        row |= dict.fromkeys(("Robot minutes to 90%", "With 5 s a reset", "CPU seconds to 90%"), "")
    if "final" in results[0]:
        finals = [result["final"]["success"] for result in results]
        later = [
            point["success"]
            for result, first in zip(results, firsts, strict=True)
            if first is not None
            for point in result["curve"][first:]
        ]
        row |= {
            "Final success, median (least)": f"{median(finals):.1%} ({min(finals):.1%})",
            "Least after 90%": f"{min(later):.0%}" if later else "",
            "Steps an attempt": f"{mean(result['final']['mean_steps'] for result in results):.1f}",
            "Lifetime reward": f"{median(result['lifetime_reward'] for result in results):.0f}",
        }
    return row


def markdown_table(results):
    rows = {name: figures(runs) for name, runs in results.items()}
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    lines = [["Row", *columns], ["---"] * (len(columns) + 1)]
    lines += [[f"`{name}`", *(row.get(column, "") for column in columns)] for name, row in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
