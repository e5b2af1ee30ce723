"""Two lanes of work, so that a proteome never stands in the way of a pasted protein."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from starlette.exceptions import HTTPException

from protloc.data.proteins import Proteins
from protloc.explanation.evidence import is_slow
from protloc.model.model import Model
from protloc.web.limits import Limits

R = TypeVar("R")

QUICK_RESIDUES = 600_000
"""What a bundled model scores in about a second."""
SLOW_COST = 100
"""About how much slower a model is that searches a database or runs a language model."""


def busy(what: str) -> HTTPException:
    message = f"The server is at its limit of {what}. Try again in a moment."
    return HTTPException(503, message, {"Retry-After": "5"})


class Lane:
    """Threads, with a bound on the work that runs or waits. `running` is for its API calls."""

    def __init__(self, name: str, threads: int, places: int, running: dict[str, Any]) -> None:
        self.running = running
        self._name, self._places = name, places
        self._work: set[Future[Any]] = set()
        self._threads = ThreadPoolExecutor(threads, f"protloc-{name}")

    @property
    def full(self) -> bool:
        return len(self._work) >= self._places

    def submit(self, work: Callable[[], R]) -> Future[R]:
        """Only the event loop's thread calls this."""
        if self.full:
            raise busy(f"{self._places} {self._name} tasks")
        future = self._threads.submit(work)
        self._work.add(future)
        future.add_done_callback(self._work.discard)
        return future

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


class Workers:
    def __init__(self, limits: Limits, running: dict[str, Any]) -> None:
        alone = {**running, "jobs": 1, "scheduler": None}
        self.quick = Lane("quick", 2, limits.quick_work, alone)
        self.long = Lane("long", 1, limits.long_work, running)

    def lane_for(self, model: Model, proteins: Proteins, times: int = 1) -> Lane:
        """The lane for scoring `proteins` so many times. Even a short one has a fixed cost."""
        cost = times * int(proteins.lengths.clip(300).sum())
        cost *= SLOW_COST if is_slow(model) else 1
        return self.quick if cost <= QUICK_RESIDUES else self.long

    def close(self) -> None:
        self.quick.close()
        self.long.close()
