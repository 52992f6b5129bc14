"""The live display: one line that updates in a terminal, and a lasting line for each evaluation."""

import contextlib
from typing import Any, Self

import rich.progress
from rich.console import Console

from sparse_robot.runtime.reports import describe_point, describe_state


class Progress:
    def __init__(self, total_steps: int | None, period_s: float) -> None:
        self._period_s, self._minutes_per_step = period_s, period_s / 60
        self._console = Console(markup=False, highlight=False, soft_wrap=True)
        self._bar = rich.progress.Progress(
            rich.progress.TextColumn(
                "robot time {task.completed:.1f}" + ("/{task.total:.1f} min" if total_steps else " min")
            ),
            rich.progress.BarColumn(bar_width=12),
            rich.progress.TextColumn("{task.description}", markup=False),
            console=self._console,
            auto_refresh=False,
            transient=True,
            disable=not self._console.is_terminal,
        )
        self._row = self._bar.add_task("getting ready", total=total_steps and total_steps * self._minutes_per_step)
        self._last: dict[str, Any] | None = None

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(OSError):
            self._bar.live.stop()

    def tell(self, text: str) -> None:
        with contextlib.suppress(OSError):  # an arm must still park when its terminal has gone
            self._console.print(text)

    def show(self, summary: dict[str, Any]) -> None:
        last, self._last = self._last or summary, summary
        if last is summary and summary["steps"]:
            self.tell(f"Resuming at step {summary['steps']}.")
        for point in summary["curve"][len(last["curve"]) :]:
            self.tell(describe_point(point, summary, self._period_s))
        if summary["help_calls"] > last["help_calls"]:
            self.tell(f"Help was needed: {summary['last_help']}. The scene was reset, and that is counted.")
        completed = summary["steps"] * self._minutes_per_step
        with contextlib.suppress(OSError):
            self._bar.update(self._row, completed=completed, description=describe_state(summary), refresh=True)
