"""Sequence text to residue codes.

Nearly every record is evenly wrapped letters, perhaps with gaps or in blocks of ten. Whole runs of
records are screened for that at once, and only the others go through the rule, one by one.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

import attrs
import numpy as np

from protloc.data.arrays import Bools, Codes, Ints
from protloc.data.proteins import ALPHABET, UNKNOWN
from protloc.io.sequences.lines import Lines
from protloc.io.sequences.nucleotides import DNA_NOTE, nucleotide_rows
from protloc.io.sequences.rule import Misfit, read_sequence
from protloc.io.sequences.wrapping import WORD

_STOP, _ODD = UNKNOWN + 1, UNKNOWN + 2
_PLAIN = {letter: code for code, letter in enumerate(ALPHABET + "X*")} | {".": _STOP}
_RARE = {**dict.fromkeys("BZJ", UNKNOWN), "U": ALPHABET.index("C"), "O": ALPHABET.index("K")}
_SCREEN = bytes(_PLAIN.get(chr(byte).upper(), _ODD) for byte in range(256))
_CODES = bytes(min((_PLAIN | _RARE).get(chr(byte), UNKNOWN), UNKNOWN) for byte in range(256))
_RUN = 2**18
_MANY_UNKNOWN = 5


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

    def reject(self, row: int, fault: tuple[int, str]) -> None:
        self.faults[row], self.ends[row] = fault, self.starts[row]
        self.rare.pop(row, None)


def pack(texts: Sequence[str], faults: Mapping[int, tuple[int, str]] | None = None) -> Packed:
    """Records from their raw text. `faults` are those that the caller already knows."""
    size = sum(map(len, texts))
    # Runs that fit the processor's cache are coded three times as fast as one huge string.
    step = max(1, _RUN * len(texts) // (size + len(texts) + 1))
    runs = (Lines.of(texts[first : first + step]) for first in range(0, len(texts), step))
    return _pack_runs(runs, len(texts), size, faults or {})


def pack_lines(lines: Lines) -> Packed:
    return _pack_runs([lines], len(lines), len(lines.raw), {})


def _pack_runs(
    runs: Iterable[Lines], count: int, size: int, faults: Mapping[int, tuple[int, str]]
) -> Packed:
    packed = Packed(np.empty(size, dtype=np.uint8), *np.empty((2, count), dtype=np.int64))
    first = used = 0
    for lines in runs:
        used += _pack_run(packed, lines, first, used)
        first += len(lines)
    packed.codes = packed.codes[:used]
    for row in nucleotide_rows(packed.codes, packed.starts, packed.ends):
        packed.reject(row, packed.faults.get(row, (1, DNA_NOTE)))
    for row, fault in faults.items():
        packed.reject(row, fault)
    return packed


def _pack_run(packed: Packed, lines: Lines, first: int, used: int) -> int:
    """Code the records from row `first` on, after `used` codes. Returns how many codes it adds."""
    aligned = _is_alignment(lines)
    coded, starts, ends, doubtful = _screen(lines, b"-." if aligned else b"-")
    run = np.frombuffer(coded, np.uint8)
    if run.max(initial=0) >= UNKNOWN:
        ends -= (ends > starts) & (run[ends - 1] == _STOP)
        edges = np.column_stack([starts, ends]).ravel()
        highest = np.maximum.reduceat(np.append(run, run[:1]), edges)[::2] * (ends > starts)
        doubtful |= highest > UNKNOWN
        for row in np.flatnonzero(highest == UNKNOWN).tolist():
            doubtful[row] |= coded.count(UNKNOWN, starts[row], ends[row]) >= _MANY_UNKNOWN
    np.minimum(run, UNKNOWN, out=packed.codes[used : used + len(run)])
    packed.starts[first : first + len(lines)] = starts + used
    packed.ends[first : first + len(lines)] = ends + used
    for row in np.flatnonzero(doubtful).tolist():
        try:
            letters = read_sequence(lines[row]).upper()
        except Misfit as misfit:
            packed.reject(first + row, (misfit.line, misfit.note))
        else:
            gaps = "." in letters and (_has_gaps(letters) or aligned)
            _put(packed, first + row, letters.replace(".", "" if gaps else "*"))
    return len(run)


def _screen(lines: Lines, gaps: bytes) -> tuple[bytes, Ints, Ints, Bools]:
    """The run as codes, where each record starts and ends in them, and which are doubtful.

    Spaces and gaps that a sample does not show stay in the codes, and so are left to the rule.
    """
    sample = lines.sample()
    if " \n" in sample:
        sample = (lines := lines.trimmed()).sample()
    if " " in sample:
        blocks = lines.in_blocks()
        spaced = blocks.bottoms - blocks.tops > lines.bottoms - lines.tops
        first_widths = blocks.starts.take(blocks.tops + 1, mode="clip") - blocks.starts[blocks.tops]
        doubtful = blocks.doubtful() | (spaced & (first_widths != 11))
        return lines.raw.translate(_SCREEN, b"\n "), *blocks.spans(), doubtful
    raw, (starts, ends), doubtful = lines.raw.replace(b"\n", b""), lines.spans(), lines.doubtful()
    if not any(chr(gap) in sample for gap in gaps):
        return raw.translate(_SCREEN), starts, ends, doubtful
    characters = np.frombuffer(raw + b"\n" * 8, dtype=np.uint8)
    is_gap = (characters == gaps[0]) | (characters == gaps[-1])
    doubtful |= is_gap[starts + 3] & is_gap[starts + 7] & ~is_gap[starts + 4]  # MET-ALA-GLY
    edges = np.append(0, np.column_stack([starts, ends]))
    counts = np.add.reduceat(is_gap, edges, dtype=np.int32)[:-1] * (np.diff(edges) > 0)
    edges = edges[1:] - np.cumsum(counts)
    return raw.translate(_SCREEN, gaps), edges[::2], edges[1::2], doubtful


def _has_gaps(letters: str) -> bool:
    """Gaps come in runs. A dot on its own is a stop, as gffread writes it."""
    inner = letters.rstrip(".")
    return "-" in inner or inner.startswith(".") or 4 * inner.count("..") > inner.count(".")


def _is_alignment(lines: Lines) -> bool:
    starts, ends = lines.spans()
    if (np.diff(ends - starts) != 0).any():
        return False
    rows = (lines[row].replace("\n", "") for row in range(min(len(lines), 100)))
    return any(_has_gaps(row) or not row.isupper() for row in rows)


def _put(packed: Packed, row: int, letters: str) -> None:
    """Store what the rule made of a record, which is never longer than its text, with remarks."""
    letters = letters.replace("-", "").replace("~", "").rstrip("*")
    codes, start = letters.encode().translate(_CODES), packed.starts[row]
    unknown, stops, remarks = codes.count(UNKNOWN), letters.count("*"), []
    if stops:
        remarks.append("has an inner stop, read as an unknown residue")
    if 0 < (known := len(codes) - unknown) < WORD and unknown >= max(10, 4 * known):
        codes, remarks = b"", ["too few known residues. Bring a sequence with fewer X"]
    elif max(_MANY_UNKNOWN, len(codes) // 10) <= unknown - stops < len(codes):
        remarks.append("a tenth or more of its residues are unknown")
    packed.codes[start : start + len(codes)] = np.frombuffer(codes, dtype=np.uint8)
    packed.ends[row] = start + len(codes)
    if remarks:
        packed.remarks[row] = "; ".join(remarks)
    if codes and any(letter in letters for letter in "UOBZ"):
        found = re.finditer("[UOBZ]", letters)
        packed.rare[row] = " ".join(f"{one[0]}{len(letters) - one.start()}" for one in found)
