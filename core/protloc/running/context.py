"""What every plugin is handed: the seed, the cache, the cores and a way to report."""

import logging
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from itertools import chain, islice
from typing import Any, Self, TypeVar

import attrs
import numpy as np

from protloc.data.errors import UserError
from protloc.running.cache import Cache
from protloc.running.cluster import Cluster, connect
from protloc.running.cores import single_threaded_blas, usable_cores

T = TypeVar("T")
R = TypeVar("R")

log = logging.getLogger("protloc")


class Progress:
    """Receives the progress of long work. This one shows nothing."""

    def task(self, title: str, total: int | None) -> AbstractContextManager[Callable[[int], None]]:
        """Open a task of `total` steps. The function given is called with the steps just done."""
        return nullcontext(lambda steps: None)

    def __reduce__(self) -> tuple[Any, ...]:
        return Progress, ()


class _Call:
    """What all the threads of one call see."""

    def __init__(self) -> None:
        self.said: set[str] = set()
        self.over = False

    def __reduce__(self) -> tuple[Any, ...]:
        return _Call, ()


@attrs.frozen
class Context:
    """The surroundings of one call of the API. `Context()` is serial and silent."""

    seed: int = 0
    jobs: int = 1
    cache: Cache = attrs.field(factory=Cache)
    progress: Progress = attrs.field(factory=Progress)
    cluster: Cluster | None = None
    encodings: Cache = attrs.field(default=attrs.Factory(lambda self: self.cache, takes_self=True))
    """Where encoded rows are kept: `cache`, or a cache that ends with one batch of a stream."""
    later_batch: bool = False
    """Whether the work is on a part of an input other than its first."""
    _call: _Call = attrs.field(factory=_Call)

    @property
    def local(self) -> Self:
        """This context without its cluster, for work that must stay on one machine."""
        return self if self.cluster is None else attrs.evolve(self, cluster=None)

    def random(self, *purpose: str) -> np.random.Generator:
        """Random numbers that depend on the seed and `purpose` alone."""
        return np.random.default_rng([self.seed, *(zlib.crc32(word.encode()) for word in purpose)])

    def warn(self, message: str) -> None:
        """Tell the user, once in a call."""
        if message not in self._call.said:
            self._call.said.add(message)
            log.warning("%s", message)

    @property
    def warnings(self) -> list[str]:
        """What `warn` has said so far."""
        return sorted(self._call.said)

    def check_stopped(self) -> None:
        """End this thread's work if the call is over. Long work calls it now and then."""
        if self._call.over:
            raise KeyboardInterrupt

    def map(self, work: Callable[[T, Self], R], items: Sequence[T], title: str = "") -> list[R]:
        """`work(item, context)` for each item, in parallel, under a progress bar if titled.

        `work` must use the context that it is given, which holds its share of the cores, and
        return its result: on a cluster it runs in another process.
        """
        task = (self.progress if title and len(items) > 1 else Progress()).task(title, len(items))
        results = []
        with task as advance:
            for result in self._run(work, items, len(items), ahead=lambda: len(items)):
                results.append(result)
                advance(1)
        return results

    def stream(self, work: Callable[[T, Self], R], items: Iterable[T]) -> Iterator[R]:
        """Like `map`, taking items and giving results in order, with few in memory at once."""

        def workers() -> int:  # asked again and again, as a cluster's workers come and go
            return max(self.cluster.threads, 2) if self.cluster else self.jobs

        rest = iter(items)
        first = list(islice(rest, workers()))  # a stream of one item gets all the cores
        return self._run(work, chain(first, rest), len(first), ahead=lambda: 2 * workers())

    def _run(
        self, work: Callable[[T, Self], R], items: Iterable[T], count: int, ahead: Callable[[], int]
    ) -> Iterator[R]:
        workers = min(self.jobs, count)
        if count <= 1 or (workers <= 1 and self.cluster is None):
            yield from (_step(work, self, item) for item in items)
            return
        share = 1 if self.cluster else self.jobs // workers
        inner = attrs.evolve(self, jobs=share, cluster=None)
        threads = ThreadPoolExecutor(workers)
        submit: Callable[[T], Any]
        if self.cluster:
            submit = self.cluster.submitter(work, inner)
        else:
            submit = partial(threads.submit, partial(_step, work, inner))
        pending: deque[Any] = deque()
        try:
            for item in items:
                pending.append(submit(item))
                if len(pending) >= ahead():
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()
            threads.shutdown(wait=False)


def _step(work: Callable[[T, Any], R], context: Context, item: T) -> R:
    context.check_stopped()
    return work(item, context)


@contextmanager
def open_context(
    *,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
    scheduler: str | None = None,
    **unknown: Any,
) -> Iterator[Context]:
    """The context of one call. An error within it stops the work in its other threads."""
    if unknown:
        raise UserError(
            f"Unknown keyword '{next(iter(unknown))}'. A recipe's values go in settings."
        )
    if jobs is not None and jobs < 1:
        raise UserError(f"jobs must be at least 1, not {jobs}.")
    if not 0 <= seed < 2**32:
        raise UserError(f"seed must be from 0 to {2**32 - 1}, not {seed}.")
    context = Context(seed, jobs or usable_cores(), progress=progress or Progress())
    with ExitStack() as stack:
        stack.enter_context(single_threaded_blas())
        if scheduler:
            cluster = stack.enter_context(connect(scheduler))
            context = attrs.evolve(context, cluster=cluster)
        try:
            yield context
        except BaseException:
            context._call.over = True
            raise
