"""Sequence text to residue codes.

Nearly every record is capital letters, evenly wrapped. Whole runs of records are screened for
that at once, and only the others go through the rule, one by one.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache

import attrs
import numpy as np

from protloc.data.arrays import Bools, Codes, Ints
from protloc.data.proteins import ALPHABET, UNKNOWN
from protloc.io.sequences.nucleotides import DNA_NOTE, nucleotide_rows
from protloc.io.sequences.rule import WORD, WRAPS, Misfit, read_sequence

_STOP, _BOUNDARY, _ODD = UNKNOWN + 1, UNKNOWN + 2, UNKNOWN + 3
_PLAIN = {
    **{letter: code for code, letter in enumerate(ALPHABET)},
    **{"X": UNKNOWN, "*": _STOP, "\0": _BOUNDARY},
}
_RARE = {**dict.fromkeys("BZJ", UNKNOWN), "U": ALPHABET.index("C"), "O": ALPHABET.index("K")}
_SCREEN = bytes(_PLAIN.get(chr(byte).upper(), _ODD) for byte in range(256))
_CODES = bytes(min((_PLAIN | _RARE).get(chr(byte), UNKNOWN), UNKNOWN) for byte in range(256))
_IS_WRAP = np.isin(np.arange(max(WRAPS) + 2), list(WRAPS))
_RUN = 2**18


@attrs.define
class Packed:
    """Records as spans of `codes`. Those with a fault are empty."""

    codes: Codes
    starts: Ints
    ends: Ints
    faults: dict[int, tuple[int, str]] = attrs.field(factory=dict)
    """By row: the record's line that breaks the rule, counted from 0, and how."""
    remarks: dict[int, str] = attrs.field(factory=dict)
    rare: dict[int, str] = attrs.field(factory=dict)
    """The trait `rare`."""


def pack(texts: Sequence[str], faults: Mapping[int, tuple[int, str]] | None = None) -> Packed:
    """Records from their raw text. `faults` are those that the caller already knows."""
    codes = np.empty(sum(map(len, texts)) + len(texts), dtype=np.uint8)
    packed = Packed(codes, *np.empty((2, len(texts)), dtype=np.int64))
    # Runs that fit the processor's cache are coded three times as fast as one huge string.
    step, used = max(1, _RUN * len(texts) // max(len(codes), 1)), 0
    for first in range(0, len(texts), step):
        used = _pack_run(packed, texts[first : first + step], first, used)
    packed.codes = codes[:used]
    for row in nucleotide_rows(packed.codes, packed.starts, packed.ends):
        packed.faults.setdefault(row, (int(texts[row].startswith("\n")), DNA_NOTE))
    packed.faults |= faults or {}
    for row in packed.faults:
        packed.ends[row] = packed.starts[row]
        packed.rare.pop(row, None)
    return packed


def _pack_run(packed: Packed, texts: Sequence[str], first: int, used: int) -> int:
    """Code the records from row `first` on, after `used` codes. Returns how many are used then."""
    raw = "\0".join([*texts, ""]).encode("ascii", "replace")
    run = np.frombuffer(raw.translate(_SCREEN, b"\n-"), dtype=np.uint8)
    marks = np.flatnonzero(run >= UNKNOWN)
    is_boundary = run[marks] == _BOUNDARY
    boundaries, marks = marks[is_boundary], marks[~is_boundary]
    if len(boundaries) != len(texts):
        return _pack_run(packed, [text.replace("\0", "?") for text in texts], first, used)
    starts = np.append(0, boundaries[:-1] + 1)
    ends = boundaries - (run[boundaries - 1] == _STOP)
    rows = np.searchsorted(boundaries, marks)
    doubtful = _doubtful_layout(raw, ends - starts)
    doubtful[rows[(run[marks] != UNKNOWN) & (marks < ends[rows])]] = True
    doubtful |= np.bincount(rows, minlength=len(texts)) > np.maximum((ends - starts) // 10 - 1, 4)
    np.minimum(run, UNKNOWN, out=packed.codes[used : used + len(run)])
    packed.starts[first : first + len(texts)] = starts + used
    packed.ends[first : first + len(texts)] = ends + used
    aligned = cache(lambda: _is_alignment(texts))
    for row in np.flatnonzero(doubtful).tolist():
        try:
            letters = read_sequence(texts[row]).upper()
        except Misfit as misfit:
            packed.faults[first + row] = misfit.line, misfit.note
        else:
            gaps = "." in letters and (_has_gaps(letters) or aligned())
            _put(packed, first + row, letters.replace(".", "" if gaps else "*"))
    return used + len(run)


def _doubtful_layout(raw: bytes, lengths: Ints) -> Bools:
    """The records in two cases, with uneven lines, or with two halves, as labels make."""
    characters = np.frombuffer(raw, dtype=np.uint8)
    doubtful = np.zeros(len(lengths), dtype=bool)
    if characters.max() >= ord("a"):
        starts = np.append(0, np.flatnonzero(characters == 0)[:-1] + 1)
        lower = np.maximum.reduceat(characters, starts) >= ord("a")
        upper = np.minimum.reduceat(characters - ord("A"), starts) < 26
        doubtful = lower & (upper | ((lengths < WORD) & upper.any()))
    if b"\n" not in raw:
        return doubtful
    breaks = np.flatnonzero(characters <= ord("\n"))
    widths, is_last = np.diff(breaks, prepend=-1) - 1, characters[breaks] == 0
    filled = widths > 0
    widths, counts = widths[filled], np.diff(np.cumsum(filled)[is_last], prepend=0)
    rows = np.flatnonzero(counts > 1)
    last, counts = np.cumsum(counts)[rows] - 1, counts[rows]
    top = last - counts + 1
    changes = np.append(0, np.cumsum(widths[1:] != widths[:-1]))
    uneven = (changes[last - 1] != changes[top]) | (widths[last] > widths[top])
    unusual = (counts == 2) & ~_IS_WRAP.take(widths[top], mode="clip")
    doubtful[rows] |= uneven | unusual | ((widths[last] == widths[top]) & (counts % 2 == 0))
    return doubtful


def _has_gaps(letters: str) -> bool:
    """Gaps come in runs. A dot on its own is a stop, as gffread writes it."""
    inner = letters.rstrip(".")
    return "-" in inner or inner.startswith(".") or 4 * inner.count("..") > inner.count(".")


def _is_alignment(texts: Sequence[str]) -> bool:
    rows = ["".join(text.split()) for text in texts]
    return len({*map(len, rows)}) == 1 and any(_has_gaps(r) or not r.isupper() for r in rows)


def _put(packed: Packed, row: int, letters: str) -> None:
    """Store what the rule made of a record, which is never longer than its text, with remarks."""
    letters = letters.replace("-", "").replace("~", "").rstrip("*")
    codes, start = letters.encode().translate(_CODES), packed.starts[row]
    unknown, stops, remarks = codes.count(UNKNOWN), letters.count("*"), []
    if stops:
        remarks.append("has an inner stop, read as an unknown residue")
    if 0 < (known := len(codes) - unknown) < WORD and unknown >= max(10, 4 * known):
        codes, remarks = b"", ["too few known residues. Bring a sequence with fewer X"]
    elif max(5, len(codes) // 10) <= unknown - stops < len(codes):
        remarks.append("a tenth or more of its residues are unknown")
    packed.codes[start : start + len(codes)] = np.frombuffer(codes, dtype=np.uint8)
    packed.ends[row] = start + len(codes)
    if remarks:
        packed.remarks[row] = "; ".join(remarks)
    if codes and any(letter in letters for letter in "UOBZ"):
        found = re.finditer("[UOBZ]", letters)
        packed.rare[row] = " ".join(f"{one[0]}{len(letters) - one.start()}" for one in found)
