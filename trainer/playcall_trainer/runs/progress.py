"""Shows a run's progress: a bar on a terminal, and an occasional line anywhere else."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.progress import BarColumn, Progress, TextColumn

from playcall_trainer.console import console

Report = Callable[[int, float, float], None]
"""Takes the steps so far, the seconds so far and the recent mean return."""

_SECONDS_BETWEEN_LINES = 15
_LONGEST_WAIT = 1e12  # A timedelta holds little more.


@contextmanager
def show_progress(total: int, *, shown: bool) -> Iterator[Report]:
    columns = BarColumn(bar_width=16), TextColumn("{task.description}")
    live = shown and console.is_terminal and not console.quiet
    with Progress(*columns, console=console, refresh_per_second=2, disable=not live) as bar:
        task = bar.add_task("", total=total)
        last_line = -math.inf

        def report(steps: int, seconds: float, recent_return: float) -> None:
            nonlocal last_line
            speed = steps / seconds
            left = timedelta(seconds=round(min(max(total - steps, 0) / speed, _LONGEST_WAIT)))
            score = "-" if math.isnan(recent_return) else f"{recent_return:.1f}"
            text = f"{steps:,} steps  return {score}  {speed:,.0f} steps/s  {left} left"
            bar.update(task, completed=steps, description=text)
            if shown and bar.disable and seconds - last_line >= _SECONDS_BETWEEN_LINES:
                last_line = seconds
                console.print(text)

        yield report
