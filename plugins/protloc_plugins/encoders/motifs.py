"""Sorting signals and other PROSITE patterns."""

import re
from functools import lru_cache
from typing import ClassVar, NamedTuple

import attrs
import numpy as np

from protloc import Context, Features, Ints, Promises, Proteins, UserError, param
from protloc.toolbox import suggest
from protloc_plugins.constants import TableEncoder, constants
from protloc_plugins.encoders.column_lists import check_distinct
from protloc_plugins.kernels.prosite import Pattern, match_ends

SIGNALS = tuple(constants("signals"))


class Hit(NamedTuple):
    """Residues start:end of a protein, counted from 0, match the motif of this name."""

    name: str
    start: int
    end: int


@attrs.frozen
class Motifs(TableEncoder):
    """The number of matches of each sorting signal or PROSITE pattern.

    One feature a motif: the number of places at which a match starts, so matches may overlap. An
    unknown residue matches x and nothing else. < and > are the termini of the whole protein, also
    inside `segments`. docs/descriptors.md gives the pattern and source of each signal.
    """

    constants_file: ClassVar[str] = "signals"

    patterns: tuple[str, ...] | dict[str, str] = param(
        SIGNALS,
        "Names of sorting signals, or PROSITE patterns such as N-{P}-[ST]-{P}. "
        "As a table, its keys name the columns.",
    )
    max_count: int | None = param(None, "Counts stop here; 1 gives presence.", at_least=1)

    def __attrs_post_init__(self) -> None:
        check_distinct(patterns=self.patterns)
        for text in self._by_name().values():
            self._motif(text)

    def encode(self, proteins: Proteins, context: Context) -> Features:
        counts = [self._search(text, proteins)[0] for text in self._by_name().values()]
        values = np.minimum(np.column_stack(counts), float(self.max_count or np.inf))
        return Features(values, tuple(self._by_name()))

    def promises(self) -> Promises:
        return Promises(bounds=(0, self.max_count or np.inf))

    def hits(self, protein: Proteins) -> list[Hit]:
        """The longest match from each place of one protein, such as `proteins[row]`."""
        hits = []
        for name, text in self._by_name().items():
            ends = self._search(text, protein[0])[1]
            hits += [Hit(name, start, int(ends[start])) for start in np.flatnonzero(ends).tolist()]
        return hits

    def _by_name(self) -> dict[str, str]:
        return self.patterns if isinstance(self.patterns, dict) else {p: p for p in self.patterns}

    def _search(self, text: str, proteins: Proteins) -> tuple[Ints, Ints]:
        patterns, within = self._motif(text)
        if within:
            proteins = proteins.segment(0, within - proteins.offsets)
        return match_ends(patterns, proteins)

    def _motif(self, text: str) -> tuple[tuple[Pattern, ...], int | None]:
        """The alternatives of a signal or pattern, and how many first residues it must lie in."""
        if signal := self.tables.get(text):
            return tuple(map(_pattern, signal["patterns"])), signal.get("within")
        # Most words spell a peptide, so a mistyped name must not be taken for a pattern.
        if re.search("[a-wyz]", text):
            raise UserError(
                f"'patterns' names the unknown signal '{text[:60]}'. {suggest(text, self.tables)} "
                "A pattern has its residues in capitals."
            )
        return (_pattern(text),), None


_pattern = lru_cache(maxsize=4096)(Pattern.parse)
