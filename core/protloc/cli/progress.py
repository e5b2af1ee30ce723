"""Progress bars on a terminal."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rich import progress as bars
from rich.console import Console

from protloc.running.context import Progress


class _Bars(bars.Progress):
    """Shows only the tasks that last, as searches open thousands of brief ones."""

    def refresh(self) -> None:
        """The display's own timer redraws it."""

    def get_renderables(self) -> Iterable[Any]:
        if lasting := [task for task in self.tasks if (task.elapsed or 0) > 0.7]:
            yield self.make_tasks_table(lasting[:8])


class _Count(bars.ProgressColumn):
    def render(self, task: bars.Task) -> str:
        done = f"{int(task.completed):,}"
        return f"{done}/{int(task.total):,}" if task.total else done if task.completed else ""


class _Terminal(Progress):
    def __init__(self, display: _Bars) -> None:
        self.display = display

    @contextmanager
    def task(self, title: str, total: int | None) -> Iterator[Callable[[int], None]]:
        task = self.display.add_task(title, total=total)
        try:
            yield lambda steps: self.display.advance(task, steps)
        finally:
            self.display.remove_task(task)


@contextmanager
def show_progress() -> Iterator[Progress]:
    title = bars.TextColumn("{task.description}", markup=False)
    columns = (
        title,
        bars.BarColumn(),
        _Count(),
        bars.TimeElapsedColumn(),
        bars.TimeRemainingColumn(),
    )
    console = Console(stderr=True)
    with _Bars(*columns, console=console, transient=True, redirect_stdout=False) as display:
        yield _Terminal(display)
