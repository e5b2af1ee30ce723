"""Records as lines of one text, which arrays can screen without a string for each."""

from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np

from protloc.data.arrays import Bools, Codes, Ints
from protloc.io.sequences.wrapping import PLACEHOLDERS, WORD, WRAPS

_IS_WRAP = np.isin(np.arange(max(WRAPS) + 2), list(WRAPS))


@attrs.frozen
class Lines:
    """Line `n` starts at `starts[n]`, and record `r` is the lines `tops[r]` up to `bottoms[r]`."""

    text: str
    raw: bytes
    """One byte for each character."""
    starts: Ints
    tops: Ints
    bottoms: Ints
    headed: bool = False
    """Whether a record's line 0 is a header, which stands above its top."""

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        text, raw, starts = _scan("\n".join([*texts, ""]))
        edges = np.arange(len(texts) + 1)
        if len(starts) > len(edges):
            edges = np.searchsorted(starts, edges + np.cumsum([0, *map(len, texts)]))
        return cls(text, raw, starts, edges[:-1], edges[1:])

    @classmethod
    def of_fasta(cls, text: str) -> Self:
        """Each line that starts with '>' heads a record. The text ends with a line feed."""
        text, raw, starts = _scan(text)
        heads = np.flatnonzero(np.frombuffer(raw, dtype=np.uint8).take(starts[:-1]) == ord(">"))
        return cls(text, raw, starts, heads + 1, np.append(heads, len(starts) - 1)[1:], True)

    def __len__(self) -> int:
        return len(self.tops)

    def __getitem__(self, row: int) -> str:
        """A record's text. That under a header starts with the header's line feed."""
        start, end = self.starts[self.tops[row]], self.starts[self.bottoms[row]]
        return self.text[start - self.headed : end - 1]

    def headers(self) -> list[str]:
        return self._slices(self.starts[self.tops - 1] + 1, self.starts[self.tops] - 1)

    def split_headers(self) -> tuple[list[str], list[str]]:
        """What stands before and after each header's first space, tab or other ASCII blank."""
        starts, ends = self.starts[self.tops - 1] + 1, self.starts[self.tops] - 1
        blanks = np.flatnonzero(np.frombuffer(self.raw, dtype=np.uint8) <= ord(" "))
        cuts = blanks[np.searchsorted(blanks, starts)]
        rests = self._slices(cuts + 1, ends) if (cuts < ends).any() else [""] * len(self)
        return self._slices(starts, cuts), rests

    def _slices(self, starts: Ints, ends: Ints) -> list[str]:
        text = self.text
        return [text[start:end] for start, end in zip(starts.data, ends.data, strict=True)]

    def sample(self) -> str:
        """The text of a few records, which shows how the run is laid out."""
        return "\n".join(self[row] for row in range(0, len(self), len(self) // 8 + 1)) + "\n"

    def trimmed(self) -> Self:
        """The lines without a last space."""
        text, raw, starts = _scan(self.text.replace(" \n", "\n"))
        return attrs.evolve(self, text=text, raw=raw, starts=starts)

    def in_blocks(self) -> Self:
        """The records with each space as the end of a line, so that even blocks are even lines."""
        characters = np.frombuffer(self.raw, dtype=np.uint8)
        starts = np.append(0, np.flatnonzero((characters == 10) | (characters == 32)) + 1)
        tops, bottoms = np.searchsorted(starts, self.starts[[self.tops, self.bottoms]])
        return attrs.evolve(self, starts=starts, tops=tops, bottoms=bottoms)

    def spans(self) -> tuple[Ints, Ints]:
        """Where each record starts and ends, once the ends of lines are gone."""
        return self.starts[self.tops] - self.tops, self.starts[self.bottoms] - self.bottoms

    def doubtful(self) -> Bools:
        """The records that could hold a word or labels, even if they hold only residues."""
        characters, widths = np.frombuffer(self.raw, dtype=np.uint8), np.diff(self.starts) - 1
        doubtful = np.zeros(len(self), dtype=bool)
        padded = np.append(widths, 0)
        tops, lasts = self.tops, self.bottoms - 1
        if len(widths) > len(self):  # a blank line at either end is no unevenness
            tops, lasts = tops + (padded[tops] == 0), lasts - (padded[lasts] == 0)
        for row in np.flatnonzero((padded.take(tops, mode="clip") < 8) & (tops == lasts)).tolist():
            doubtful[row] = self[row].strip().lower() in PLACEHOLDERS
        if len(widths) == len(self) and characters.max(initial=0) < ord("a"):
            return doubtful
        rows = np.flatnonzero(lasts >= tops)
        tops, lasts = tops[rows], lasts[rows]
        doubtful[rows] |= _changes_case(
            characters, self.starts[tops], self.starts[lasts], widths[lasts]
        )
        several = np.flatnonzero(lasts > tops)
        rows, tops, lasts = rows[several], tops[several], lasts[several]
        changes = np.flatnonzero(widths[1:] != widths[:-1])
        first_change = np.append(changes, len(widths))[np.searchsorted(changes, tops)]
        uneven = (first_change < lasts - 1) | (widths[lasts] > widths[tops])
        unusual = (lasts == tops + 1) & ~_IS_WRAP.take(widths[tops], mode="clip")
        doubtful[rows] |= uneven | unusual
        for n in np.flatnonzero((widths[lasts] == widths[tops]) & ((lasts - tops) % 2 == 1)):
            line = characters[self.starts[lasts[n]] :][: widths[lasts[n]]]
            doubtful[rows[n]] |= 3 * np.count_nonzero(line[1:] == line[:-1]) > len(line)
        return doubtful


def _scan(text: str) -> tuple[str, bytes, Ints]:
    raw = text.encode("ascii", "replace")
    breaks = np.flatnonzero(np.frombuffer(raw, dtype=np.uint8) == ord("\n"))
    return text, raw, np.append(0, breaks + 1)


def _changes_case(characters: Codes, firsts: Ints, lasts: Ints, last_widths: Ints) -> Bools:
    """Whether the first or last line is capitalised, or the last is a word in another case."""

    def is_lower(places: Ints) -> Bools:
        return characters.take(places, mode="clip") >= ord("a")

    first, last = is_lower(firsts), is_lower(lasts)
    capitalised = (is_lower(firsts + 1) > first) | (is_lower(lasts + 1) > last)
    among_capitals = last & (firsts == lasts) & (not first.all())
    found: Bools = capitalised | ((last_widths < WORD) & ((first != last) | among_capitals))
    return found
