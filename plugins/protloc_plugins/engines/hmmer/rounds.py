"""The rounds of one query's search, through pyhmmer."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from queue import Empty, SimpleQueue
from typing import Any

import attrs
import numpy as np

from protloc import (
    ALPHABET,
    Codes,
    Ints,
    Profile,
    Proteins,
    Search,
)
from protloc_plugins.profiles.log_odds import (
    GAP,
    aligned_codes,
    alignment_profile,
    single_sequence_profile,
)


@attrs.frozen(eq=False)
class Found:
    """The last round for one piece of a query: (target, E-value, bits), and their alignment."""

    residues: Codes
    hits: list[tuple[int, float, float]]
    alignment: Any = None

    def profile(self) -> Profile:
        if not self.hits:
            return single_sequence_profile(self.residues)
        text = self.alignment.textize()
        columns = aligned_codes("".join(text.alignment)).reshape(len(text.names), -1)
        return alignment_profile(columns[:, columns[text.names.index("query")] != GAP])


def iterate(query: Proteins, targets: Any, owners: Ints, search: Search) -> Found:
    from pyhmmer import plan7

    residues = query.codes[query.starts[0] : query.ends[0]]
    if not len(targets) or not query.has_known_residue()[0]:
        return Found(residues, [])
    sequence = digital(query, np.arange(1))[0]
    sequence.name = "query"
    # Calibration is most of the cost of a round, and a quarter of HMMER's samples moves a score's
    # significance by only about 0.2 bits.
    builder = plan7.Builder(_alphabet(), architecture="hand", EmN=50, EvN=50, EfN=50)
    with _pipeline() as pipeline:
        pipeline.Z = len(owners)
        pipeline.E = pipeline.incE = pipeline.incdomE = search.evalue
        for result in pipeline.iterate_seq(sequence, targets, builder):
            hits = [(owners[int(hit.name)], hit.evalue, hit.score) for hit in result.hits.included]
            if len(hits) in (0, len(targets)) or result.iteration == search.iterations:
                break
    return Found(residues, hits, result.msa)


_idle_pipelines: "SimpleQueue[Any]" = SimpleQueue()


@contextmanager
def _pipeline() -> Iterator[Any]:
    """A pipeline on loan. A discarded one would keep its matrices until a garbage collection."""
    from pyhmmer import plan7

    try:
        pipeline = _idle_pipelines.get_nowait()
    except Empty:
        pipeline = plan7.Pipeline(_alphabet())
    yield pipeline
    _idle_pipelines.put(pipeline)


@cache
def _alphabet() -> Any:
    """One for the process: pyhmmer's alignments point to their sequences' without keeping it."""
    from pyhmmer import easel

    return easel.Alphabet.amino()


def digital(proteins: Proteins, rows: Ints) -> Any:
    """Those rows as HMMER's sequences, named by number."""
    from pyhmmer import easel

    alphabet = _alphabet()
    table = bytes(map(alphabet.symbols.index, ALPHABET + "X")).ljust(256)
    return easel.DigitalSequenceBlock(
        alphabet,
        [
            easel.DigitalSequence(alphabet, name=str(row), sequence=codes.translate(table))
            for row, codes in zip(rows.tolist(), proteins[rows].as_bytes(), strict=True)
        ],
    )
