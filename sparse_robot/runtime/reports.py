"""A run's progress in words."""

from typing import Any

FAMILIARITY = "classifier.familiarity"


def describe_state(summary: dict[str, Any]) -> str:
    if FAMILIARITY in summary["metrics"]:
        return _describe_life(summary)
    recent = "-" if summary["recent_success"] is None else f"{summary['recent_success']:.0%}"
    return f"{summary['phase']:<8}  recent success {recent:>4}  resets {summary['human_resets']}"


def _describe_life(figures: dict[str, Any]) -> str:
    return f"familiarity {figures['metrics'][FAMILIARITY]:4.0%}  lifetime reward {figures['lifetime_reward']}"


def describe_point(point: dict[str, Any], summary: dict[str, Any], period_s: float) -> str:
    minutes = point["steps"] * period_s / 60
    if FAMILIARITY in point["metrics"]:
        return f"{minutes:5.1f} min  {_describe_life(point)} ({point['source']})"
    return f"{minutes:5.1f} min  success {point['success']:4.0%} ({point['source']})  {describe_state(summary)}"


def describe_effort(summary: dict[str, Any]) -> str:
    first = summary["first_success_step"]
    outcome = (
        f"The first success came at step {first}" if first else f"There was no success in {summary['steps']} steps"
    )
    life = (
        f"{outcome}, as sensed. Lifetime reward {summary['lifetime_reward']}. "
        if FAMILIARITY in summary["metrics"]
        else ""
    )
    return (
        f"{life}Robot time {summary['robot_minutes']:.1f} min, wall time {summary['wall_seconds'] / 60:.1f} min, "
        f"cooling {summary['cooling_seconds'] / 60:.1f} min, {summary['grasps']} grasps."
    )
