"""Cutting proteins into batches of work, in a way that does not depend on the number of cores."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import attrs
import numpy as np

from protloc.data.proteins import Proteins
from protloc.running.cache import Cache
from protloc.running.context import Context

R = TypeVar("R")

BATCH = 512
SEARCH_BATCH = 8192
"""A search of a database costs nearly as much for a few proteins as for thousands."""


def cut_batches(runs: Iterable[Proteins], size: int) -> Iterator[Proteins]:
    """The same proteins in batches of `size`."""
    held: list[Proteins] = []
    for run in runs:
        held.append(run)
        if (count := sum(map(len, held))) >= size:
            proteins, whole = Proteins.concatenate(held), count - count % size
            yield from (_own_codes(proteins[row : row + size]) for row in range(0, whole, size))
            held = [_own_codes(proteins[whole:])] if whole < count else []
    if sum(map(len, held)):
        yield Proteins.concatenate(held)


def _own_codes(proteins: Proteins) -> Proteins:
    """The proteins over just the codes that they span, so that a batch is cheap to send."""
    first, last = int(np.min(proteins.parent_starts)), int(np.max(proteins.parent_ends))
    starts, ends = proteins.starts - first, proteins.ends - first
    return attrs.evolve(
        proteins,
        codes=proteins.codes[first:last],
        starts=starts,
        ends=ends,
        parent_starts=proteins.parent_starts - first,
        parent_ends=proteins.parent_ends - first,
    )


def for_batch(context: Context, number: int) -> Context:
    """The context of one batch, whose encodings end with it, which keeps memory flat."""
    return attrs.evolve(context, encodings=Cache(), later_batch=number > 0)


def map_batches(
    work: Callable[[Proteins, Context], R],
    batches: Iterable[Proteins],
    context: Context,
    title: str,
) -> list[R]:
    """`work` on each batch of one input, in parallel."""
    numbered = list(enumerate(batches))
    return context.map(lambda item, c: work(item[1], for_batch(c, item[0])), numbered, title)


def in_own_cache(work: Callable[[Proteins, Context], R]) -> Callable[[Proteins, Context], R]:
    """`work`, with encodings that are dropped with each batch, which keeps memory flat."""
    return lambda batch, context: work(batch, for_batch(context, 0))
