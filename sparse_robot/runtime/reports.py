"""A run's progress in words."""

from typing import Any


def describe_state(summary: dict[str, Any]) -> str:
    recent = "-" if summary["recent_success"] is None else f"{summary['recent_success']:.0%}"
    return f"{summary['phase']:<8}  recent success {recent:>4}  resets {summary['human_resets']}"


def describe_point(point: dict[str, Any], summary: dict[str, Any], period_s: float) -> str:
    minutes = point["steps"] * period_s / 60
    return f"{minutes:5.1f} min  success {point['success']:4.0%} ({point['source']})  {describe_state(summary)}"


def describe_effort(summary: dict[str, Any]) -> str:
    return (
        f"Robot time {summary['robot_minutes']:.1f} min, wall time {summary['wall_seconds'] / 60:.1f} min, "
        f"cooling {summary['cooling_seconds'] / 60:.1f} min, {summary['grasps']} grasps."
    )
